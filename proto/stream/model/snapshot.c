#include "proto/stream/model/snapshot.h"

bool cairn_snapshot_take(cairn_snapshot *snapshot, const cairn_quantised_world *world,
                         bool hides_layers)
{
    snapshot->names = malloc(world->name_bytes + 1);
    if (!snapshot->names || !cairn_array_try_reserve(&snapshot->bodies, world->bodies.count)) {
        return false;
    }
    uint8_t *next_name = snapshot->names;
    for (uint32_t i = 0; i < world->bodies.count; i++) {
        cairn_quantised_body body = world->bodies.items[i];
        if (hides_layers && cairn_quantised_body_is_hidden(&body)) {
            continue;
        }
        if (body.name) {
            body.name = memcpy(next_name, body.name, body.name_size);
            next_name += body.name_size;
        }
        cairn_template_ref(body.template);
        snapshot->definition_bytes += body.name_size + body.template->size;
        snapshot->bodies.items[snapshot->bodies.count++] = body;
    }
    return true;
}

bool cairn_snapshot_list(const cairn_snapshot *snapshot, cairn_state_content *content)
{
    const uint32_t count = snapshot->bodies.count;
    uint32_t *order = cairn_id_order(snapshot->bodies.items, count, sizeof(cairn_quantised_body));
    const bool has_room = order && cairn_array_try_reserve(&content->listings, count);
    for (uint32_t i = 0; has_room && i < count; i++) {
        const cairn_quantised_body *body = &snapshot->bodies.items[order[i]];
        content->listings.items[content->listings.count++] =
            (cairn_listing){body, NULL, body->asleep ? CAIRN_ROW_ASLEEP : 0U};
    }
    free(order);
    return has_room;
}

void cairn_snapshot_free(cairn_snapshot *snapshot)
{
    for (uint32_t i = 0; i < snapshot->bodies.count; i++) {
        cairn_template_unref(snapshot->bodies.items[i].template);
    }
    cairn_array_free(&snapshot->bodies);
    free(snapshot->names);
}
