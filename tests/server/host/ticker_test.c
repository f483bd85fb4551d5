#include "server/host/ticker.h"

#include "common/math/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

/* A world loop on a clock of its own. */
typedef struct loop {
    cairn_ticker ticker;
    double now;
    double step_seconds;
    cairn_wakeup last;
} loop;

static loop start(double tick_rate)
{
    double max_dt = 0;
    cairn_error error;
    cr_assert(cairn_ticker_resolve_max_dt(tick_rate, &max_dt, &error));
    const double uptime = 86400.123;
    return (loop){.ticker = cairn_ticker_start(tick_rate, max_dt, uptime), .now = uptime};
}

/* Sleeps until the next step, to the millisecond, and `lateness` more. Gives the steps taken then.
 */
static uint32_t wake(loop *own, double lateness)
{
    own->now +=
        fmax(1, ceil((cairn_ticker_next_due(&own->ticker) - own->now) * 1000)) / 1000 + lateness;
    own->last = cairn_ticker_wake(&own->ticker, own->now);
    while (cairn_ticker_take_step(&own->ticker, own->now)) {
        own->now += own->step_seconds;
    }
    return own->ticker.steps_this_wake;
}

/* Gives the steps taken. */
static double run_for(loop *own, double seconds)
{
    const uint64_t before = own->ticker.steps;
    for (const double end = own->now + seconds; own->now < end;) {
        wake(own, 0);
    }
    return (double)(own->ticker.steps - before);
}

Test(ticker, keeps_real_time_through_a_timers_rounding_and_jitter)
{
    const double rates[] = {1, 10, 59.94, 60, 144, 1000};
    cairn_random random = {7};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        loop own = start(rates[i]);
        const double began = own.now;
        while (own.now - began < 600) {
            wake(&own, cairn_random_between(&random, -0.0009, 0.03));
        }
        cr_assert_eq(own.ticker.dropped, 0);
        cr_assert_leq(fabs((double)own.ticker.steps - (own.now - began) * rates[i]), 1);
    }
}

Test(ticker, clamps_a_stall_and_never_repays_it)
{
    const double stalls[] = {0.31, 1.84, 4.7, 3600};
    loop own = start(60);
    double dropped = 0;
    for (size_t i = 0; i < sizeof stalls / sizeof *stalls; i++) {
        run_for(&own, 1);
        cr_assert_eq(wake(&own, stalls[i]), 6);
        cr_assert_float_eq(own.last.stalled, own.last.elapsed - 0.1, 1e-9);
        dropped += own.last.stalled;
        cr_assert_leq(fabs(run_for(&own, 3) - 180), 1);
    }
    cr_assert_float_eq(own.ticker.dropped, dropped, 1e-9);
}

Test(ticker, makes_up_for_a_hiccup_within_the_clamp)
{
    loop own = start(60);
    cr_assert_eq(wake(&own, 0.07), 5);
    cr_assert_eq(own.ticker.dropped, 0);
}

Test(ticker, runs_an_overloaded_world_slow_and_comes_up_for_air_after_each_step)
{
    loop own = start(60);
    own.step_seconds = 0.04;
    const double began = own.now;
    for (uint32_t i = 0; i < 500; i++) {
        cr_assert_eq(wake(&own, 0), 1);
        cr_assert_eq(own.last.stalled, 0);
    }
    const double behind = own.now - began - (double)own.ticker.steps / 60;
    cr_assert_float_eq(own.ticker.dropped, behind, 0.15);

    own.step_seconds = 0;
    cr_assert_leq(run_for(&own, 2), 120 + 10, "no more than the clamp may be repaid");
}

Test(ticker, catches_up_on_empty_steps_with_no_stall_but_not_past_their_limit)
{
    cairn_ticker ticker = cairn_ticker_start(60, 0.1, 0);
    cr_assert_eq(cairn_ticker_catch_up(&ticker, 120, 1.01), 60);
    cr_assert_eq(cairn_ticker_wake(&ticker, 1.02).stalled, 0);
    cr_assert_eq(cairn_ticker_catch_up(&ticker, 120, 10), 60);
    cr_assert_float_eq(cairn_ticker_wake(&ticker, 10).stalled, 7.9, 1e-9);
}

Test(ticker, has_a_default_clamp_of_three_ticks_at_least)
{
    cr_assert_eq(start(60).ticker.max_dt, 0.1);
    cr_assert_eq(start(4).ticker.max_dt, 0.75);
}

Test(ticker, refuses_a_clamp_under_two_ticks)
{
    cairn_error error;
    cr_assert(cairn_ticker_resolve_max_dt(60, &(double){0.0333}, &error));
    cr_assert_not(cairn_ticker_resolve_max_dt(10, &(double){0.1}, &error));
    cr_assert_not_null(strstr(error.message, "jitter"));
}
