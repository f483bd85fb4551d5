#pragma once

#include <time.h>

typedef enum bench_clock {
    BENCH_WALL_CLOCK,
    BENCH_CPU_CLOCK, /* this thread's time on a core, which other programs disturb less */
} bench_clock;

static inline double bench_seconds(bench_clock clock)
{
    struct timespec time;
    clock_gettime(clock == BENCH_CPU_CLOCK ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
