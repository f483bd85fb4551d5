/* The acknowledgement window of one client. Socket buffers hide seconds of backlog, so only acks
 * show its lag. The window closes when a state has gone unacknowledged for `length` seconds, and
 * reopens when the client has read its backlog. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CAIRN_ACK_WINDOW_MARKS = 8 /* send times that are sampled, so it closes at most 1/8 late */
};

/* Seconds. A client that acks only on arrival may never ack the last state. So a closed window also
 * reopens this long after an ack: just over the protocol's longest interval between acks. */
#define CAIRN_ACK_WINDOW_ACK_SILENCE 0.6

typedef struct cairn_ack_window_mark {
    uint64_t seq;
    double sent_at;
} cairn_ack_window_mark;

/* Zero it and set `length`. Times are in seconds. */
typedef struct cairn_ack_window {
    double length;
    uint64_t sent;       /* the newest seq */
    uint64_t acked;      /* never above `sent` */
    uint64_t full_seq;   /* the last part of the newest full state */
    double offered_at;   /* when there last was a state to send */
    double acked_at;     /* when `acked` last rose */
    double reading_time; /* since it closed: spent between acknowledgements of ordinary states */
    bool closed;
    bool acked_since_closing;
    uint8_t first_mark, mark_count;
    cairn_ack_window_mark
        marks[CAIRN_ACK_WINDOW_MARKS]; /* a ring: a sample of what is unacknowledged */
} cairn_ack_window;

void cairn_ack_window_note_sent(cairn_ack_window *window, uint64_t last_seq, bool full, double now);

/* True if `acked` rose. A seq that was never sent counts as the newest that was. */
bool cairn_ack_window_note_ack(cairn_ack_window *window, uint64_t seq, double now);

/* The age of the oldest unacknowledged state. */
double cairn_ack_window_lag(const cairn_ack_window *window, double now);

typedef enum cairn_ack_window_status {
    CAIRN_ACK_WINDOW_OPEN,
    CAIRN_ACK_WINDOW_JUST_CLOSED,
    CAIRN_ACK_WINDOW_CLOSED,
    CAIRN_ACK_WINDOW_REOPENED,
} cairn_ack_window_status;

/* Ask before sending a state. Each change is reported once. */
cairn_ack_window_status cairn_ack_window_update(cairn_ack_window *window, double now);
