/* Which states one viewer gets. This is where a slow client is skipped, caught up, and moved
 * between tiers. It belongs to its fan-out's thread. */
#pragma once

#include "server/replication/ack_window.h"
#include "server/replication/fanout.h"

#define CAIRN_NO_STATE UINT64_MAX

/* For a viewer that gets states of its own. */
typedef struct cairn_flow_view {
    cairn_view_link *link;
    cairn_state_history history; /* those that it has taken, and not yet sent */
    double closed_at; /* when its window last closed, and what it had acknowledged by then */
    uint64_t acked_then;
    uint64_t last_blamed; /* the newest seq when it was last reported as behind */
} cairn_flow_view;

typedef struct cairn_flow {
    cairn_list_node membership; /* in its channel's `members` */
    cairn_channel *channel;
    uint64_t next_state; /* in the channel's history; CAIRN_NO_STATE if it needs a keyframe */
    bool was_blocked;    /* the sender sets this when the socket is full */
    cairn_world_time last_time;
    cairn_ack_window window;
    cairn_flow_view *view; /* owned; NULL on a shared channel */
    cairn_fanout *fanout;
    cairn_id client;
    cairn_encoding encoding;
    bool reads_chunks; /* of packed format 2 */
    bool hides_layers; /* all but the default one */
    cairn_rate_control rate;
    uint64_t awaited_keyframe;
} cairn_flow;

/* Set `fanout`, `client`, `encoding`, `reads_chunks`, `hides_layers`, `rate` and `window.length`
 * first. */
void cairn_flow_join(cairn_flow *flow);
void cairn_flow_leave(cairn_flow *flow);

/* Moves a joined viewer from its shared channel to states of its own, of which the first is full.
 * Of the request, only `budget` and `sight` are used. */
void cairn_flow_begin_view(cairn_flow *flow, cairn_view_request request, const cairn_focus *focus);

/* What `next_state` counts in. */
static inline const cairn_state_history *cairn_flow_history(const cairn_flow *flow)
{
    return flow->view ? &flow->view->history : &flow->channel->history;
}

/* What to send: a keyframe, or the history from `next_state` on, or nothing if both are NULL. */
typedef struct cairn_flow_step {
    cairn_shared_state *keyframe; /* the caller must send all of it */
    const cairn_state_history_entry *states;
} cairn_flow_step;

cairn_flow_step cairn_flow_next(cairn_flow *flow, double now);

/* Call this for each state of which the first byte is written, or is sure to be. */
void cairn_flow_note_sent(cairn_flow *flow, const cairn_shared_state *state, double now);

/* Call this a few times a second. True if cairn_flow_next may now have something new. */
bool cairn_flow_poll(cairn_flow *flow, bool is_blocked, double now);
