/* The inside of a chunk of format 2: the changes to one slot's bodies, coded against that slot's
 * own motion model. Nothing outside this file depends on how. */
#pragma once

#include "proto/stream/chunked/records.h"
#include "proto/stream/packed/packed.h"

/* Appends a whole record. A delta moves `motion` on. A key rounds it and carries it, and the next
 * chunk then has its readers round theirs. A roster only drops the tracks of its bodies, and takes
 * NULL. Of the header, only the ticks, the rate and the format count. */
void cairn_chunk_write(cairn_buffer *out, cairn_packed_kind kind, const cairn_outgoing_state *state,
                       cairn_motion_model *motion);

/* As cairn_packed_write, for a whole world in the one slot 0. */
uint32_t cairn_chunked_write(cairn_buffer *out, const cairn_outgoing_state *state,
                             cairn_motion_model *motion);

typedef struct cairn_chunk {
    cairn_packed_kind kind;
    bool has_literals;
    cairn_bytes bytes; /* after the record's first varint */
} cairn_chunk;

/* `motion` may be NULL for a roster. */
bool cairn_chunk_read(cairn_chunk chunk, cairn_precision precision, cairn_motion_model *motion,
                      cairn_replica *replica, cairn_error *error);
