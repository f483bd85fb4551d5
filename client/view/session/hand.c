#include "client/view/session/hand.h"

#include "client/view/scene/convert.h"

/* Shares of the viewing distance. */
#define SHOT_RADIUS 0.02f
#define SHOT_START 0.12f
#define SHOT_MAX_RANGE 3.0f
#define BLAST_RADIUS 0.2f
#define LEAST_PULL 1e-4f /* a smaller move of the target is not worth a message */

/* Speeds go with the root of the viewing distance, as they do in a scale model. */
#define SHOT_SPEED 7.0f
#define BLAST_SPEED 3.0f

#define SHOT_MIN_RADIUS 0.01f /* m */
#define SHOT_MAX_RADIUS 10.0f
#define SHOT_MAX_SPEED 150.0f /* m/s */
#define SHOT_DENSITY 7800.0   /* steel */
#define SHOT_COLOR 0x39414f
#define SHOT_ROLLING_RESISTANCE 0.15 /* so that it comes to rest, and the world can sleep */
#define REEL_PER_NOTCH 1.08f

cairn_shot cairn_aim_shot(const cairn_stage *stage, const cairn_viewpoint *viewpoint,
                          cairn_point pointer, cairn_vec3 gravity)
{
    const float focus = viewpoint->focus;
    const cairn_view_ray ray = {viewpoint->eye, cairn_viewpoint_ray(viewpoint, pointer)};
    const cairn_pick pick = cairn_stage_pick(stage, ray, false);
    const float range = pick.actor ? cairn_min(pick.distance, SHOT_MAX_RANGE * focus) : focus;
    const float start = cairn_min(SHOT_START * focus, range / 2);
    const float speed = cairn_min(SHOT_SPEED * sqrtf(focus), SHOT_MAX_SPEED);
    const float flight = (range - start) / speed;
    return (cairn_shot){position_add(ray.origin, vec3_scale(ray.direction, start)),
                        vec3_add_scaled(vec3_scale(ray.direction, speed), gravity, -flight / 2),
                        cairn_clamp(SHOT_RADIUS * focus, SHOT_MIN_RADIUS, SHOT_MAX_RADIUS)};
}

void cairn_hand_shoot(cairn_client *client, cairn_shot shot)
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

void cairn_hand_count_shot(cairn_hand *hand, cairn_client *client, cairn_id ball)
{
    cairn_id *slot = &hand->shots[hand->shot_count++ % CAIRN_MAX_SHOTS];
    if (*slot != CAIRN_NO_ID) {
        cairn_client_remove(client, *slot, NULL);
    }
    *slot = ball;
}

void cairn_hand_explode(cairn_client *client, cairn_position centre, float viewing_distance)
{
    cairn_client_explode(client, position_to_client(centre), BLAST_RADIUS * viewing_distance,
                         cairn_min(BLAST_SPEED * sqrtf(viewing_distance), SHOT_MAX_SPEED), NULL);
}

void cairn_hand_touch(cairn_hand *hand, const cairn_viewpoint *viewpoint, cairn_pick pick)
{
    hand->body = CAIRN_NO_ID;
    if (pick.actor && pick.actor->role == CAIRN_ROLE_DYNAMIC) {
        const cairn_pose pose = pick.actor->pose;
        hand->body = pick.actor->id;
        hand->grip = quat_unrotate(pose.rotation, position_sub(pick.point, pose.position));
        hand->depth = vec3_dot(position_sub(pick.point, viewpoint->eye), viewpoint->forward);
    }
}

bool cairn_hand_grab(cairn_hand *hand, cairn_client *client, const cairn_stage *stage)
{
    const cairn_actor *actor = cairn_stage_find(stage, hand->body);
    if (actor) {
        hand->target = pose_place(actor->pose, hand->grip);
        hand->holding = cairn_client_grab(client, actor->id, position_to_client(hand->target),
                                          NULL) == CAIRN_CLIENT_OK;
    }
    return hand->holding;
}

void cairn_hand_pull(cairn_hand *hand, cairn_client *client, const cairn_stage *stage,
                     const cairn_viewpoint *viewpoint, cairn_point pointer)
{
    if (!hand->holding || !cairn_stage_find(stage, hand->body)) {
        hand->holding = false;
        return;
    }
    const cairn_vec3 direction = cairn_viewpoint_ray(viewpoint, pointer);
    const float distance = hand->depth / vec3_dot(direction, viewpoint->forward);
    const cairn_position target = position_add(viewpoint->eye, vec3_scale(direction, distance));
    if (vec3_length(position_sub(target, hand->target)) > LEAST_PULL * hand->depth) {
        hand->target = target;
        cairn_client_drag(client, position_to_client(target), NULL);
    }
}

void cairn_hand_reel(cairn_hand *hand, float notches)
{
    hand->depth = cairn_clamp(hand->depth * powf(REEL_PER_NOTCH, notches),
                              CAIRN_CAMERA_MIN_DISTANCE, CAIRN_CAMERA_MAX_DISTANCE);
}

void cairn_hand_release(cairn_hand *hand, cairn_client *client)
{
    if (hand->holding) {
        cairn_client_release(client, NULL);
    }
    hand->holding = false;
    hand->body = CAIRN_NO_ID;
}
