/* Counts and logs stalls, overload, limits on work, and bodies that diverged or moved far in one
 * timer wakeup. */
#pragma once

#include "server/host/stats.h"
#include "server/host/ticker.h"

/* A counter, as it was when it was last logged. */
typedef struct cairn_logged_count {
    uint64_t count;
    double at;
} cairn_logged_count;

/* Zero it and set the first three. */
typedef struct cairn_stall_log {
    cairn_log *log;
    cairn_world_stats *stats;
    double far_move; /* metres */
    double overload; /* seconds dropped since overload was last logged */
    double overload_logged_at;
    uint64_t divergences_logged;
    cairn_logged_count crowded, throttled;
    cairn_log_limiter stall_lines, move_lines, divergence_lines;
} cairn_stall_log;

/* Call this after a wakeup's steps. */
void cairn_stall_log_record(cairn_stall_log *stalls, const cairn_ticker *ticker, cairn_wakeup wake,
                            cairn_world_move farthest);

/* Logs the divergences since the last call, if any. `now` is on the monotonic clock. */
void cairn_stall_log_divergences(cairn_stall_log *stalls, const cairn_world_figures *figures,
                                 double now);

/* The same for the engine's limits on work, in summaries. */
void cairn_stall_log_work_limits(cairn_stall_log *stalls, const cairn_world_figures *figures,
                                 double now);
