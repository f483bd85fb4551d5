/* The plain encoding: maps with string keys, which any msgpack library can read. */
#pragma once

#include "proto/stream/model/outgoing.h"
#include "proto/stream/model/replica.h"

enum {
    CAIRN_PLAIN_ROW_LENGTH = 9 /* id, position, rotation, flags */
};

/* Appends a frame for each part, and gives their number. */
uint32_t cairn_plain_write(cairn_buffer *out, const cairn_outgoing_state *state);

/* Leaves alone what the state does not carry. `seq` is not read here. */
bool cairn_plain_read_header(const msgpack_object *state, cairn_state_header *header,
                             cairn_error *error);

bool cairn_plain_read_bodies(const msgpack_object *state, cairn_replica *replica,
                             cairn_error *error);
