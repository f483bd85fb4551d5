/* The orbit and fly cameras. Everything drawn is placed relative to the eye, in single precision,
 * so the picture is as steady kilometres from the origin as beside it. */
#pragma once

#include "common/math/vec3.h"

#define CAIRN_CAMERA_MIN_DISTANCE 0.05f   /* m: the smallest bodies still fill the window */
#define CAIRN_CAMERA_MAX_DISTANCE 40000.f /* m: the whole world fits in the window */
#define CAIRN_CAMERA_MAX_PITCH 1.55f      /* rad: short of vertical, where "up" has no meaning */
#define CAIRN_CHASE_NEAR 0.08f            /* m to a chase camera's near plane */

/* A place on the window, in points from its top left corner, or a size in points. */
typedef struct cairn_point {
    float x, y;
} cairn_point;

typedef struct cairn_view_bounds {
    cairn_position low, high;
} cairn_view_bounds;

typedef enum cairn_camera_mode {
    CAIRN_CAMERA_ORBIT, /* turns about the target */
    CAIRN_CAMERA_FLY,   /* turns about the eye */
    CAIRN_CAMERA_CHASE, /* orbits a player, with a wider view, and stays in front of walls */
} cairn_camera_mode;

typedef struct cairn_camera_angles {
    float yaw;   /* rad about y; at zero the eye is on the +z side of the target */
    float pitch; /* rad; positive looks down */
} cairn_camera_angles;

typedef struct cairn_camera {
    cairn_camera_mode mode;
    cairn_position target;
    cairn_camera_angles angles;
    float distance;      /* m from the eye to the target */
    float goal_distance; /* what `distance` is easing toward */
    cairn_vec3 lag;      /* from the target to the point looked at; eases toward zero */
    float boom;          /* m from the target to a chase camera's eye: at most `distance` */
} cairn_camera;

/* What a camera sees in a window of some size. */
typedef struct cairn_viewpoint {
    cairn_position eye;
    cairn_vec3 right, up, forward;
    cairn_point window;
    float spread_x, spread_y; /* tangents of the half angles of view */
    float focus;              /* m to what is being looked at */
    float near, far;          /* m */
} cairn_viewpoint;

cairn_camera cairn_camera_default(void);

/* By a drag of the pointer, in points. */
void cairn_camera_rotate(cairn_camera *camera, cairn_point drag);
void cairn_camera_pan(cairn_camera *camera, cairn_point drag, cairn_point window);

/* The level direction in which `push` goes: see cairn_camera_move. */
cairn_vec3 cairn_camera_heading(const cairn_camera *camera, cairn_vec3 push);

/* By notches of the wheel; positive goes closer. */
void cairn_camera_zoom(cairn_camera *camera, float notches);

/* `push` is (right, up, forward), where 1 is the usual speed. Orbiting, forward stays level. */
void cairn_camera_move(cairn_camera *camera, cairn_vec3 push, float seconds);

/* Starts an eased move to a new target. */
void cairn_camera_glide_to(cairn_camera *camera, cairn_position target);

/* Starts an eased move that ends with all of `bounds` in the window. */
void cairn_camera_frame(cairn_camera *camera, cairn_view_bounds bounds, cairn_point window);

void cairn_camera_advance(cairn_camera *camera, float seconds);

/* Ends every eased move at once. */
void cairn_camera_settle(cairn_camera *camera);

cairn_viewpoint cairn_camera_viewpoint(const cairn_camera *camera, cairn_point window);

/* The unit direction from the eye through a point of the window. */
cairn_vec3 cairn_viewpoint_ray(const cairn_viewpoint *viewpoint, cairn_point point);

/* Where an offset from the eye shows in the window. False if it is behind the near plane. */
bool cairn_viewpoint_project(const cairn_viewpoint *viewpoint, cairn_vec3 offset,
                             cairn_point *point);

/* False only if no part of the ball, whose centre is an offset from the eye, can be seen. */
bool cairn_viewpoint_sees(const cairn_viewpoint *viewpoint, cairn_vec3 centre, float radius);
