#include "server/world/simulation/simulation.h"

#include "proto/stream/model/id_order.h"
#include "server/world/simulation/checked.h"

#include <string.h>

static cairn_simulation_body *look_up(const cairn_simulation *sim, const cairn_index_map *map,
                                      uint64_t key)
{
    const uint32_t slot = cairn_index_map_get(map, key);
    return slot != CAIRN_NO_INDEX ? &sim->bodies.items[slot] : NULL;
}

cairn_simulation_body *cairn_simulation_body_by_id(const cairn_simulation *sim, cairn_id id)
{
    return look_up(sim, &sim->bodies_by_id, id);
}

cairn_simulation_body *cairn_simulation_body_by_name(const cairn_simulation *sim, uint64_t name_key)
{
    return look_up(sim, &sim->bodies_by_name, name_key);
}

static cairn_simulation_body *live_body(const cairn_simulation *sim, cairn_id id)
{
    return &sim->bodies.items[cairn_index_map_get(&sim->bodies_by_id, id)];
}

cairn_body_handle cairn_simulation_handle_of(const cairn_simulation *sim, cairn_id id)
{
    return cairn_simulation_handle(sim, live_body(sim, id));
}

cairn_text cairn_simulation_name_of(const cairn_simulation *sim, cairn_id id, cairn_name *storage)
{
    const cairn_simulation_body *body = cairn_simulation_body_by_id(sim, id);
    return body ? cairn_identity_name(cairn_simulation_identity(body), storage) : (cairn_text){0};
}

cairn_body_record cairn_simulation_record(const cairn_simulation *sim,
                                          const cairn_simulation_body *body)
{
    const cairn_body_handle handle = cairn_simulation_handle(sim, body);
    return (cairn_body_record){cairn_simulation_identity(body),
                               {cairn_body_get_properties(sim->physics, handle),
                                cairn_body_get_state(sim->physics, handle)}};
}

cairn_index_array cairn_simulation_slots_in_order(const cairn_simulation *sim)
{
    const uint32_t count = sim->bodies.count;
    uint32_t *order = cairn_id_order(sim->bodies.items, count, sizeof *sim->bodies.items);
    if (!order) {
        cairn_out_of_memory();
    }
    /* Free slots have the id 0, so they come first. */
    const uint32_t live = sim->bodies_by_id.count;
    return (cairn_index_array){memmove(order, order + (count - live), live * sizeof *order), live,
                               live};
}

static void mark_unrecorded(cairn_simulation *sim, cairn_simulation_body *body,
                            cairn_dirty_flag flag)
{
    if (!sim->is_recorded) {
        return;
    }
    if (!body->unrecorded) {
        cairn_array_push(&sim->unrecorded_slots, cairn_simulation_handle(sim, body).slot);
    }
    body->unrecorded |= (uint8_t)flag;
}

void cairn_simulation_mark_dirty(cairn_simulation *sim, cairn_simulation_body *body,
                                 cairn_dirty_flag flag)
{
    if (flag == CAIRN_DIRTY_TELEPORTED) {
        body->teleports++;
    }
    mark_unrecorded(sim, body, flag);
    if (!sim->is_streamed) {
        return;
    }
    if (!(body->dirty & CAIRN_DIRTY_MOVED)) {
        cairn_array_push(&sim->dirty_slots, cairn_simulation_handle(sim, body).slot);
    }
    body->dirty |= (uint8_t)(CAIRN_DIRTY_MOVED | flag);
}

static void set_identity(cairn_simulation *sim, cairn_simulation_body *body,
                         cairn_identity identity)
{
    const uint64_t name_key = cairn_identity_key(identity);
    if (name_key != 0) {
        cairn_index_map_put(&sim->bodies_by_name, name_key,
                            cairn_simulation_handle(sim, body).slot);
    }
    body->metadata = cairn_metadata_retain(identity.metadata);
    body->number = identity.number;
    sim->off_default_layer += !(identity.metadata->layers & CAIRN_DEFAULT_LAYERS);
    sim->definition_bytes += cairn_metadata_size(identity.metadata);
}

