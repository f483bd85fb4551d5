/* A clock that all but stands still while its thread does, so that a stall of the server is never
 * held against a client. */
#pragma once

#include "common/os/clock.h"

/* Seconds: the most that one gap between readings counts for. Read it more often than this. */
#define CAIRN_UPTIME_LONGEST_GAP 0.3

typedef struct cairn_uptime {
    double seconds;
    double read_at; /* on the monotonic clock */
} cairn_uptime;

static inline double cairn_uptime_read(cairn_uptime *uptime, double monotonic_now)
{
    const double gap = monotonic_now - uptime->read_at;
    uptime->read_at = monotonic_now;
    uptime->seconds += cairn_dt_clamp(gap, CAIRN_UPTIME_LONGEST_GAP).used;
    return uptime->seconds;
}
