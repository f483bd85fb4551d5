#include "server/world/stage/stage.h"

#include "server/world/stage/checked.h"

/* Of a step: what is left of a push's time through rounding alone. */
#define NEGLIGIBLE_SHARE 1e-6

cairn_push *cairn_stage_find_push(const cairn_stage *stage, cairn_id client, cairn_id body)
{
    for (uint32_t i = 0; i < stage->pushes.count; i++) {
        if (stage->pushes.items[i].body == body && stage->pushes.items[i].client == client) {
            return &stage->pushes.items[i];
        }
    }
    return NULL;
}

void cairn_stage_set_push(cairn_stage *stage, cairn_push push)
{
    const cairn_push *old = cairn_stage_find_push(stage, push.client, push.body);
    if (old) {
        cairn_array_swap_remove(&stage->pushes, old - stage->pushes.items);
    }
    if (push.seconds > 0 && !(vec3_is_zero(push.force) && vec3_is_zero(push.torque))) {
        cairn_array_push(&stage->pushes, push);
    }
}

/* A push that ends within a step is spread over all of it, so its impulse is right at any rate. */
static void apply_push(cairn_stage *stage, cairn_body_handle body, cairn_push push, double dt)
{
    const float share = push.seconds < dt * (1 - NEGLIGIBLE_SHARE) ? (float)(push.seconds / dt) : 1;
    cairn_error error;
    if (cairn_body_get_mass(stage->physics, body) > 0) {
        cairn_was_checked(cairn_body_add_force(stage->physics, body, vec3_scale(push.force, share),
                                               vec3_scale(push.torque, share), &error),
                          &error);
    }
}

void cairn_stage_apply_pushes(cairn_stage *stage, double dt)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < stage->pushes.count; i++) {
        cairn_push push = stage->pushes.items[i];
        const cairn_stage_body *body = cairn_stage_body_by_id(stage, push.body);
        if (!body) {
            continue;
        }
        apply_push(stage, cairn_stage_handle(stage, body), push, dt);
        push.seconds -= dt;
        if (push.seconds > dt * NEGLIGIBLE_SHARE) {
            stage->pushes.items[kept++] = push;
        }
    }
    stage->pushes.count = kept;
}

void cairn_stage_grab(cairn_stage *stage, cairn_id client, cairn_id body, cairn_joint_def def)
{
    cairn_stage_release(stage, client, body);
    cairn_grab grab = {.client = client, .body = body};
    cairn_error error;
    def.a = cairn_stage_handle_of(stage, body);
    cairn_was_checked(cairn_joint_create(stage->physics, &def, &grab.joint, &error), &error);
    cairn_array_push(&stage->grabs, grab);
}

void cairn_stage_drag(cairn_stage *stage, cairn_id client, cairn_id body, cairn_position target)
{
    for (uint32_t i = 0; i < stage->grabs.count; i++) {
        const cairn_grab *grab = &stage->grabs.items[i];
        if (grab->client == client && grab->body == body) {
            cairn_joint_def def = cairn_joint_get_def(stage->physics, grab->joint);
            cairn_error error;
            def.frames.b.position = target;
            cairn_was_checked(cairn_joint_set_def(stage->physics, grab->joint, &def, &error),
                              &error);
        }
    }
}

void cairn_stage_release(cairn_stage *stage, cairn_id client, cairn_id body)
{
    for (uint32_t i = stage->grabs.count; i-- > 0;) {
        const cairn_grab *grab = &stage->grabs.items[i];
        if (grab->client == client && (body == CAIRN_NO_ID || grab->body == body)) {
            cairn_joint_destroy(stage->physics, grab->joint);
            cairn_array_swap_remove(&stage->grabs, i);
        }
    }
}
