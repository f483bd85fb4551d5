#include "server/host/stall_log.h"

#include <inttypes.h>
#include <stdio.h>

/* Seconds. An overload drops a little time at every wakeup, so its lines are summaries. */
static const double OVERLOAD_LINE_INTERVAL = 5;

static void log_stall(cairn_stall_log *stalls, const cairn_ticker *ticker, cairn_wakeup wake,
                      cairn_world_move farthest)
{
    char mover[48] = "";
    if (farthest.body != CAIRN_NO_ID) {
        snprintf(mover, sizeof mover, " (body %" PRIu64 ")", farthest.body);
    }
    stalls->stats->stalls++;
    cairn_log_limited(stalls->log, &stalls->stall_lines, ticker->woke_at, CAIRN_LOG_WARN,
                      "stall of %.3f s: dropped %.3f s; the farthest move was %.3f m%s",
                      wake.elapsed, wake.stalled, farthest.metres, mover);
}

static void log_overload(cairn_stall_log *stalls, const cairn_ticker *ticker, cairn_wakeup wake)
{
    stalls->overload += wake.overload;
    if (ticker->woke_at - stalls->overload_logged_at >= OVERLOAD_LINE_INTERVAL) {
        cairn_log_warn(stalls->log,
                       "overloaded: the steps do not keep up with %g Hz, so the world runs slow; "
                       "dropped %.3f s",
                       1 / ticker->period, stalls->overload);
        stalls->overload = 0;
        stalls->overload_logged_at = ticker->woke_at;
    }
}

void cairn_stall_log_record(cairn_stall_log *stalls, const cairn_ticker *ticker, cairn_wakeup wake,
                            cairn_world_move farthest)
{
    if (wake.stalled > 0) {
        log_stall(stalls, ticker, wake, farthest);
    } else if (wake.overload > 0) {
        log_overload(stalls, ticker, wake);
    }
    if (farthest.metres > stalls->far_move) {
        stalls->stats->far_moves++;
        cairn_log_limited(stalls->log, &stalls->move_lines, ticker->woke_at, CAIRN_LOG_WARN,
                          "body %" PRIu64 " moved far in one wake: dt %.4f s, distance %.3f m",
                          farthest.body, ticker->steps_this_wake * ticker->period, farthest.metres);
    }
}

void cairn_stall_log_divergences(cairn_stall_log *stalls, const cairn_world_figures *figures,
                                 double now)
{
    if (figures->divergences > stalls->divergences_logged) {
        stalls->divergences_logged = figures->divergences;
        cairn_log_limited(stalls->log, &stalls->divergence_lines, now, CAIRN_LOG_WARN,
                          "the solver diverged, so body %" PRIu64 " was stopped (%" PRIu64
                          " in all)",
                          figures->last_diverged_body, figures->divergences);
    }
}

static bool is_due(cairn_logged_count *logged, cairn_logged_count now)
{
    const bool due = now.count > logged->count && now.at - logged->at >= OVERLOAD_LINE_INTERVAL;
    *logged = due ? now : *logged;
    return due;
}

void cairn_stall_log_work_limits(cairn_stall_log *stalls, const cairn_world_figures *figures,
                                 double now)
{
    if (is_due(&stalls->crowded, (cairn_logged_count){figures->crowded, now})) {
        cairn_log_warn(stalls->log,
                       "past --max-crowding: bodies in a crowd wait for contacts, and may pass "
                       "through each other (%" PRIu64 " waits in all)",
                       figures->crowded);
    }
    if (is_due(&stalls->throttled, (cairn_logged_count){figures->throttled, now})) {
        cairn_log_warn(stalls->log,
                       "past --max-solver-work: tall stacks may lean, and impacts are cut short "
                       "(%" PRIu64 " steps in all)",
                       figures->throttled);
    }
}
