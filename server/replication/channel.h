/* One I/O thread's copy of a channel: its recent states, its newest keyframe and its viewers. */
#pragma once

#include "common/containers/list.h"
#include "server/replication/state_history.h"
#include "server/replication/stream.h"

/* Zero it, and initialise `members`. */
typedef struct cairn_channel {
    cairn_state_history history;
    cairn_stream_keyframe keyframe; /* its state is NULL once nobody could start from it */
    double keyframe_arrived_at;
    size_t full_size;    /* bytes that a full state would have now: an estimate */
    uint32_t body_count; /* that full_size is for */
    cairn_list_node members;
    uint32_t member_count;
    uint32_t unvisited; /* members at the front that have not been offered the newest state */
} cairn_channel;

/* Both take over one reference to the state. */
void cairn_channel_add_state(cairn_channel *channel, cairn_shared_state *state, double now);
void cairn_channel_add_keyframe(cairn_channel *channel, cairn_stream_keyframe keyframe, double now);

/* Releases what no viewer could use any more. */
void cairn_channel_trim(cairn_channel *channel, double ack_window, double now);

/* Releases every state. */
void cairn_channel_clear(cairn_channel *channel);

/* A client that needs a keyframe. */
typedef struct cairn_joiner {
    uint64_t last_seq; /* 0 if it has had no state */
    cairn_world_time last_time;
    uint64_t awaited;    /* the number of the keyframe that it asked for; 0 if it has not asked */
    uint64_t world_tick; /* the newest that the world has published */
} cairn_joiner;

/* NULL if the joiner needs a newer one. */
const cairn_stream_keyframe *cairn_channel_keyframe_for(const cairn_channel *channel,
                                                        cairn_joiner joiner, double now);

/* Whether a viewer that is behind is better served by the states it missed than by a keyframe. */
bool cairn_channel_favours_replay(const cairn_channel *channel,
                                  const cairn_state_history_entry *next);
