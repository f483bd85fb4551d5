/* The named copies of a simulation that `save` keeps in memory. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "proto/value/value.h"

typedef struct cairn_saved_slot {
    cairn_buffer name;
    cairn_buffer payload;
    bool is_scripted;     /* the script saved it, so checkpoints hold it */
    uint64_t recorded_at; /* the mark after which the journal has a copy, or 0 */
} cairn_saved_slot;

/* A zeroed one is empty. A pointer to a slot is good until the next is put or removed. */
typedef struct cairn_saved_slots {
    CAIRN_ARRAY(cairn_saved_slot) list;
    uint64_t bytes; /* of all payloads */
} cairn_saved_slots;

static inline cairn_text cairn_saved_slot_name(const cairn_saved_slot *slot)
{
    return (cairn_text){(const char *)slot->name.data, slot->name.size};
}

/* NULL if there is none. */
cairn_saved_slot *cairn_saved_slots_find(const cairn_saved_slots *slots, cairn_text name);

/* Copies the payload, and replaces any slot of that name. */
cairn_saved_slot *cairn_saved_slots_put(cairn_saved_slots *slots, cairn_text name,
                                        cairn_bytes payload);

void cairn_saved_slots_remove(cairn_saved_slots *slots, cairn_saved_slot *slot);
void cairn_saved_slots_free(cairn_saved_slots *slots);
