#include "client/view/scene/camera.h"

#define SPREAD 0.34f       /* tangent of half the angle of view across the shorter side: 38° */
#define CHASE_SPREAD 0.58f /* 60° */
#define CHASE_FOCUS 12.0f  /* m: a player looks past the avatar, so shadows and haze lie farther */
#define TURN_PER_POINT 0.005f /* rad */
#define ZOOM_PER_NOTCH 0.86f
#define MOVE_RATE 0.7f    /* viewing distances a second */
#define EASE_RATE 9.0f    /* per second */
#define FRAME_FILL 0.72f  /* the share of the window that a framed scene spans */
#define FRAME_MARGIN 2.6f /* the least distance, in radii of the framed scene */
#define NEAR_SHARE 0.01f  /* of the viewing distance */
#define FAR_RATIO 2e4f    /* far over near: what a 24-bit depth buffer resolves */

static const cairn_vec3 world_up = {0, 1, 0};

static cairn_vec3 forward_of(cairn_camera_angles angles)
{
    const float level = cosf(angles.pitch);
    return (cairn_vec3){-sinf(angles.yaw) * level, -sinf(angles.pitch), -cosf(angles.yaw) * level};
}

static cairn_vec3 right_of(cairn_camera_angles angles)
{
    return (cairn_vec3){cosf(angles.yaw), 0, -sinf(angles.yaw)};
}

static float clamp_distance(float distance)
{
    return cairn_clamp(distance, CAIRN_CAMERA_MIN_DISTANCE, CAIRN_CAMERA_MAX_DISTANCE);
}

cairn_camera cairn_camera_default(void)
{
    return (cairn_camera){.target = {0, 1, 0},
                          .angles = {.yaw = -0.5f, .pitch = 0.27f},
                          .distance = 20,
                          .goal_distance = 20};
}

void cairn_camera_rotate(cairn_camera *camera, cairn_point drag)
{
    const cairn_vec3 before = forward_of(camera->angles);
    cairn_camera_angles *angles = &camera->angles;
    angles->yaw = remainderf(angles->yaw - drag.x * TURN_PER_POINT, 2 * (float)CAIRN_PI);
    angles->pitch = cairn_clamp(angles->pitch + drag.y * TURN_PER_POINT, -CAIRN_CAMERA_MAX_PITCH,
                                CAIRN_CAMERA_MAX_PITCH);
    if (camera->mode == CAIRN_CAMERA_FLY) {
        const cairn_vec3 swing = vec3_sub(forward_of(*angles), before);
        camera->target = position_add(camera->target, vec3_scale(swing, camera->distance));
    }
}

void cairn_camera_pan(cairn_camera *camera, cairn_point drag, cairn_point window)
{
    const cairn_viewpoint view = cairn_camera_viewpoint(camera, window);
    const float metres_per_point = 2 * view.spread_y * view.focus / window.y;
    const cairn_vec3 shift = vec3_add_scaled(vec3_scale(view.right, -drag.x), view.up, drag.y);
    camera->target = position_add(camera->target, vec3_scale(shift, metres_per_point));
}

cairn_vec3 cairn_camera_heading(const cairn_camera *camera, cairn_vec3 push)
{
    const cairn_camera_angles level = {.yaw = camera->angles.yaw};
    return vec3_add_scaled(vec3_scale(right_of(level), push.x), forward_of(level), push.z);
}

void cairn_camera_zoom(cairn_camera *camera, float notches)
{
    camera->goal_distance = clamp_distance(camera->goal_distance * powf(ZOOM_PER_NOTCH, notches));
}

void cairn_camera_move(cairn_camera *camera, cairn_vec3 push, float seconds)
{
    cairn_camera_angles heading = camera->angles;
    if (camera->mode == CAIRN_CAMERA_ORBIT) {
        heading.pitch = 0;
    }
    cairn_vec3 velocity = vec3_scale(right_of(heading), push.x);
    velocity = vec3_add_scaled(velocity, world_up, push.y);
    velocity = vec3_add_scaled(velocity, forward_of(heading), push.z);
    const float reach = MOVE_RATE * camera->distance * seconds;
    camera->target = position_add(camera->target, vec3_scale(velocity, reach));
}

void cairn_camera_glide_to(cairn_camera *camera, cairn_position target)
{
    camera->lag = vec3_add(camera->lag, position_sub(camera->target, target));
    camera->target = target;
}

