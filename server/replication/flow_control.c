#include "server/replication/flow_control.h"

#include <inttypes.h>

/* A viewer whose lag is over this share of the window is not promoted. */
static const double STABLE_LAG_SHARE = 0.75;

static uint32_t channel_index(const cairn_flow *flow)
{
    return (uint32_t)(flow->channel - flow->fanout->channels);
}

static cairn_view_format format_of(const cairn_flow *flow)
{
    const cairn_view_format packed = flow->reads_chunks ? CAIRN_VIEW_CHUNKED : CAIRN_VIEW_PACKED_1;
    return flow->encoding == CAIRN_ENCODING_PLAIN ? CAIRN_VIEW_PLAIN : packed;
}

void cairn_flow_join(cairn_flow *flow)
{
    const uint32_t shared =
        cairn_channel_index(flow->rate.tier, format_of(flow), flow->hides_layers);
    flow->channel = &flow->fanout->channels[flow->view ? CAIRN_VIEW_CHANNEL : shared];
    flow->next_state = flow->view ? 0 : CAIRN_NO_STATE;
    flow->awaited_keyframe = 0;
    cairn_list_move_to_back(&flow->channel->members, &flow->membership);
    flow->channel->member_count++;
    flow->fanout->stream->viewers[channel_index(flow)]++;
}

void cairn_flow_leave(cairn_flow *flow)
{
    cairn_list_remove(&flow->membership);
    flow->channel->member_count--;
    flow->fanout->stream->viewers[channel_index(flow)]--;
    if (flow->view) {
        cairn_state_history_clear(&flow->view->history);
        cairn_view_link_release(flow->view->link);
        free(flow->view);
        flow->view = NULL;
    }
}

void cairn_flow_begin_view(cairn_flow *flow, cairn_view_request request, const cairn_focus *focus)
{
    cairn_world_stream *stream = flow->fanout->stream;
    request.client = flow->client;
    request.format = format_of(flow);
    request.tier = flow->rate.requested;
    request.has_state = flow->window.sent > 0;
    request.last_time = flow->last_time;
    cairn_view_link *link = cairn_view_link_create(&request, focus);
    cairn_flow_leave(flow);
    flow->view = cairn_duplicate(&(cairn_flow_view){link}, sizeof *flow->view);
    cairn_flow_join(flow);
    link->next = stream->new_views;
    while (!atomic_compare_exchange_weak(&stream->new_views, &link->next, link)) {
    }
    stream->wake_replicator(stream->context);
}

static void change_tier(cairn_flow *flow, const char *reason, double now)
{
    cairn_flow_leave(flow);
    cairn_flow_join(flow);
    cairn_log_limited(flow->fanout->stream->log, &flow->fanout->rate_lines, now, CAIRN_LOG_INFO,
                      "client %" PRIu64 " %s, so its rate is now %g Hz", flow->client, reason,
                      flow->fanout->rates.ladder.rates[flow->rate.tier]);
}

static void add_strikes(cairn_flow *flow, uint32_t strikes, double now)
{
    flow->was_blocked = false;
    if (cairn_rate_control_note_behind(&flow->rate, strikes, now)) {
        flow->fanout->stream->demotions++;
        change_tier(flow, "keeps falling behind", now);
    }
}

void cairn_flow_note_sent(cairn_flow *flow, const cairn_shared_state *state, double now)
{
    cairn_ack_window_note_sent(&flow->window, state->encoded.last_seq, state->encoded.full, now);
    flow->last_time = state->time;
}

/* All who ask before the next keyframe arrives name the same number, so they share it. */
static void request_keyframe(cairn_flow *flow)
{
    cairn_world_stream *stream = flow->fanout->stream;
    _Atomic uint64_t *wanted = &stream->keyframes_wanted[channel_index(flow)];
    flow->awaited_keyframe = flow->channel->keyframe.number + 1;
    for (uint64_t seen = *wanted; seen < flow->awaited_keyframe;) {
        if (atomic_compare_exchange_weak(wanted, &seen, flow->awaited_keyframe)) {
            stream->wake_replicator(stream->context);
            break;
        }
    }
}

/* NULL if the viewer must wait for one. */
static cairn_shared_state *start_from_keyframe(cairn_flow *flow, double now)
{
    const cairn_joiner joiner = {flow->window.sent, flow->last_time, flow->awaited_keyframe,
                                 flow->fanout->stream->tick};
    const cairn_stream_keyframe *keyframe = cairn_channel_keyframe_for(flow->channel, joiner, now);
    if (!keyframe) {
        flow->next_state = CAIRN_NO_STATE;
        request_keyframe(flow);
        return NULL;
    }
    flow->next_state = keyframe->next_state;
    flow->awaited_keyframe = 0;
    return keyframe->state;
}

