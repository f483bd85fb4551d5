/* Counts and logs what was unusual about a wake. An ordinary one leaves no trace. */
#pragma once

#include "server/serve/ticker.h"
#include "server/serve/vitals.h"

/* Zero it and set the first three. */
typedef struct cairn_wake_log {
    cairn_log *log;
    cairn_vitals *vitals;
    double far_move; /* metres */
    double overload; /* seconds dropped for it since its last line */
    double overload_logged_at;
    cairn_log_limiter stall_lines, move_lines;
} cairn_wake_log;

/* Call this after the wake's steps. */
void cairn_wake_log_note(cairn_wake_log *wakes, const cairn_ticker *ticker, cairn_wake wake,
                         cairn_world_move farthest);