void cairn_camera_frame(cairn_camera *camera, cairn_view_bounds bounds, cairn_point window)
{
    const cairn_viewpoint view = cairn_camera_viewpoint(camera, window);
    const cairn_vec3 half = vec3_scale(position_sub(bounds.high, bounds.low), 0.5f);
    float distance = FRAME_MARGIN * vec3_length(half);
    for (unsigned i = 0; i < 8; i++) {
        const cairn_vec3 signs = {i & 1 ? 1.f : -1.f, i & 2 ? 1.f : -1.f, i & 4 ? 1.f : -1.f};
        const cairn_vec3 corner = vec3_mul(half, signs);
        const float depth = cairn_max(fabsf(vec3_dot(corner, view.right)) / view.spread_x,
                                      fabsf(vec3_dot(corner, view.up)) / view.spread_y);
        distance = cairn_max(distance, depth / FRAME_FILL - vec3_dot(corner, view.forward));
    }
    cairn_camera_glide_to(camera, position_add(bounds.low, half));
    camera->goal_distance = clamp_distance(distance);
}

void cairn_camera_advance(cairn_camera *camera, float seconds)
{
    const float left = expf(-EASE_RATE * seconds);
    camera->lag = vec3_scale(camera->lag, left);
    camera->distance = camera->goal_distance * powf(camera->distance / camera->goal_distance, left);
}

void cairn_camera_settle(cairn_camera *camera)
{
    camera->lag = (cairn_vec3){0};
    camera->distance = camera->goal_distance;
}

cairn_viewpoint cairn_camera_viewpoint(const cairn_camera *camera, cairn_point window)
{
    const cairn_vec3 forward = forward_of(camera->angles);
    const cairn_vec3 right = right_of(camera->angles);
    const float shorter = cairn_min(window.x, window.y);
    const bool chases = camera->mode == CAIRN_CAMERA_CHASE;
    const float spread = chases ? CHASE_SPREAD : SPREAD;
    const float behind = chases ? camera->boom : camera->distance;
    const float near = chases ? CAIRN_CHASE_NEAR : NEAR_SHARE * camera->distance;
    return (cairn_viewpoint){
        .eye = position_add(camera->target, vec3_add_scaled(camera->lag, forward, -behind)),
        .right = right,
        .up = vec3_cross(right, forward),
        .forward = forward,
        .window = window,
        .spread_x = spread * window.x / shorter,
        .spread_y = spread * window.y / shorter,
        .focus = chases ? cairn_max(camera->distance, CHASE_FOCUS) : camera->distance,
        .near = near,
        .far = near * FAR_RATIO,
    };
}

cairn_vec3 cairn_viewpoint_ray(const cairn_viewpoint *viewpoint, cairn_point point)
{
    const float across = (2 * point.x / viewpoint->window.x - 1) * viewpoint->spread_x;
    const float upward = (1 - 2 * point.y / viewpoint->window.y) * viewpoint->spread_y;
    const cairn_vec3 level = vec3_add_scaled(viewpoint->forward, viewpoint->right, across);
    return vec3_normalize_or(vec3_add_scaled(level, viewpoint->up, upward), viewpoint->forward);
}

bool cairn_viewpoint_project(const cairn_viewpoint *viewpoint, cairn_vec3 offset,
                             cairn_point *point)
{
    const float depth = vec3_dot(offset, viewpoint->forward);
    if (depth < viewpoint->near) {
        return false;
    }
    const float across = vec3_dot(offset, viewpoint->right) / (depth * viewpoint->spread_x);
    const float upward = vec3_dot(offset, viewpoint->up) / (depth * viewpoint->spread_y);
    *point = (cairn_point){(1 + across) * viewpoint->window.x / 2,
                           (1 - upward) * viewpoint->window.y / 2};
    return true;
}

/* Whether a ball reaches inside a pair of side planes. 1 + spread bounds their normals' length. */
static bool within_sides(float sideways, float depth, float spread, float radius)
{
    return fabsf(sideways) - depth * spread <= radius * (1 + spread);
}

bool cairn_viewpoint_sees(const cairn_viewpoint *viewpoint, cairn_vec3 centre, float radius)
{
    const float depth = vec3_dot(centre, viewpoint->forward);
    return depth + radius > 0 && depth - radius < viewpoint->far &&
           within_sides(vec3_dot(centre, viewpoint->right), depth, viewpoint->spread_x, radius) &&
           within_sides(vec3_dot(centre, viewpoint->up), depth, viewpoint->spread_y, radius);
}
