/* The pointer's tools: shooting, exploding and grabbing. Each is sized by the viewing distance, so
 * that it suits dominoes and buildings alike. */
#pragma once

#include "client/view/scene/pick.h"

enum {
    CAIRN_MAX_SHOTS = 32 /* the oldest ball goes, so that clicking cannot fill a shared world */
};

typedef struct cairn_shot {
    cairn_position position;
    cairn_vec3 velocity;
    float radius;
} cairn_shot;

/* A ballistic shot from near the eye that lands on whatever is under the pointer. */
cairn_shot cairn_aim_shot(const cairn_view_scene *scene, const cairn_viewpoint *viewpoint,
                          cairn_point pointer, cairn_vec3 gravity);

/* A zeroed one is empty. */
typedef struct cairn_tools {
    cairn_id shots[CAIRN_MAX_SHOTS];
    uint32_t shot_count; /* ever fired */

    cairn_id body;     /* under the pointer at the last press, if it can be grabbed */
    cairn_vec3 anchor; /* in the body's frame */
    float depth;       /* m in front of the eye, at which the anchor is held */
    bool holding;
    cairn_position target; /* as last sent */
} cairn_tools;

void cairn_tools_shoot(cairn_client *client, cairn_shot shot);

/* Records a ball that the server has made, and removes the oldest beyond the limit. */
void cairn_tools_count_shot(cairn_tools *tools, cairn_client *client, cairn_id ball);

void cairn_tools_explode(cairn_client *client, cairn_position centre, float viewing_distance);

/* A body is chosen at the press, since it may have moved on by the time that this is a drag. */
void cairn_tools_press(cairn_tools *tools, const cairn_viewpoint *viewpoint, cairn_pick pick);

/* Grabs the body that was under the press. False if there was none, or it has gone. */
bool cairn_tools_grab(cairn_tools *tools, cairn_client *client, const cairn_view_scene *scene);

/* Call it every frame, so that a held body goes with the camera as well as with the pointer. */
void cairn_tools_drag(cairn_tools *tools, cairn_client *client, const cairn_view_scene *scene,
                      const cairn_viewpoint *viewpoint, cairn_point pointer);

/* By notches of the wheel; positive pushes it away. */
void cairn_tools_change_depth(cairn_tools *tools, float notches);

void cairn_tools_release(cairn_tools *tools, cairn_client *client);
