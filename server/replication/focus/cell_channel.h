/* One cell at one rate, for all who watch it so. Its level halves its tier's rate that many times.
 * Only moves are slowed: a body comes and goes in the same frame at every level, so one that is
 * handed from cell to cell is never in both or in neither. */
#pragma once

#include "server/replication/focus/chunk_stream.h"

/* The channels of one tier, and the frame that they are at. */
typedef struct cairn_cell_tier {
    cairn_body_index *index;
    cairn_chunk_scratch *scratch;
    bool is_chunked; /* otherwise each viewer's states are written apart, and nothing is encoded */
    double rate;     /* Hz */
    cairn_list_node channels;

    uint64_t interval;       /* counts the tier's intervals from tick 0 */
    uint64_t since;          /* nothing moved between the frame before and this tick */
    cairn_revision previous; /* the world's, at the frame before */
} cairn_cell_tier;

typedef struct cairn_cell_channel {
    cairn_chunk_stream stream; /* if its tier is chunked */
    cairn_id_array touched;    /* if not: the bodies that may have changed in this frame */
    bool has_moves;            /* in this frame */
    bool is_current;           /* its moves were taken in this frame */
    uint8_t level;
    uint8_t warm_up; /* updates whose size says little, since their models are still learning */
    float cost;      /* a running mean, for one update: bytes if chunked, and otherwise rows */

    cairn_cell *cell;
    cairn_cell_tier *tier;
    cairn_cell_changes changes;
    cairn_list_node in_tier;
    uint32_t viewers;
    uint64_t phase, update; /* spreads slow channels over the frames; counts its periods */
} cairn_cell_channel;

/* NULL if nobody watches the cell at that level. */
cairn_cell_channel *cairn_cell_channel_find(const cairn_cell_tier *tier, const cairn_cell *cell,
                                            uint8_t level);

/* Finds or makes it, and counts one more viewer. A new one starts with that `cost`. */
cairn_cell_channel *cairn_cell_channel_acquire(cairn_cell_tier *tier, cairn_cell *cell,
                                               uint8_t level, float cost);

/* May free its cell too. */
void cairn_cell_channel_release(cairn_cell_channel *channel);

/* Ticks between its updates, or 0 at level 0. */
uint32_t cairn_cell_channel_period(const cairn_cell_channel *channel);

/* Brings every channel to the world's tick. Set the tier's `since` and `previous` first. */
void cairn_cell_tier_advance(cairn_cell_tier *tier);
