#include "common/os/clock.h"

#include <errno.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double cairn_monotonic_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double cairn_unix_seconds(void)
{
    return seconds_on(CLOCK_REALTIME);
}

double cairn_thread_cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

void cairn_sleep_seconds(double seconds)
{
    if (seconds > 0) {
        const time_t whole = (time_t)seconds;
        struct timespec left = {whole, (long)((seconds - (double)whole) * 1e9)};
        while (nanosleep(&left, &left) != 0 && errno == EINTR) {
        }
    }
}

static double read_manual(void *seconds)
{
    return *(const double *)seconds;
}

cairn_clock cairn_clock_manual(double *seconds)
{
    return (cairn_clock){read_manual, seconds};
}
