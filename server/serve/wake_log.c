#include "server/serve/wake_log.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    OVERLOAD_LINE_INTERVAL = 5 /* seconds: an overload lasts, and drops a little at every wake */
};

static void note_stall(cairn_wake_log *wakes, const cairn_ticker *ticker, cairn_wake wake,
                       cairn_world_move farthest)
{
    char mover[48] = "";
    if (farthest.body != CAIRN_NO_ID) {
        snprintf(mover, sizeof mover, " (body %" PRIu64 ")", farthest.body);
    }
    wakes->vitals->stalls++;
    cairn_log_limited(wakes->log, &wakes->stall_lines, ticker->woke_at, CAIRN_LOG_WARN,
                      "stall of %.3f s: dropped %.3f s; the farthest move was %.3f m%s",
                      wake.elapsed, wake.stalled, farthest.metres, mover);
}

static void note_overload(cairn_wake_log *wakes, const cairn_ticker *ticker, cairn_wake wake)
{
    wakes->overload += wake.overload;
    if (ticker->woke_at - wakes->overload_logged_at >= OVERLOAD_LINE_INTERVAL) {
        cairn_log_warn(wakes->log,
                       "overloaded: the steps do not keep up with %g Hz, so the world runs slow; "
                       "dropped %.3f s",
                       1 / ticker->period, wakes->overload);
        wakes->overload = 0;
        wakes->overload_logged_at = ticker->woke_at;
    }
}

void cairn_wake_log_note(cairn_wake_log *wakes, const cairn_ticker *ticker, cairn_wake wake,
                         cairn_world_move farthest)
{
    if (wake.stalled > 0) {
        note_stall(wakes, ticker, wake, farthest);
    } else if (wake.overload > 0) {
        note_overload(wakes, ticker, wake);
    }
    if (farthest.metres > wakes->far_move) {
        wakes->vitals->far_moves++;
        cairn_log_limited(wakes->log, &wakes->move_lines, ticker->woke_at, CAIRN_LOG_WARN,
                          "body %" PRIu64 " moved far in one wake: dt %.4f s, distance %.3f m",
                          farthest.body, ticker->steps_this_wake * ticker->period, farthest.metres);
    }
}
