#include "server/replication/ack_window.h"

/* The share of the window that one pause between states can count for. */
static const double LONGEST_PAUSE_SHARE = 1.0 / 3;

static uint32_t mark_index(const cairn_ack_window *window, uint32_t age_rank)
{
    return (window->first_mark + age_rank) % CAIRN_ACK_WINDOW_MARKS;
}

static bool wants_mark(const cairn_ack_window *window, double now)
{
    if (window->mark_count == 0) {
        return true;
    }
    const double newest = window->marks[mark_index(window, window->mark_count - 1U)].sent_at;
    return window->mark_count < CAIRN_ACK_WINDOW_MARKS &&
           now - newest >= window->length / CAIRN_ACK_WINDOW_MARKS;
}

void cairn_ack_window_note_sent(cairn_ack_window *window, uint64_t last_seq, bool full, double now)
{
    window->sent = last_seq;
    window->offered_at = now;
    if (full) {
        window->full_seq = last_seq;
    }
    if (wants_mark(window, now)) {
        window->marks[mark_index(window, window->mark_count)] =
            (cairn_ack_window_mark){last_seq, now};
        window->mark_count++;
    }
}

bool cairn_ack_window_note_ack(cairn_ack_window *window, uint64_t seq, double now)
{
    seq = seq < window->sent ? seq : window->sent;
    if (seq <= window->acked) {
        return false;
    }
    if (window->closed) {
        /* Time spent on a full state says nothing about the rate that the client can take. */
        if (window->acked_since_closing && window->acked >= window->full_seq) {
            window->reading_time += now - window->acked_at;
        }
        window->acked_since_closing = true;
    }
    window->acked = seq;
    window->acked_at = now;
    while (window->mark_count > 0 && window->marks[window->first_mark].seq <= seq) {
        window->first_mark = (uint8_t)mark_index(window, 1);
        window->mark_count--;
    }
    return true;
}

double cairn_ack_window_lag(const cairn_ack_window *window, double now)
{
    return window->mark_count > 0 ? now - window->marks[window->first_mark].sent_at : 0;
}

static bool has_read_backlog(const cairn_ack_window *window, double now)
{
    return window->acked == window->sent ||
           (window->acked_since_closing && now - window->acked_at >= CAIRN_ACK_WINDOW_ACK_SILENCE);
}

/* A client may ack only on arrival. A long pause in states, as when a relay's server stalls,
 * would then close its window with no state in flight to prompt an ack. */
static void discount_pause(cairn_ack_window *window, double now)
{
    const double excess = now - window->offered_at - LONGEST_PAUSE_SHARE * window->length;
    for (uint32_t i = 0; excess > 0 && i < window->mark_count; i++) {
        window->marks[mark_index(window, i)].sent_at += excess;
    }
    window->offered_at = now;
}

cairn_ack_window_status cairn_ack_window_update(cairn_ack_window *window, double now)
{
    discount_pause(window, now);
    if (window->closed) {
        if (!has_read_backlog(window, now)) {
            return CAIRN_ACK_WINDOW_CLOSED;
        }
        window->closed = false;
        window->mark_count = 0;
        return CAIRN_ACK_WINDOW_REOPENED;
    }
    if (cairn_ack_window_lag(window, now) <= window->length) {
        return CAIRN_ACK_WINDOW_OPEN;
    }
    window->closed = true;
    /* An ack may have arrived after the deadline, but before this call noticed it. */
    window->acked_since_closing =
        window->acked_at - window->marks[window->first_mark].sent_at > window->length;
    window->reading_time = 0;
    return CAIRN_ACK_WINDOW_JUST_CLOSED;
}
