/* A fixed-timestep scheduler. Step n is due at origin + dropped + n * period, so a timer's rounding
 * never accumulates. It reads no clock: callers pass the time, in seconds. */
#pragma once

#include "common/error.h"

#include <stdint.h>

typedef struct cairn_ticker {
    double period;
    double max_dt;
    double origin;  /* when step 0 was due, had no time been dropped */
    double dropped; /* in total */
    uint64_t steps;
    double woke_at;
    uint32_t steps_this_wake;
} cairn_ticker;

/* A `*max_dt` of 0 gets the default: 0.1 s, or three ticks if longer. Under two ticks fails. */
bool cairn_ticker_resolve_max_dt(double tick_rate, double *max_dt, cairn_error *error);

cairn_ticker cairn_ticker_start(double tick_rate, double max_dt, double now);

/* One firing of the timer. Dropped time, of either kind, is never made up. */
typedef struct cairn_wakeup {
    double elapsed;  /* since the last one */
    double stalled;  /* the part of that beyond max_dt */
    double overload; /* dropped because earlier wakeups could not take all of their steps */
} cairn_wakeup;

cairn_wakeup cairn_ticker_wake(cairn_ticker *ticker, double now);

/* Whether to take another step in this wakeup; if so, counts it. A wakeup takes only the steps that
 * were due when it began, and starts no further step once it has lasted a tick. So an overloaded
 * world runs slow, and still answers commands between its steps. */
bool cairn_ticker_take_step(cairn_ticker *ticker, double now);

/* When the step that was counted last was due. */
double cairn_ticker_last_due(const cairn_ticker *ticker);

static inline double cairn_ticker_next_due(const cairn_ticker *ticker)
{
    return cairn_ticker_last_due(ticker) + ticker->period;
}

/* For steps that cost next to nothing, and so need no clamp. Counts those that are due, until the
 * count of steps reaches `limit`, and says how many. */
uint64_t cairn_ticker_catch_up(cairn_ticker *ticker, uint64_t limit, double now);
