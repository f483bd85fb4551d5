/* When the world steps. Deadlines are absolute, so a timer's rounding never adds up. It reads no
 * clock: every time is given to it, in seconds. */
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
bool cairn_ticker_settle_max_dt(double tick_rate, double *max_dt, cairn_error *error);

cairn_ticker cairn_ticker_start(double tick_rate, double max_dt, double now);

/* What a wake found. Both kinds of dropped time are never repaid. */
typedef struct cairn_wake {
    double elapsed;  /* since the last one */
    double stalled;  /* the part of that beyond max_dt */
    double overload; /* dropped because earlier wakes could not take all of their steps */
} cairn_wake;

cairn_wake cairn_ticker_wake(cairn_ticker *ticker, double now);

/* Whether to take one more step in this wake, and if so counts it. A wake takes only the steps that
 * were due when it began, and starts none after its first once it has lasted a tick. So a world
 * that is too heavy runs slow, and still answers between its steps. */
bool cairn_ticker_take_step(cairn_ticker *ticker, double now);

/* When the step that was counted last was due. */
double cairn_ticker_last_due(const cairn_ticker *ticker);

static inline double cairn_ticker_next_due(const cairn_ticker *ticker)
{
    return cairn_ticker_last_due(ticker) + ticker->period;
}

/* For a libuv timer. Never 0, which would starve the loop's I/O. */
uint64_t cairn_ticker_delay_ms(const cairn_ticker *ticker, double now);