/* NULL if the viewer needs a keyframe instead. */
static const cairn_state_history_entry *next_in_history(cairn_flow *flow, bool was_skipped,
                                                        double now)
{
    const cairn_channel *channel = flow->channel;
    const cairn_state_history_entry *next =
        cairn_state_history_find(&channel->history, flow->next_state);
    if (next && (was_skipped || now - next->arrived_at > flow->window.length)) {
        return cairn_channel_favours_replay(channel, next) ? next : NULL;
    }
    if (next && flow->next_state + 1 == channel->history.end) {
        flow->was_blocked = false;
    }
    return next;
}

/* Its backlog was about a window's worth of the stream. */
static double share_read(const cairn_flow *flow, double now)
{
    const cairn_ack_window *window = &flow->window;
    const uint64_t acked_then = flow->view->acked_then;
    const double part =
        (double)(window->acked - acked_then + 1) / (double)(window->sent - acked_then + 1);
    return part * window->length / fmax(now - flow->view->closed_at, window->length);
}

/* The replicator skips the viewer while it is held, or leaves its states waiting, and then sends
 * what has changed. So here no state is ever left out. */
static const cairn_state_history_entry *next_in_view(cairn_flow *flow, double now)
{
    cairn_view_link *link = flow->view->link;
    cairn_state_history *history = &flow->view->history;
    if (flow->next_state < history->end) {
        return cairn_state_history_find(history, flow->next_state);
    }
    cairn_state_history_clear(history);
    if (!link->has_states && !flow->window.closed) {
        return NULL;
    }
    const cairn_ack_window_status status = cairn_ack_window_update(&flow->window, now);
    if (status == CAIRN_ACK_WINDOW_JUST_CLOSED) {
        flow->fanout->stream->skips++;
        flow->view->closed_at = now;
        flow->view->acked_then = flow->window.acked;
    }
    link->is_held = flow->window.closed;
    if (flow->window.closed) {
        return NULL;
    }
    /* As in TCP, one backlog is one cut, however often it closes the window. */
    if (status == CAIRN_ACK_WINDOW_REOPENED && flow->view->acked_then >= flow->view->last_blamed) {
        flow->view->last_blamed = flow->window.sent;
        link->behind = share_read(flow, now);
    }
    cairn_view_link_take_states(link, history, now);
    flow->rate.tier = link->tier;
    return cairn_state_history_find(history, flow->next_state);
}

cairn_flow_step cairn_flow_next(cairn_flow *flow, double now)
{
    if (flow->view) {
        return (cairn_flow_step){.states = next_in_view(flow, now)};
    }
    if (flow->next_state == flow->channel->history.end) {
        return (cairn_flow_step){0};
    }
    const cairn_ack_window_status status = cairn_ack_window_update(&flow->window, now);
    if (status == CAIRN_ACK_WINDOW_JUST_CLOSED) {
        flow->fanout->stream->skips++;
    }
    if (flow->window.closed) { /* a slow client is skipped until it has read its backlog */
        return (cairn_flow_step){0};
    }
    const bool was_skipped = status == CAIRN_ACK_WINDOW_REOPENED;
    if (was_skipped) {
        add_strikes(flow, 1 + (uint32_t)(flow->window.reading_time / flow->window.length), now);
    }
    const cairn_state_history_entry *next = next_in_history(flow, was_skipped, now);
    if (next) {
        if (was_skipped) {
            flow->fanout->stream->replays++;
        }
        return (cairn_flow_step){.states = next};
    }
    /* A gap counts against the client only if its socket was full. Otherwise the server was slow.
     */
    if (flow->next_state != CAIRN_NO_STATE && flow->was_blocked) {
        flow->fanout->stream->skips++;
        add_strikes(flow, 1, now);
    }
    return (cairn_flow_step){.keyframe = start_from_keyframe(flow, now)};
}

bool cairn_flow_poll(cairn_flow *flow, bool is_blocked, double now)
{
    const cairn_ack_window *window = &flow->window;
    const bool keeps_up = !window->closed && !is_blocked &&
                          cairn_ack_window_lag(window, now) <= STABLE_LAG_SHARE * window->length;
    if (flow->view) {
        flow->view->link->is_blocked = is_blocked;
    } else if (cairn_rate_control_try_promote(&flow->rate, keeps_up, now)) {
        flow->fanout->stream->promotions++;
        change_tier(flow, "keeps up again", now);
        return true;
    }
    return window->closed && window->acked_since_closing;
}
