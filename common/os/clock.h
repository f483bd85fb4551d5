/* Time in seconds, and the clamp that keeps a stall from becoming a jump. */
#pragma once

/* CLOCK_MONOTONIC, with no offset. */
double cairn_monotonic_seconds(void);

/* Since 1970. It can jump, so it serves only to label things. */
double cairn_unix_seconds(void);

/* The CPU time of the calling thread. */
double cairn_thread_cpu_seconds(void);

/* Sleeps through signals. */
void cairn_sleep_seconds(double seconds);

/* A clock that a test can replace. A zeroed one is the monotonic clock. */
typedef struct cairn_clock {
    double (*read)(void *context);
    void *context;
} cairn_clock;

static inline double cairn_clock_now(cairn_clock clock)
{
    return clock.read ? clock.read(clock.context) : cairn_monotonic_seconds();
}

/* A clock that shows whatever `*seconds` holds. */
cairn_clock cairn_clock_manual(double *seconds);

/* Seconds: well above a scheduler's jitter, and short enough that nothing is seen to jump. */
#define CAIRN_DEFAULT_MAX_DT 0.1

typedef struct cairn_dt {
    double used;    /* in [0, max_dt] */
    double dropped; /* the excess, which is thrown away and never repaid */
} cairn_dt;

/* A negative or NaN `elapsed` counts as zero. */
static inline cairn_dt cairn_dt_clamp(double elapsed, double max_dt)
{
    if (elapsed > max_dt) {
        return (cairn_dt){max_dt, elapsed - max_dt};
    }
    return (cairn_dt){elapsed > 0 ? elapsed : 0, 0};
}
