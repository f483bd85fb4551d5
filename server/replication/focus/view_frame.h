/* What goes into one viewer's next state, whatever its encoding. */
#pragma once

#include "proto/stream/model/outgoing.h"
#include "server/replication/focus/allowance.h"
#include "server/replication/focus/interest.h"

typedef struct cairn_view_frame {
    cairn_interest *interest;
    uint64_t owner;   /* the cairn_profile_key of its player; 0 for none */
    bool is_catch_up; /* it is the first, or follows frames that were skipped */
    double now;

    /* What its writer found. */
    bool has_content;
    uint32_t hash;
    uint32_t longest_period; /* of the slowed cells whose bodies moved, in ticks */
    cairn_frame_cost cost;
} cairn_view_frame;

/* Whether the viewer holds the body wherever it is. */
static inline bool cairn_view_frame_owns(const cairn_view_frame *frame,
                                         const cairn_indexed_body *body)
{
    return frame->owner != 0 && body->profile->owner == frame->owner &&
           cairn_layers_show(frame->interest->layers, body->cell->layers);
}

/* A body on a layer that the viewer cannot see must look as if it did not exist. */
static inline bool cairn_interest_could_see(const cairn_interest *interest, cairn_id id)
{
    const cairn_indexed_body *body = cairn_body_index_find(interest->tier->index, id);
    return body && cairn_layers_show(interest->layers, body->cell->layers);
}

static inline void cairn_view_frame_note_moves(cairn_view_frame *frame,
                                               const cairn_cell_channel *channel)
{
    const uint32_t period =
        channel->level > 0 && channel->has_moves ? cairn_cell_channel_period(channel) : 0;
    frame->longest_period = period > frame->longest_period ? period : frame->longest_period;
}
