#include "server/physics/islands/awake_set.h"

#include "server/physics/state.h"

void cairn_pair_activate(cairn_pairs *pairs, uint32_t index)
{
    cairn_pair *pair = &pairs->all.items[index];
    if (!(pair->flags & CAIRN_PAIR_ACTIVE)) {
        pair->flags |= CAIRN_PAIR_ACTIVE;
        const uint64_t key = cairn_pair_key(pair->bodies[0], pair->bodies[1]);
        cairn_array_push(&pairs->active, (cairn_sorted_entry){.key = key, .index = index});
    }
}

void cairn_pair_deactivate(cairn_physics *physics, uint32_t index)
{
    cairn_pair *pair = &physics->pairs.all.items[index];
    pair->flags &= ~(uint32_t)CAIRN_PAIR_ACTIVE;
    if (pair->flags & CAIRN_PAIR_DEAD) {
        cairn_array_push(&physics->pairs.free_list, index);
    }
}

void cairn_pairs_activate_all_of(cairn_physics *physics, uint32_t body)
{
    for (uint32_t index = physics->bodies.items[body].first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, body)) {
        cairn_pair_activate(&physics->pairs, index);
    }
}

void cairn_awake_set_add(cairn_physics *physics, uint32_t body)
{
    cairn_body_slot *entry = &physics->slots.items[body];
    physics->nodes.items[body].flags |= CAIRN_BODY_IS_AWAKE;
    if (!entry->in_awake_set) {
        entry->in_awake_set = true;
        cairn_array_push(&physics->awake, (cairn_sorted_entry){.key = body});
    }
    cairn_pairs_activate_all_of(physics, body);
}

void cairn_awake_set_compact(cairn_physics *physics)
{
    bool any_dropped = false;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (!(physics->nodes.items[slot].flags & CAIRN_BODY_IS_AWAKE)) {
            physics->slots.items[slot].in_awake_set = false;
            physics->awake.items[i].key = CAIRN_DROPPED_KEY;
            any_dropped = true;
        }
    }
    if (any_dropped) {
        cairn_sorted_list_compact(&physics->awake);
    }
}
