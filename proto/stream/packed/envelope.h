/* The frames of a packed state. Each holds a header, a chunk of the state's bytes, and a check. */
#pragma once

#include "proto/stream/model/outgoing.h"

/* The message's key for all three. */
#define CAIRN_PACKED_KEY "data"

enum {
    CAIRN_PACKED_FORMAT = 1,
    CAIRN_CHUNKED_FORMAT = 2, /* it has no check, whose cost would be paid for each client */
    CAIRN_PACKED_CHECK_SIZE = 2,
};

/* Appends a frame for each part, and gives their number. */
uint32_t cairn_envelope_write(cairn_buffer *out, const cairn_outgoing_state *state,
                              cairn_bytes bytes);

/* Leaves alone what the part does not carry. `chunk` points into `data`. */
bool cairn_envelope_read(cairn_bytes data, cairn_state_header *header, cairn_bytes *chunk,
                         cairn_error *error);

/* The same without the check, so its cost does not grow with the chunk. */
bool cairn_envelope_peek(cairn_bytes data, cairn_state_header *header, cairn_bytes *chunk,
                         cairn_error *error);

/* Rewrites the check that ends `data`. With it, tests get damage past the envelope. */
void cairn_envelope_seal(uint8_t *data, size_t size);

/* Seven bits a byte, lowest first. The top bit says that more follow. */
void cairn_varint_write(cairn_buffer *out, uint64_t value);
bool cairn_varint_take(cairn_bytes *rest, uint64_t *value);
