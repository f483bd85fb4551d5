#include "server/world/stage/stage.h"

cairn_stage *cairn_stage_create(cairn_physics *physics, cairn_bounds bounds)
{
    cairn_stage *stage = cairn_allocate(1, sizeof *stage);
    stage->physics = physics;
    stage->bounds = bounds;
    return stage;
}

void cairn_stage_destroy(cairn_stage *stage)
{
    if (!stage) {
        return;
    }
    cairn_physics_destroy(stage->physics);
    for (uint32_t i = 0; i < stage->bodies.count; i++) {
        cairn_label_release(stage->bodies.items[i].label);
    }
    for (uint32_t i = 0; i < stage->joints.count; i++) {
        free(stage->joints.items[i].name);
    }
    cairn_array_free(&stage->bodies);
    cairn_index_map_free(&stage->bodies_by_id);
    cairn_index_map_free(&stage->bodies_by_name);
    cairn_array_free(&stage->joints);
    cairn_index_map_free(&stage->joints_by_name);
    cairn_array_free(&stage->pushes);
    cairn_array_free(&stage->grabs);
    cairn_array_free(&stage->marked_slots);
    cairn_array_free(&stage->removed);
    free(stage);
}

static void announce(const cairn_stage *stage, const cairn_event *event)
{
    if (stage->listener) {
        stage->listener(stage->listener_context, stage, event);
    }
}

/* NULL if the body has been destroyed since. */
static cairn_stage_body *body_at(const cairn_stage *stage, cairn_body_handle handle)
{
    cairn_stage_body *body = &stage->bodies.items[handle.slot];
    return body->id != CAIRN_NO_ID && body->generation == handle.generation ? body : NULL;
}

void cairn_stage_digest(cairn_stage *stage)
{
    const cairn_physics_news news = cairn_physics_get_news(stage->physics);
    for (uint32_t i = 0; i < news.event_count; i++) {
        announce(stage, &news.events[i]);
    }
    for (uint32_t i = 0; i < news.event_count; i++) {
        const cairn_event *event = &news.events[i];
        if (event->type == CAIRN_EVENT_LEFT_WORLD) {
            cairn_stage_forget_body(stage, event->a);
        } else if (event->type == CAIRN_EVENT_JOINT_BROKEN ||
                   event->type == CAIRN_EVENT_JOINT_REMOVED) {
            cairn_stage_forget_joint(stage, event->joint);
        }
    }
    for (uint32_t i = 0; stage->is_streamed && i < news.changed_count; i++) {
        cairn_stage_body *body = body_at(stage, news.changed[i]);
        if (body) {
            cairn_stage_mark(stage, body, CAIRN_MARK_MOVED);
        }
    }
    cairn_physics_clear_news(stage->physics);
}

typedef CAIRN_ARRAY(cairn_event) event_list;

static int compare_first_bodies(const void *left, const void *right)
{
    const cairn_id a = ((const cairn_event *)left)->a;
    const cairn_id b = ((const cairn_event *)right)->a;
    return (a > b) - (a < b);
}

/* In order of id, so that the result does not depend on how the engine lists them. */
static event_list find_strays(const cairn_stage *stage)
{
    const cairn_physics_news news = cairn_physics_get_news(stage->physics);
    event_list strays = {0};
    for (uint32_t i = 0; stage->bounds.enabled && i < news.changed_count; i++) {
        const cairn_body_handle handle = news.changed[i];
        if (!cairn_body_exists(stage->physics, handle)) {
            continue;
        }
        const cairn_position position = cairn_body_get_state(stage->physics, handle).pose.position;
        if (!cairn_bounds_hold(&stage->bounds, position)) {
            cairn_array_push(&strays, (cairn_event){.type = CAIRN_EVENT_LEFT_WORLD,
                                                    .a = stage->bodies.items[handle.slot].id,
                                                    .point = position});
        }
    }
    if (strays.count > 1) {
        qsort(strays.items, strays.count, sizeof *strays.items, compare_first_bodies);
    }
    return strays;
}

void cairn_stage_step(cairn_stage *stage, double dt)
{
    cairn_stage_apply_pushes(stage, dt);
    cairn_physics_step(stage->physics, dt);
    stage->tick++;
    event_list strays = find_strays(stage);
    cairn_stage_digest(stage);
    for (uint32_t i = 0; i < strays.count; i++) {
        announce(stage, &strays.items[i]);
        cairn_stage_remove_body(stage, strays.items[i].a);
    }
    cairn_array_free(&strays);
}