static void clear_identity(cairn_simulation *sim, cairn_simulation_body *body)
{
    cairn_index_map_remove(&sim->bodies_by_name,
                           cairn_identity_key(cairn_simulation_identity(body)));
    sim->off_default_layer -= !(body->metadata->layers & CAIRN_DEFAULT_LAYERS);
    sim->definition_bytes -= cairn_metadata_size(body->metadata);
    cairn_metadata_release(body->metadata);
    body->metadata = NULL;
}

void cairn_simulation_adopt_body(cairn_simulation *sim, cairn_body_handle handle, cairn_id id,
                                 cairn_identity identity)
{
    while (sim->bodies.count <= handle.slot) {
        cairn_array_push(&sim->bodies, (cairn_simulation_body){0});
    }
    cairn_simulation_body *body = &sim->bodies.items[handle.slot];
    body->id = id;
    body->generation = handle.generation;
    set_identity(sim, body, identity);
    cairn_index_map_put(&sim->bodies_by_id, id, handle.slot);
    cairn_simulation_mark_dirty(sim, body, CAIRN_DIRTY_NEW);
}

cairn_id cairn_simulation_add_body(cairn_simulation *sim, cairn_body_record body)
{
    cairn_body_handle handle;
    cairn_error error;
    body.def.properties.tag = ++sim->last_body;
    if (body.def.state.asleep && !cairn_physics_get_settings(sim->physics).sleep.enabled) {
        body.def.state.asleep = false;
    }
    cairn_was_checked(cairn_body_create(sim->physics, &body.def, &handle, &error), &error);
    cairn_simulation_adopt_body(sim, handle, sim->last_body, body.identity);
    return sim->last_body;
}

void cairn_simulation_change_body(cairn_simulation *sim, const cairn_body_record *body)
{
    const cairn_body_properties *properties = &body->def.properties;
    cairn_simulation_body *live = live_body(sim, properties->tag);
    const cairn_body_handle handle = cairn_simulation_handle(sim, live);
    const cairn_body_properties old = cairn_body_get_properties(sim->physics, handle);
    cairn_error error;
    cairn_was_checked(cairn_body_set_properties(sim->physics, handle, properties, &error), &error);
    mark_unrecorded(sim, live, CAIRN_DIRTY_REDEFINED);
    if (properties->type != CAIRN_BODY_KINEMATIC) {
        cairn_simulation_drop_move(sim, properties->tag);
    }
    if (live->metadata != body->identity.metadata) {
        clear_identity(sim, live);
        set_identity(sim, live, body->identity);
    } else if (old.type == properties->type && old.sensor == properties->sensor &&
               old.group == properties->group && old.mask == properties->mask &&
               old.distribution.has_center == properties->distribution.has_center &&
               vec3_is_zero(vec3_sub(old.distribution.center, properties->distribution.center)) &&
               !old.is_character && !properties->is_character) {
        return; /* viewers would see no difference */
    }
    cairn_simulation_mark_dirty(sim, live, CAIRN_DIRTY_REDEFINED);
}

void cairn_simulation_forget_body(cairn_simulation *sim, cairn_id id)
{
    cairn_simulation_body *body = live_body(sim, id);
    if (sim->is_streamed && !(body->dirty & CAIRN_DIRTY_NEW)) {
        cairn_array_push(&sim->removed, id);
    }
    clear_identity(sim, body);
    cairn_simulation_drop_move(sim, id);
    cairn_index_map_remove(&sim->bodies_by_id, id);
    mark_unrecorded(sim, body, CAIRN_DIRTY_REDEFINED);
    *body = (cairn_simulation_body){.dirty = body->dirty & CAIRN_DIRTY_MOVED,
                                    .unrecorded = body->unrecorded};
}
