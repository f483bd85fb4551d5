#include "server/world/simulation/simulation.h"

cairn_simulation *cairn_simulation_create(cairn_physics *physics, cairn_world_bounds bounds)
{
    cairn_simulation *sim = cairn_allocate(1, sizeof *sim);
    sim->physics = physics;
    sim->bounds = bounds;
    return sim;
}

void cairn_simulation_destroy(cairn_simulation *sim)
{
    if (!sim) {
        return;
    }
    cairn_physics_destroy(sim->physics);
    for (uint32_t i = 0; i < sim->bodies.count; i++) {
        cairn_metadata_release(sim->bodies.items[i].metadata);
    }
    for (uint32_t i = 0; i < sim->joints.count; i++) {
        free(sim->joints.items[i].name);
    }
    cairn_array_free(&sim->bodies);
    cairn_index_map_free(&sim->bodies_by_id);
    cairn_index_map_free(&sim->bodies_by_name);
    cairn_array_free(&sim->joints);
    cairn_index_map_free(&sim->joints_by_name);
    cairn_array_free(&sim->forces);
    cairn_array_free(&sim->grabs);
    cairn_array_free(&sim->moves);
    cairn_index_map_free(&sim->moves_by_body);
    cairn_array_free(&sim->dirty_slots);
    cairn_array_free(&sim->unrecorded_slots);
    cairn_array_free(&sim->removed);
    free(sim);
}

static void dispatch(const cairn_simulation *sim, const cairn_event *event)
{
    if (sim->listener) {
        sim->listener(sim->listener_context, sim, event);
    }
}

/* NULL if the body has been destroyed since. */
static cairn_simulation_body *body_at(const cairn_simulation *sim, cairn_body_handle handle)
{
    cairn_simulation_body *body = &sim->bodies.items[handle.slot];
    return body->id != CAIRN_NO_ID && body->generation == handle.generation ? body : NULL;
}

void cairn_simulation_sync(cairn_simulation *sim)
{
    const cairn_physics_changes news = cairn_physics_get_changes(sim->physics);
    for (uint32_t i = 0; i < news.event_count; i++) {
        dispatch(sim, &news.events[i]);
    }
    for (uint32_t i = 0; i < news.event_count; i++) {
        const cairn_event *event = &news.events[i];
        if (event->type == CAIRN_EVENT_LEFT_WORLD) {
            cairn_simulation_forget_body(sim, event->a);
        } else if (event->type == CAIRN_EVENT_JOINT_BROKEN ||
                   event->type == CAIRN_EVENT_JOINT_REMOVED) {
            cairn_simulation_forget_joint(sim, event->joint);
        }
    }
    for (uint32_t i = 0; (sim->is_streamed || sim->is_recorded) && i < news.changed_count; i++) {
        cairn_simulation_body *body = body_at(sim, news.changed[i]);
        if (body) {
            cairn_simulation_mark_dirty(sim, body, CAIRN_DIRTY_MOVED);
        }
    }
    cairn_physics_clear_changes(sim->physics);
}

void cairn_simulation_remove_body(cairn_simulation *sim, cairn_id id)
{
    const cairn_simulation_body *body = cairn_simulation_body_by_id(sim, id);
    if (body) {
        const cairn_body_handle handle = cairn_simulation_handle(sim, body);
        sim->last_removed.id = id;
        sim->last_removed.pose = cairn_body_get_state(sim->physics, handle).pose;
        cairn_body_destroy(sim->physics, handle);
        cairn_simulation_sync(sim);
        cairn_simulation_forget_body(sim, id);
    }
}

typedef CAIRN_ARRAY(cairn_event) event_list;

static int compare_first_bodies(const void *left, const void *right)
{
    const cairn_id a = ((const cairn_event *)left)->a;
    const cairn_id b = ((const cairn_event *)right)->a;
    return (a > b) - (a < b);
}

/* In order of id, so that the result does not depend on how the engine lists them. */
static event_list find_out_of_bounds(const cairn_simulation *sim)
{
    const cairn_physics_changes news = cairn_physics_get_changes(sim->physics);
    event_list escaped = {0};
    for (uint32_t i = 0; sim->bounds.enabled && i < news.changed_count; i++) {
        const cairn_body_handle handle = news.changed[i];
        if (!cairn_body_exists(sim->physics, handle)) {
            continue;
        }
        const cairn_position position = cairn_body_get_state(sim->physics, handle).pose.position;
        if (!cairn_world_bounds_contain(&sim->bounds, position)) {
            cairn_array_push(&escaped, (cairn_event){.type = CAIRN_EVENT_LEFT_WORLD,
                                                     .a = sim->bodies.items[handle.slot].id,
                                                     .point = position});
        }
    }
    if (escaped.count > 1) {
        qsort(escaped.items, escaped.count, sizeof *escaped.items, compare_first_bodies);
    }
    return escaped;
}

void cairn_simulation_step(cairn_simulation *sim, double dt)
{
    cairn_simulation_apply_forces(sim, dt);
    cairn_simulation_apply_moves(sim, dt);
    cairn_physics_step(sim->physics, dt);
    sim->tick++;
    event_list escaped = find_out_of_bounds(sim);
    cairn_simulation_sync(sim);
    for (uint32_t i = 0; i < escaped.count; i++) {
        dispatch(sim, &escaped.items[i]);
        cairn_simulation_remove_body(sim, escaped.items[i].a);
    }
    cairn_array_free(&escaped);
    cairn_simulation_finish_moves(sim, dt);
}
