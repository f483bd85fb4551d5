/* Packed format 2. A state's content is a run of records, most of them chunks that many clients
 * share (docs/protocol.md). A record begins with a varint. If that is even, it is twice the size
 * of a delta chunk with no literals. If it is odd, it holds a type and a number:
 *
 *     number << 4 | type << 1 | 1
 */
#pragma once

#include "proto/stream/packed/envelope.h"

typedef enum cairn_record_type {
    CAIRN_RECORD_SKIP,  /* passes over `number` slots */
    CAIRN_RECORD_RESET, /* empties the slot, whose period becomes `number` ticks */
    CAIRN_RECORD_DELTA, /* this and the next two: a chunk of `number` bytes. The next slot follows.
                         */
    CAIRN_RECORD_KEY,
    CAIRN_RECORD_ROSTER,
    CAIRN_RECORD_GONE,  /* `number` ids that are gone for good; with 0, all that are removed */
    CAIRN_RECORD_SHAPE, /* the shape that templates call `number` */
    CAIRN_RECORD_ROUND, /* rounds the slot's odds. Numbers other than 0 are reserved. */
} cairn_record_type;

enum {
    CAIRN_RECORD_NUMBER_SHIFT = 4,
    CAIRN_RECORD_TYPE_MASK = 7,
};

static inline void cairn_record_write(cairn_buffer *out, cairn_record_type type, uint64_t number)
{
    cairn_varint_write(out, number << CAIRN_RECORD_NUMBER_SHIFT | (uint64_t)type << 1 | 1);
}
