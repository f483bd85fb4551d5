#include "client/view/session/avatar.h"

#include "proto/value/writer.h"

/* Shares of the avatar's half height. */
#define EYE_HEIGHT 0.65f /* over its centre */
#define PIVOT_RISE 0.7f  /* from there up to what the camera looks at */
#define SHOULDER 0.7f    /* and to the right, so that the avatar hides nothing that is ahead */
#define MAX_EYE_LAG 0.3

#define LENS_RADIUS (2 * CAIRN_CHASE_NEAR) /* m: this ball holds the near plane */
#define STAIR_RATE 14.0f                   /* per second, as is the next */
#define BOOM_RATE 5.0f

void cairn_avatar_steer(cairn_avatar_view *avatar, cairn_client *client, const cairn_camera *camera,
                        cairn_vec3 push)
{
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.direction = vec3_to_client(cairn_camera_heading(camera, push));
    input.facing = camera->angles.yaw + CAIRN_PI; /* the body's +z points away from the camera */
    input.has_facing = true;
    input.jump = avatar->jump;
    cairn_client_set_input(client, &input);
    avatar->jump = false;
}

/* How much of a way the lens can go. It passes through dynamic bodies, or it would jump about. */
static float free_share(cairn_client *client, cairn_position from, cairn_vec3 way)
{
    cairn_client_shape lens = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    lens.radius = LENS_RADIUS;
    cairn_client_cast cast = CAIRN_CLIENT_CAST_INIT;
    cast.origin = position_to_client(from);
    cast.direction = vec3_to_client(way);
    cast.distance = vec3_length(way);
    cast.shape = &lens;
    cast.types = 1U << CAIRN_CLIENT_STATIC | 1U << CAIRN_CLIENT_KINEMATIC;
    const cairn_client_hit *hit = NULL;
    cairn_client_cast_shown(client, &cast, &hit);
    return hit ? (float)(hit->distance / cast.distance) : 1;
}

static void turn_with_platform(cairn_avatar_view *avatar, cairn_client *client,
                               cairn_camera *camera)
{
    const cairn_client_body *ground =
        cairn_client_find(client, cairn_client_get_play(client)->ground);
    if (!ground || ground->definition->type != CAIRN_CLIENT_KINEMATIC) {
        avatar->platform = 0;
        return;
    }
    const cairn_quat turn = quat_from_client(ground->rotation);
    if (ground->id == avatar->platform && !ground->teleported) {
        const cairn_vec3 ahead =
            quat_rotate(turn, quat_unrotate(avatar->platform_turn, (cairn_vec3){0, 0, 1}));
        camera->angles.yaw += atan2f(ahead.x, ahead.z);
    }
    avatar->platform = ground->id;
    avatar->platform_turn = turn;
}

/* The metres over the avatar's eye at which the camera would aim in the open. */
static float ease_rise(cairn_avatar_view *avatar, double eye_height, float half_height, float share)
{
    const double most = MAX_EYE_LAG * half_height;
    const double lag = fmin(fmax((avatar->eye_height - eye_height) * share, -most), most);
    avatar->eye_height = eye_height + lag;
    return PIVOT_RISE * half_height + (float)lag;
}

/* The camera slides along the line from the avatar's eye to where it wants to be. It comes in at
 * once, so that no wall is ever seen from behind, and goes out gently. */
void cairn_avatar_chase(cairn_avatar_view *avatar, cairn_client *client,
                        const cairn_client_body *body, cairn_camera *camera, float seconds)
{
    const float elapsed = body->id != avatar->body || body->teleported ? INFINITY : seconds;
    const float half_height = (float)body->definition->shape->reach;
    const cairn_position eye = position_add(position_from_client(body->position),
                                            (cairn_vec3){0, EYE_HEIGHT * half_height, 0});
    turn_with_platform(avatar, client, camera);
    const cairn_viewpoint view = cairn_camera_viewpoint(camera, (cairn_point){1, 1});
    cairn_vec3 pivot = vec3_scale(view.right, SHOULDER * half_height);
    pivot.y = ease_rise(avatar, eye.y, half_height, expf(-STAIR_RATE * elapsed));

    const float room =
        free_share(client, eye, vec3_add_scaled(pivot, view.forward, -camera->distance));
    avatar->extension = room - cairn_max(room - avatar->extension, 0) * expf(-BOOM_RATE * elapsed);
    avatar->body = body->id;
    camera->target = position_add(eye, vec3_scale(pivot, avatar->extension));
    camera->boom = avatar->extension * camera->distance;
}

void cairn_avatar_fire(cairn_client *client, const cairn_viewpoint *viewpoint, double time)
{
    cairn_buffer data = {0};
    cairn_write_map(&data, 4);
    cairn_write_string(&data, "action");
    cairn_write_string(&data, "fire");
    cairn_write_string(&data, "time");
    cairn_write_real(&data, time);
    cairn_write_string(&data, "origin");
    cairn_write_position(&data, viewpoint->eye);
    cairn_write_string(&data, "direction");
    cairn_write_vec3(&data, viewpoint->forward);
    if (!data.failed) {
        cairn_client_message(client, (cairn_client_value){data.data, data.size}, NULL, NULL);
    }
    cairn_buffer_free(&data);
}
