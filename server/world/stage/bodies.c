#include "server/world/stage/stage.h"

#include "server/world/stage/checked.h"

static cairn_stage_body *look_up(const cairn_stage *stage, const cairn_index_map *map, uint64_t key)
{
    const uint32_t slot = cairn_index_map_get(map, key);
    return slot != CAIRN_NO_INDEX ? &stage->bodies.items[slot] : NULL;
}

cairn_stage_body *cairn_stage_body_by_id(const cairn_stage *stage, cairn_id id)
{
    return look_up(stage, &stage->bodies_by_id, id);
}

cairn_stage_body *cairn_stage_body_by_name(const cairn_stage *stage, uint64_t name_key)
{
    return look_up(stage, &stage->bodies_by_name, name_key);
}

static cairn_stage_body *live_body(const cairn_stage *stage, cairn_id id)
{
    return &stage->bodies.items[cairn_index_map_get(&stage->bodies_by_id, id)];
}

cairn_body_handle cairn_stage_handle_of(const cairn_stage *stage, cairn_id id)
{
    return cairn_stage_handle(stage, live_body(stage, id));
}

cairn_text cairn_stage_name_of(const cairn_stage *stage, cairn_id id, cairn_name *storage)
{
    const cairn_stage_body *body = cairn_stage_body_by_id(stage, id);
    return body ? cairn_identity_name(cairn_stage_identity(body), storage) : (cairn_text){0};
}

cairn_body_record cairn_stage_record(const cairn_stage *stage, const cairn_stage_body *body)
{
    const cairn_body_handle handle = cairn_stage_handle(stage, body);
    return (cairn_body_record){cairn_stage_identity(body),
                               {cairn_body_get_properties(stage->physics, handle),
                                cairn_body_get_state(stage->physics, handle)}};
}

typedef struct numbered_slot {
    cairn_id id;
    uint32_t slot;
} numbered_slot;

static int compare_ids(const void *left, const void *right)
{
    const cairn_id a = ((const numbered_slot *)left)->id;
    const cairn_id b = ((const numbered_slot *)right)->id;
    return (a > b) - (a < b);
}

cairn_index_array cairn_stage_slots_in_order(const cairn_stage *stage)
{
    numbered_slot *live = cairn_allocate(stage->bodies.count + 1, sizeof *live);
    uint32_t count = 0;
    bool is_sorted = true; /* until a slot is used again */
    for (uint32_t slot = 0; slot < stage->bodies.count; slot++) {
        const cairn_id id = stage->bodies.items[slot].id;
        if (id != CAIRN_NO_ID) {
            is_sorted = is_sorted && (count == 0 || live[count - 1].id < id);
            live[count++] = (numbered_slot){id, slot};
        }
    }
    if (!is_sorted) {
        qsort(live, count, sizeof *live, compare_ids);
    }
    cairn_index_array slots = {0};
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(&slots, live[i].slot);
    }
    free(live);
    return slots;
}

static void put_on_identity(cairn_stage *stage, cairn_stage_body *body, cairn_identity identity)
{
    const uint64_t name_key = cairn_identity_key(identity);
    if (name_key != 0) {
        cairn_index_map_put(&stage->bodies_by_name, name_key, cairn_stage_handle(stage, body).slot);
    }
    body->label = cairn_label_retain(identity.label);
    body->number = identity.number;
    stage->weight += cairn_label_weight(identity.label);
}

static void take_off_identity(cairn_stage *stage, cairn_stage_body *body)
{
    cairn_index_map_remove(&stage->bodies_by_name, cairn_identity_key(cairn_stage_identity(body)));
    stage->weight -= cairn_label_weight(body->label);
    cairn_label_release(body->label);
    body->label = NULL;
}

void cairn_stage_adopt_body(cairn_stage *stage, cairn_body_handle handle, cairn_id id,
                            cairn_identity identity)
{
    while (stage->bodies.count <= handle.slot) {
        cairn_array_push(&stage->bodies, (cairn_stage_body){0});
    }
    cairn_stage_body *body = &stage->bodies.items[handle.slot];
    body->id = id;
    body->generation = handle.generation;
    put_on_identity(stage, body, identity);
    cairn_index_map_put(&stage->bodies_by_id, id, handle.slot);
    cairn_stage_mark(stage, body, CAIRN_MARK_NEW);
}

cairn_id cairn_stage_add_body(cairn_stage *stage, cairn_body_record body)
{
    cairn_body_handle handle;
    cairn_error error;
    body.def.properties.tag = ++stage->last_body;
    if (body.def.state.asleep && !cairn_physics_get_settings(stage->physics).sleep.enabled) {
        body.def.state.asleep = false;
    }
    cairn_was_checked(cairn_body_create(stage->physics, &body.def, &handle, &error), &error);
    cairn_stage_adopt_body(stage, handle, stage->last_body, body.identity);
    return stage->last_body;
}

void cairn_stage_change_body(cairn_stage *stage, const cairn_body_record *body)
{
    const cairn_body_properties *properties = &body->def.properties;
    cairn_stage_body *live = live_body(stage, properties->tag);
    const cairn_body_handle handle = cairn_stage_handle(stage, live);
    const cairn_body_properties old = cairn_body_get_properties(stage->physics, handle);
    cairn_error error;
    cairn_was_checked(cairn_body_set_properties(stage->physics, handle, properties, &error),
                      &error);
    if (live->label != body->identity.label) {
        take_off_identity(stage, live);
        put_on_identity(stage, live, body->identity);
    } else if (old.type == properties->type && old.sensor == properties->sensor) {
        return; /* viewers would see no difference */
    }
    cairn_stage_mark(stage, live, CAIRN_MARK_REDEFINED);
}

void cairn_stage_remove_body(cairn_stage *stage, cairn_id id)
{
    const cairn_stage_body *body = cairn_stage_body_by_id(stage, id);
    if (body) {
        cairn_body_destroy(stage->physics, cairn_stage_handle(stage, body));
        cairn_stage_digest(stage);
        cairn_stage_forget_body(stage, id);
    }
}

void cairn_stage_forget_body(cairn_stage *stage, cairn_id id)
{
    cairn_stage_body *body = live_body(stage, id);
    if (stage->is_streamed && !(body->marks & CAIRN_MARK_NEW)) {
        cairn_array_push(&stage->removed, id);
    }
    take_off_identity(stage, body);
    cairn_index_map_remove(&stage->bodies_by_id, id);
    *body = (cairn_stage_body){.marks = body->marks & CAIRN_MARK_MOVED};
}
