/* A decoder's memory of format 2: a motion model for each slot whose bodies have moved. */
#pragma once

#include "proto/stream/packed/packed.h"

typedef struct cairn_slot {
    cairn_motion_model *motion; /* NULL until a chunk needs one */
    uint64_t reset_in;          /* the replica's state that last emptied it */
    uint32_t period;
} cairn_slot;

/* A zeroed one is empty. */
typedef struct cairn_slots {
    CAIRN_ARRAY(cairn_slot) list;
    size_t motion_size; /* of the models and their templates, but not their tracks */
} cairn_slots;

/* Reads the records of one state, which the replica has begun. */
bool cairn_slots_read(cairn_slots *slots, cairn_bytes content, cairn_precision precision,
                      cairn_replica *replica, cairn_error *error);

/* Fills a zeroed one. False if memory ran out. Free it either way. */
bool cairn_slots_copy(cairn_slots *to, const cairn_slots *from);

/* About how many bytes it holds. */
size_t cairn_slots_size(const cairn_slots *slots);

void cairn_slots_free(cairn_slots *slots);
