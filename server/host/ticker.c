#include "server/host/ticker.h"

#include "common/os/clock.h"

#include <math.h>

enum {
    DEFAULT_CLAMP_TICKS = 3,
    MIN_CLAMP_TICKS = 2,
};

/* Lets 0.0333 pass for two ticks at 60 Hz. */
static const double CLAMP_TOLERANCE = 0.998;

bool cairn_ticker_resolve_max_dt(double tick_rate, double *max_dt, cairn_error *error)
{
    if (*max_dt == 0) {
        *max_dt = fmax(CAIRN_DEFAULT_MAX_DT, DEFAULT_CLAMP_TICKS / tick_rate);
    }
    return *max_dt * tick_rate >= MIN_CLAMP_TICKS * CLAMP_TOLERANCE ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "--max-dt %g is under two ticks (%.4g s at %g Hz), so ordinary jitter would "
                      "slow the world",
                      *max_dt, MIN_CLAMP_TICKS / tick_rate, tick_rate);
}

cairn_ticker cairn_ticker_start(double tick_rate, double max_dt, double now)
{
    return (cairn_ticker){.period = 1 / tick_rate, .max_dt = max_dt, .origin = now, .woke_at = now};
}

double cairn_ticker_last_due(const cairn_ticker *ticker)
{
    return ticker->origin + ticker->dropped + (double)ticker->steps * ticker->period;
}

cairn_wakeup cairn_ticker_wake(cairn_ticker *ticker, double now)
{
    cairn_wakeup wake = {.elapsed = now - ticker->woke_at};
    wake.stalled = cairn_dt_clamp(wake.elapsed, ticker->max_dt).dropped;
    ticker->dropped += wake.stalled;
    wake.overload = cairn_dt_clamp(now - cairn_ticker_next_due(ticker), ticker->max_dt).dropped;
    ticker->dropped += wake.overload;
    ticker->woke_at = now;
    ticker->steps_this_wake = 0;
    return wake;
}

bool cairn_ticker_take_step(cairn_ticker *ticker, double now)
{
    const bool is_due = cairn_ticker_next_due(ticker) <= ticker->woke_at;
    const bool has_time = ticker->steps_this_wake == 0 || now - ticker->woke_at < ticker->period;
    const bool is_within_clamp = ticker->steps_this_wake < ticker->max_dt / ticker->period;
    if (!is_due || !has_time || !is_within_clamp) {
        return false;
    }
    ticker->steps++;
    ticker->steps_this_wake++;
    return true;
}

uint64_t cairn_ticker_catch_up(cairn_ticker *ticker, uint64_t limit, double now)
{
    const uint64_t before = ticker->steps;
    while (ticker->steps < limit && cairn_ticker_next_due(ticker) <= now) {
        ticker->steps++;
    }
    ticker->woke_at = fmax(ticker->woke_at, cairn_ticker_last_due(ticker));
    return ticker->steps - before;
}
