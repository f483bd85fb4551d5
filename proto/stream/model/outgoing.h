/* A state on its way to one of the encodings. */
#pragma once

#include "proto/stream/decoder.h"
#include "proto/stream/model/dirty_list.h"

enum {
    /* Bytes of content at which a part ends: small enough for a reply to slip in between two, and
     * large enough for their headers not to matter. */
    CAIRN_STATE_PART_SIZE = 64 * 1024,
    /* More than either encoding spends on a body, its name and template aside, and on the rest. */
    CAIRN_MOST_BYTES_A_BODY = 512,
    CAIRN_MOST_BYTES_A_STATE = 64 * 1024,
};

typedef struct cairn_outgoing_state {
    cairn_state_header header; /* of the whole; `seq` is its first part's */
    bool has_dropped;          /* whether to send `dropped_seconds` */
    cairn_state_content content;
} cairn_outgoing_state;

/* The seconds over which a client may show a move that lasts at least `ticks`. */
static inline float cairn_outgoing_seconds(const cairn_outgoing_state *state, uint64_t ticks)
{
    const cairn_state_header *header = &state->header;
    const double tick_rate = header->format.tick_rate;
    const uint64_t moving = header->tick - header->since;
    const double seconds =
        tick_rate > 0 ? (double)(ticks > moving ? ticks : moving) / tick_rate : 0;
    return (float)(header->rate > 0 ? fmax(seconds, 1 / header->rate) : seconds);
}

static inline cairn_state_header cairn_outgoing_part(const cairn_outgoing_state *state,
                                                     uint32_t index, bool is_last)
{
    cairn_state_header part = state->header;
    part.seq += index;
    part.full = part.full && index == 0;
    part.more = !is_last;
    part.has_hash = part.has_hash && is_last;
    return part;
}
