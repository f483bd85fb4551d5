#include "server/replication/channel.h"

enum {
    /* Bytes. A smaller full state fits about one initial TCP window, so a replay is no quicker. */
    SMALL_FULL_STATE = 16 * 1024,
    LEAST_HISTORY_BYTES = 1024 * 1024, /* a window's worth, for a few hundred plain bodies */
    LONGEST_REPLAY = 60,               /* seconds */
};

/* Seconds: longer than a worker takes to visit all of its clients. */
static const double VISIT_TIME = 0.5;

static void drop_keyframe(cairn_channel *channel)
{
    cairn_shared_state_release(channel->keyframe.state);
    channel->keyframe.state = NULL;
}

/* Keeps the estimate current as bodies come and go, since keyframes may be hours apart. */
static void estimate_full_size(cairn_channel *channel, const cairn_shared_state *state)
{
    if (state->encoded.full) {
        channel->full_size = state->frames.size;
    } else if (state->body_count < channel->body_count) {
        channel->full_size = channel->full_size * state->body_count / channel->body_count;
    } else if (state->encoded.rows > 0) { /* each new body has one of the rows */
        channel->full_size +=
            state->frames.size * (state->body_count - channel->body_count) / state->encoded.rows;
    }
    channel->body_count = state->body_count;
}

void cairn_channel_add_state(cairn_channel *channel, cairn_shared_state *state, double now)
{
    estimate_full_size(channel, state);
    if (state->encoded.full) {
        drop_keyframe(channel); /* it shows the previous epoch */
    }
    cairn_state_history_push(&channel->history, state, now);
    channel->unvisited = channel->member_count;
}

void cairn_channel_add_keyframe(cairn_channel *channel, cairn_stream_keyframe keyframe, double now)
{
    drop_keyframe(channel);
    channel->keyframe = keyframe;
    channel->keyframe_arrived_at = now;
    channel->full_size = keyframe.state->frames.size;
    channel->body_count = keyframe.state->body_count;
    channel->unvisited = channel->member_count;
}

static bool is_keyframe_newest(const cairn_channel *channel)
{
    return channel->keyframe.next_state == channel->history.end;
}

static bool is_keyframe_young(const cairn_channel *channel, double grace, double now)
{
    return now - channel->keyframe_arrived_at <= channel->keyframe.max_age + grace;
}

void cairn_channel_trim(cairn_channel *channel, double ack_window, double now)
{
    const uint64_t twice_full = 2 * channel->full_size;
    const cairn_history_retention retention = {
        .min_age = VISIT_TIME,
        .max_age = channel->full_size >= SMALL_FULL_STATE ? LONGEST_REPLAY : ack_window,
        .max_bytes = twice_full > LEAST_HISTORY_BYTES ? twice_full : LEAST_HISTORY_BYTES,
    };
    cairn_state_history_trim(&channel->history, retention, now);
    if (!is_keyframe_newest(channel) && !is_keyframe_young(channel, VISIT_TIME, now)) {
        drop_keyframe(channel);
    }
}

void cairn_channel_clear(cairn_channel *channel)
{
    drop_keyframe(channel);
    cairn_state_history_clear(&channel->history);
}

const cairn_stream_keyframe *cairn_channel_keyframe_for(const cairn_channel *channel,
                                                        cairn_joiner joiner, double now)
{
    const cairn_stream_keyframe *keyframe = &channel->keyframe;
    if (!keyframe->state || !cairn_state_history_reaches(&channel->history, keyframe->next_state)) {
        return NULL;
    }
    const bool leads_forward =
        joiner.last_seq == 0 || (keyframe->state->encoded.first_seq > joiner.last_seq &&
                                 cairn_world_time_follows(keyframe->state->time, joiner.last_time));
    const bool was_awaited = joiner.awaited > 0 && keyframe->number >= joiner.awaited;
    /* A joiner sets its clock by the tick, so even a resting world needs a current keyframe. */
    const bool is_current =
        is_keyframe_newest(channel) && keyframe->state->time.tick == joiner.world_tick;
    const bool is_recent = was_awaited || is_current || is_keyframe_young(channel, 0, now);
    return leads_forward && is_recent ? keyframe : NULL;
}

bool cairn_channel_favours_replay(const cairn_channel *channel,
                                  const cairn_state_history_entry *next)
{
    return channel->full_size >= SMALL_FULL_STATE &&
           cairn_state_history_backlog(&channel->history, next) < channel->full_size;
}
