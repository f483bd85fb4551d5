#include "client/view/session/tools.h"

#include "client/view/scene/convert.h"

/* Shares of the viewing distance. */
#define SHOT_RADIUS 0.02f
#define SHOT_START 0.12f
#define SHOT_MAX_RANGE 3.0f
#define BLAST_RADIUS 0.2f
#define LEAST_DRAG 1e-4f /* a smaller move of the target is not worth a message */

/* Speeds scale with the square root of the viewing distance (Froude scaling). */
#define SHOT_SPEED 7.0f
#define BLAST_SPEED 3.0f

#define SHOT_MIN_RADIUS 0.01f /* m */
#define SHOT_MAX_RADIUS 10.0f
#define SHOT_MAX_SPEED 150.0f /* m/s */
#define SHOT_DENSITY 7800.0   /* steel */
#define SHOT_COLOR 0x39414f
#define SHOT_ROLLING_RESISTANCE 0.15 /* so that it comes to rest, and the world can sleep */
#define DEPTH_PER_NOTCH 1.08f

cairn_shot cairn_aim_shot(const cairn_view_scene *scene, const cairn_viewpoint *viewpoint,
                          cairn_point pointer, cairn_vec3 gravity)
{
    const float focus = viewpoint->focus;
    const cairn_ray ray = {viewpoint->eye, cairn_viewpoint_ray(viewpoint, pointer), INFINITY};
    const cairn_pick pick = cairn_view_scene_pick(scene, ray, false);
    const float range = pick.object ? cairn_min(pick.distance, SHOT_MAX_RANGE * focus) : focus;
    const float start = cairn_min(SHOT_START * focus, range / 2);
    const float speed = cairn_min(SHOT_SPEED * sqrtf(focus), SHOT_MAX_SPEED);
    const float flight = (range - start) / speed;
    return (cairn_shot){position_add(ray.origin, vec3_scale(ray.direction, start)),
                        vec3_add_scaled(vec3_scale(ray.direction, speed), gravity, -flight / 2),
                        cairn_clamp(SHOT_RADIUS * focus, SHOT_MIN_RADIUS, SHOT_MAX_RADIUS)};
}

void cairn_tools_shoot(cairn_client *client, cairn_shot shot)
{
    cairn_client_shape sphere = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    sphere.radius = shot.radius;
    cairn_client_new_body ball = CAIRN_CLIENT_NEW_BODY_INIT;
    ball.shape = &sphere;
    ball.position = position_to_client(shot.position);
    ball.velocity = vec3_to_client(shot.velocity);
    ball.density = SHOT_DENSITY;
    ball.color = SHOT_COLOR;
    ball.rolling_resistance = SHOT_ROLLING_RESISTANCE;
    ball.transient = true;
    uint64_t request = 0; /* asking for one brings a reply, with the ball's id */
    cairn_client_spawn(client, &ball, &request);
}

void cairn_tools_count_shot(cairn_tools *tools, cairn_client *client, cairn_id ball)
{
    cairn_id *slot = &tools->shots[tools->shot_count++ % CAIRN_MAX_SHOTS];
    if (*slot != CAIRN_NO_ID) {
        cairn_client_remove(client, *slot, NULL);
    }
    *slot = ball;
}

void cairn_tools_explode(cairn_client *client, cairn_position centre, float viewing_distance)
{
    cairn_client_explode(client, position_to_client(centre), BLAST_RADIUS * viewing_distance,
                         cairn_min(BLAST_SPEED * sqrtf(viewing_distance), SHOT_MAX_SPEED), NULL);
}

void cairn_tools_press(cairn_tools *tools, const cairn_viewpoint *viewpoint, cairn_pick pick)
{
    tools->body = CAIRN_NO_ID;
    if (pick.object && pick.object->role == CAIRN_ROLE_DYNAMIC) {
        const cairn_pose pose = pick.object->pose;
        tools->body = pick.object->id;
        tools->anchor = quat_unrotate(pose.rotation, position_sub(pick.point, pose.position));
        tools->depth = vec3_dot(position_sub(pick.point, viewpoint->eye), viewpoint->forward);
    }
}

bool cairn_tools_grab(cairn_tools *tools, cairn_client *client, const cairn_view_scene *scene)
{
    const cairn_view_object *object = cairn_view_scene_find(scene, tools->body);
    if (object) {
        tools->target = pose_place(object->pose, tools->anchor);
        tools->holding = cairn_client_grab(client, object->id, position_to_client(tools->target),
                                           NULL) == CAIRN_CLIENT_OK;
    }
    return tools->holding;
}

void cairn_tools_drag(cairn_tools *tools, cairn_client *client, const cairn_view_scene *scene,
                      const cairn_viewpoint *viewpoint, cairn_point pointer)
{
    if (!tools->holding || !cairn_view_scene_find(scene, tools->body)) {
        tools->holding = false;
        return;
    }
    const cairn_vec3 direction = cairn_viewpoint_ray(viewpoint, pointer);
    const float distance = tools->depth / vec3_dot(direction, viewpoint->forward);
    const cairn_position target = position_add(viewpoint->eye, vec3_scale(direction, distance));
    if (vec3_length(position_sub(target, tools->target)) > LEAST_DRAG * tools->depth) {
        tools->target = target;
        cairn_client_drag(client, position_to_client(target), NULL);
    }
}

void cairn_tools_change_depth(cairn_tools *tools, float notches)
{
    tools->depth = cairn_clamp(tools->depth * powf(DEPTH_PER_NOTCH, notches),
                               CAIRN_CAMERA_MIN_DISTANCE, CAIRN_CAMERA_MAX_DISTANCE);
}

void cairn_tools_release(cairn_tools *tools, cairn_client *client)
{
    if (tools->holding) {
        cairn_client_release(client, NULL);
    }
    tools->holding = false;
    tools->body = CAIRN_NO_ID;
}
