/* Gathers one client's state of format 2 from records that are encoded already. */
#pragma once

#include "proto/stream/chunked/records.h"

/* Zero it, with an empty `content`. Slots must be visited in rising order. */
typedef struct cairn_gather {
    cairn_buffer *content;
    uint32_t slot; /* where the reader stands */
} cairn_gather;

/* `period` is in ticks, and 0 if the slot's bodies come in every state. */
void cairn_gather_reset(cairn_gather *gather, uint32_t slot, uint32_t period);

/* `record` is from cairn_chunk_write. */
void cairn_gather_chunk(cairn_gather *gather, uint32_t slot, cairn_bytes record);

/* Bodies that vanish in this state, and are not just out of sight. In rising order. */
void cairn_gather_gone(cairn_gather *gather, const cairn_id_array *ids);

/* It must come before the first chunk that names it. No bytes make the client forget it. */
void cairn_gather_shape(cairn_gather *gather, uint32_t number, cairn_bytes shape);
