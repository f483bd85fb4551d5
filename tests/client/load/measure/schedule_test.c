#include "client/load/measure/schedule.h"

#include "common/math/random.h"

#include <criterion/criterion.h>
#include <math.h>

#define TICK_RATE 60.0

/* A server whose true schedule the test knows. */
typedef struct server {
    double origin, dropped_seconds;
    uint64_t epoch;
} server;

static double due(server world, uint64_t tick)
{
    return world.origin + (double)tick / TICK_RATE + world.dropped_seconds;
}

static cairn_load_moment moment(server world, uint64_t tick)
{
    return (cairn_load_moment){world.epoch, tick, world.dropped_seconds, false};
}

/* A status that is answered 5 ms after the tick was due. */
static void ask(cairn_load_schedule *schedule, server world, uint64_t tick, double out, double back)
{
    const double answered = due(world, tick) + 0.005;
    cairn_load_schedule_see_status(schedule, moment(world, tick), 0.005, answered - out,
                                   answered + back);
}

/* The age given to a state that is truly 80 ms old. */
static double age_of(const cairn_load_schedule *schedule, server world, uint64_t tick)
{
    return cairn_load_schedule_age(schedule, moment(world, tick), due(world, tick) + 0.08);
}

Test(schedule, an_age_holds_the_step_and_the_way_here)
{
    const server world = {.origin = 5000};
    cairn_load_schedule schedule = {.tick_rate = TICK_RATE};
    cr_assert(isnan(age_of(&schedule, world, 100)));
    ask(&schedule, world, 100, 0.05, 0.05);
    cairn_load_schedule_see_state(&schedule, moment(world, 102), due(world, 102) + 0.08);
    cr_assert_float_eq(age_of(&schedule, world, 104), 0.08, 1e-9);
}

Test(schedule, the_stated_error_bounds_the_true_one_on_any_link)
{
    cairn_random random = {7};
    for (int link = 0; link < 500; link++) {
        const server world = {.origin = cairn_random_between(&random, -1e5, 1e5)};
        cairn_load_schedule schedule = {.tick_rate = TICK_RATE};
        double shortest = INFINITY;
        for (uint64_t tick = 60; tick < 400; tick += 60) {
            const double out = cairn_random_between(&random, 0, 0.03);
            const double back = cairn_random_between(&random, 0, 0.03);
            ask(&schedule, world, tick, out, back);
            shortest = fmin(shortest, out + back);
        }
        const double error = cairn_load_schedule_error(&schedule);
        cr_assert_leq(fabs(age_of(&schedule, world, 500) - 0.08), error + 1e-9);
        cr_assert_leq(error, shortest + 1e-9);
    }
}

Test(schedule, dropped_time_does_not_age_later_states)
{
    server world = {.origin = 10};
    cairn_load_schedule schedule = {.tick_rate = TICK_RATE};
    ask(&schedule, world, 100, 0.001, 0.001);
    world.dropped_seconds = 4.6;
    cr_assert_float_eq(age_of(&schedule, world, 110), 0.08, 1e-9);
}

Test(schedule, a_pause_or_a_reset_moves_the_origin)
{
    const server before = {.origin = 10};
    cairn_load_schedule schedule = {.tick_rate = TICK_RATE};
    ask(&schedule, before, 100, 0.001, 0.001);
    cairn_load_schedule_see_state(&schedule, (cairn_load_moment){.tick = 120, .paused = true}, 12);
    cr_assert(isnan(age_of(&schedule, before, 120)));

    const server resumed = {.origin = 13};
    ask(&schedule, resumed, 122, 0.001, 0.001);
    cr_assert_float_eq(age_of(&schedule, resumed, 130), 0.08, 1e-9);
    cr_assert(isnan(age_of(&schedule, before, 118)), "a straggler has no age");

    const server reset = {.origin = 20, .epoch = 1};
    ask(&schedule, reset, 2, 0.001, 0.001);
    cr_assert_float_eq(age_of(&schedule, reset, 4), 0.08, 1e-9);
    cr_assert(isnan(age_of(&schedule, resumed, 400)));
}

Test(schedule, follows_clocks_that_drift_either_way)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        server world = {.origin = 10};
        cairn_load_schedule schedule = {.tick_rate = TICK_RATE};
        for (uint64_t tick = 0; tick < 3600 * 60; tick += 300) {
            world.origin += sign * 500e-6 * 5;
            ask(&schedule, world, tick, 0.001, 0.001);
            cr_assert_float_eq(age_of(&schedule, world, tick), 0.08, 0.002);
        }
    }
}

Test(schedule, without_a_status_the_fastest_state_sets_the_clock)
{
    const server world = {.origin = 10};
    cairn_load_schedule schedule = {.tick_rate = TICK_RATE};
    cairn_load_schedule_see_state(&schedule, moment(world, 2), due(world, 2) + 0.5);
    cairn_load_schedule_see_state(&schedule, moment(world, 4), due(world, 4) + 0.01);
    cr_assert_float_eq(age_of(&schedule, world, 6), 0.07, 1e-9);
    cr_assert(isnan(cairn_load_schedule_error(&schedule)));
}
