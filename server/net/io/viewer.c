/* Which states a client gets: its channel, its place in that channel's history, and what becomes
 * of it when it falls behind. */
#include "server/net/io/connection.h"

#include <inttypes.h>

/* Of the window. A client that lags by more is not keeping up well enough for a faster tier. */
static const double STABLE_LAG_SHARE = 0.75;

static cairn_channel *channel_of(const cairn_connection *connection)
{
    return &connection->worker->channels[connection->channel];
}

void cairn_viewer_join(cairn_connection *connection)
{
    connection->channel = cairn_channel_index(connection->pace.tier, connection->encoding);
    connection->next_state = CAIRN_NO_STATE;
    connection->awaited_keyframe = 0;
    cairn_list_move_to_back(&channel_of(connection)->members, &connection->membership);
    channel_of(connection)->member_count++;
    connection->worker->shared->viewers[connection->channel]++;
    cairn_connection_request_turn(connection);
}

void cairn_viewer_leave(cairn_connection *connection)
{
    cairn_list_remove(&connection->membership);
    channel_of(connection)->member_count--;
    connection->worker->shared->viewers[connection->channel]--;
}

static void change_tier(cairn_connection *connection, const char *reason)
{
    cairn_worker *worker = connection->worker;
    cairn_viewer_leave(connection);
    cairn_viewer_join(connection);
    cairn_log_limited(worker->shared->config.log, &worker->pace_lines, worker->now, CAIRN_LOG_INFO,
                      "client %" PRIu64 " %s, so its rate is now %g Hz", connection->client, reason,
                      worker->rates.ladder.rates[connection->pace.tier]);
}

/* True if it stays on its tier. */
static bool note_behind(cairn_connection *connection, uint32_t strikes)
{
    connection->was_blocked = false;
    if (!cairn_rate_control_note_behind(&connection->pace, strikes, connection->worker->now)) {
        return true;
    }
    connection->worker->shared->counters.demotions++;
    change_tier(connection, "keeps falling behind");
    return false;
}

void cairn_viewer_note_state(cairn_connection *connection, const cairn_shared_state *state)
{
    cairn_ack_window_note_sent(&connection->window, state->encoded.last_seq, state->encoded.full,
                               connection->worker->now);
    connection->last_time = state->time;
    connection->is_joining |= state->encoded.full;
    connection->worker->states_sent++;
}

/* All who ask before the next keyframe comes name the same one, so they share it. */
static void ask_for_keyframe(cairn_connection *connection)
{
    cairn_service_shared *shared = connection->worker->shared;
    _Atomic uint64_t *wanted = &shared->keyframes_wanted[connection->channel];
    const uint64_t number = channel_of(connection)->keyframe.number + 1;
    connection->awaited_keyframe = number;
    for (uint64_t seen = *wanted; seen < number;) {
        if (atomic_compare_exchange_weak(wanted, &seen, number)) {
            cairn_loop_thread_wake(shared->hub);
            break;
        }
    }
}

static void start_from_keyframe(cairn_connection *connection)
{
    const cairn_joiner joiner = {connection->window.sent, connection->last_time,
                                 connection->awaited_keyframe, connection->worker->shared->tick};
    const cairn_keyframe *keyframe =
        cairn_channel_keyframe_for(channel_of(connection), joiner, connection->worker->now);
    if (!keyframe) {
        connection->next_state = CAIRN_NO_STATE;
        ask_for_keyframe(connection);
        return;
    }
    connection->current = cairn_shared_state_retain(keyframe->state);
    connection->next_state = keyframe->next_state;
    connection->awaited_keyframe = 0;
    cairn_viewer_note_state(connection, keyframe->state);
}

/* False if the client must wait. */
static bool check_window(cairn_connection *connection, bool *was_closed)
{
    cairn_ack_window *window = &connection->window;
    if (connection->is_throttled) {
        /* Its acknowledgements are among the unread input. A full socket still stops it. */
        cairn_ack_window_note_ack(window, window->sent, connection->worker->now);
    }
    switch (cairn_ack_window_update(window, connection->worker->now)) {
    case CAIRN_ACK_WINDOW_OPEN:
        return true;
    case CAIRN_ACK_WINDOW_JUST_CLOSED:
        connection->worker->shared->counters.skips++;
        return false;
    case CAIRN_ACK_WINDOW_REOPENED:
        *was_closed = true;
        return note_behind(connection, 1 + (uint32_t)(window->reading_time / window->length));
    default:
        return false;
    }
}

static bool can_go_on(cairn_connection *connection, bool was_closed)
{
    const cairn_channel *channel = channel_of(connection);
    const double now = connection->worker->now;
    const cairn_state_history_entry *next =
        cairn_state_history_find(&channel->history, connection->next_state);
    if (!next) {
        return false;
    }
    if (was_closed || now - next->arrived_at > connection->window.length) {
        return cairn_channel_favours_replay(channel, next, connection->is_joining, now);
    }
    if (connection->next_state + 1 == channel->history.end) {
        connection->was_blocked = false;
        connection->is_joining &= connection->window.acked < connection->window.full_seq;
    }
    return true;
}

bool cairn_viewer_is_due(cairn_connection *connection)
{
    bool was_closed = false;
    if (connection->next_state == channel_of(connection)->history.end ||
        !check_window(connection, &was_closed)) {
        return false;
    }
    if (can_go_on(connection, was_closed)) {
        return true;
    }
    /* If its socket had room, it is the server that was slow. */
    if (connection->next_state != CAIRN_NO_STATE && connection->was_blocked) {
        connection->worker->shared->counters.skips++;
        if (!note_behind(connection, 1)) {
            return false;
        }
    }
    start_from_keyframe(connection);
    return false;
}

void cairn_viewer_note_ack(cairn_connection *connection, uint64_t seq)
{
    if (cairn_ack_window_note_ack(&connection->window, seq, connection->worker->now)) {
        connection->progress_at = connection->worker->now;
        if (connection->window.closed) {
            cairn_connection_request_turn(connection);
        }
    }
}

void cairn_viewer_review(cairn_connection *connection)
{
    const cairn_ack_window *window = &connection->window;
    const double now = connection->worker->now;
    const bool keeps_up = !window->closed && !connection->is_blocked &&
                          cairn_ack_window_lag(window, now) <= STABLE_LAG_SHARE * window->length;
    if (cairn_rate_control_try_promote(&connection->pace, keeps_up, now)) {
        connection->worker->shared->counters.promotions++;
        change_tier(connection, "keeps up again");
    } else if (window->closed && window->heard_since_closing) {
        cairn_connection_request_turn(connection);
    }
}
