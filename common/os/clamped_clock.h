/* A clock that clamps each gap between readings, so that a stall of its own thread does not make
 * peers time out. */
#pragma once

#include "common/os/clock.h"

/* Seconds: the most that one gap between readings counts for. Read it more often than this. */
#define CAIRN_CLOCK_MAX_GAP 0.3

typedef struct cairn_clamped_clock {
    double seconds;
    double read_at; /* on the monotonic clock */
} cairn_clamped_clock;

static inline double cairn_clamped_clock_read(cairn_clamped_clock *clock, double monotonic_now)
{
    const double gap = monotonic_now - clock->read_at;
    clock->read_at = monotonic_now;
    clock->seconds += cairn_dt_clamp(gap, CAIRN_CLOCK_MAX_GAP).used;
    return clock->seconds;
}
