#include "server/serve/stall_log.h"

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

void cairn_stall_log_crowding(cairn_stall_log *stalls, const cairn_world_figures *figures,
                              double now)
{
    if (figures->crowded > stalls->crowded_logged &&
        now - stalls->crowding_logged_at >= OVERLOAD_LINE_INTERVAL) {
        stalls->crowded_logged = figures->crowded;
        stalls->crowding_logged_at = now;
        cairn_log_warn(stalls->log,
                       "past --max-crowding: bodies in a crowd wait for contacts, and may pass "
                       "through each other (%" PRIu64 " waits in all)",
                       figures->crowded);
    }
}
