/* The playout clock on good and bad links. */
#include "tests/client/lib/playout/watching.h"

#include <criterion/criterion.h>

#define FRAME (1.0 / 60)

static void assert_smooth(cairn_seen seen)
{
    cr_assert_eq(seen.held, 0, "%d frames were held", seen.held);
    cr_assert_eq(seen.cuts, 0, "%d cuts", seen.cuts);
    cr_assert_geq(seen.slowest, 1 - CAIRN_MAX_SLEW - 1e-6, "slowest %g", seen.slowest);
    cr_assert_leq(seen.fastest, 1 + CAIRN_MAX_SLEW + 1e-6, "fastest %g", seen.fastest);
    cr_assert_leq(seen.error, 0.001, "error %g", seen.error);
}

Test(playout_link, a_clean_link_costs_two_send_intervals)
{
    const double rates[] = {60, 30, 20, 10, 5, 1};
    for (size_t i = 0; i < CAIRN_COUNT_OF(rates); i++) {
        cairn_trial trial = {.world.send_rate = rates[i]};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 0.1 + 2 / rates[i]);
        const cairn_seen seen = cairn_watch(&trial, 10);
        assert_smooth(seen);
        cr_assert_geq(seen.least_delay, 2 / rates[i] - 1e-3, "%g Hz", rates[i]);
        cr_assert_leq(seen.most_delay, 2 / rates[i] + FRAME, "%g Hz: %g", rates[i],
                      seen.most_delay);
        cairn_trial_free(&trial);
    }
}

Test(playout_link, any_frame_rate_and_tick_rate_is_smooth)
{
    const double cases[][3] = {{144, 60, 30}, {24, 60, 60}, {5, 60, 30}, {60, 240, 240},
                               {60, 10, 10},  {59, 50, 20}, {2, 60, 30}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cairn_trial trial = {.frame_rate = cases[i][0],
                             .world = {.tick_rate = cases[i][1], .send_rate = cases[i][2]}};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 2);
        const cairn_seen seen = cairn_watch(&trial, 10);
        cr_assert_eq(seen.held, 0, "case %zu", i);
        cr_assert_leq(seen.fastest, 1.06, "case %zu", i);
        cr_assert_leq(seen.error, 0.001, "case %zu", i);
        cr_assert_leq(seen.most_delay, 3 / cases[i][2] + 0.05, "case %zu: %g", i, seen.most_delay);
        cairn_trial_free(&trial);
    }
}

Test(playout_link, the_delay_grows_to_cover_jitter)
{
    for (int tenths = 0; tenths <= 3; tenths++) {
        cairn_trial trial = {.link = {.delay = 0.1 * tenths, .jitter = 0.05}, .random = {1}};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 1.5);
        const cairn_seen seen = cairn_watch(&trial, 60);
        assert_smooth(seen);
        cr_assert_leq(seen.most_delay, trial.link.delay + 0.05 + 2.0 / 30 + FRAME, "%g",
                      seen.most_delay);
        cairn_trial_free(&trial);
    }
}

Test(playout_link, recurring_retransmissions_are_ridden_out_and_then_forgotten)
{
    cairn_trial trial = {.link = {.delay = 0.1, .jitter = 0.05, .pause = 0.3, .pause_every = 4}};
    cairn_trial_start(&trial);
    cr_assert_eq(cairn_watch(&trial, 20).cuts, 0);
    assert_smooth(cairn_watch(&trial, 120));

    trial.link = (cairn_trial_link){.delay = 0.1};
    assert_smooth(cairn_watch(&trial, 30));
    cr_assert_leq(cairn_watch(&trial, 1).most_delay, 0.1 + 2.0 / 30 + 2 * FRAME);
    cairn_trial_free(&trial);
}

Test(playout_link, one_retransmission_holds_the_display_and_leaves_no_lasting_delay)
{
    cairn_trial trial = {0};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 3);
    cairn_trial_block(&trial, 0.3);
    const cairn_seen seen = cairn_watch(&trial, 8);
    cr_assert_gt(seen.held, 0);
    cr_assert_eq(seen.cuts, 0);
    cr_assert_leq(seen.fastest, 1 + CAIRN_MAX_SLEW + 1e-6);
    cr_assert_leq(cairn_watch(&trial, 1).most_delay, 2.0 / 30 + FRAME);
    cairn_trial_free(&trial);
}

Test(playout_link, an_outage_ends_in_one_cut)
{
    const double outages[] = {0.7, 1.4, 1.6, 3, 8};
    for (size_t i = 0; i < CAIRN_COUNT_OF(outages); i++) {
        cairn_trial trial = {.link.delay = 0.04};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 3);
        cairn_trial_block(&trial, outages[i]);
        const cairn_seen seen = cairn_watch(&trial, outages[i] + 0.5);
        cr_assert_eq(seen.cuts, 1, "%g s: %d cuts", outages[i], seen.cuts);
        cr_assert_not(seen.went_back);
        const cairn_seen after = cairn_watch(&trial, 5);
        assert_smooth(after);
        cr_assert_leq(after.most_delay, 0.04 + 0.1, "%g s: %g", outages[i], after.most_delay);
        cairn_trial_free(&trial);
    }
}

Test(playout_link, outages_that_recur_are_not_waited_for)
{
    cairn_trial trial = {0};
    cairn_trial_start(&trial);
    for (int i = 0; i < 4; i++) {
        cairn_watch(&trial, 2);
        cairn_trial_block(&trial, 0.9);
        cairn_watch(&trial, 1.4);
        const double delay = cairn_watch(&trial, 1).most_delay;
        cr_assert_leq(delay, 2.0 / 30 + FRAME, "%g", delay);
    }
    cairn_trial_free(&trial);
}

Test(playout_link, a_changed_route_is_followed)
{
    const double delays[] = {0.3, 0, 1, 0.02};
    cairn_trial trial = {0};
    cairn_trial_start(&trial);
    for (size_t i = 0; i < CAIRN_COUNT_OF(delays); i++) {
        trial.link.delay = delays[i];
        cr_assert_not(cairn_watch(&trial, 5).went_back);
        assert_smooth(cairn_watch(&trial, 25));
        cr_assert_leq(cairn_watch(&trial, 1).most_delay, delays[i] + 0.1, "%g", delays[i]);
    }
    cairn_trial_free(&trial);
}

static void watch_for_an_hour(double skew)
{
    cairn_trial trial = {.link = {.delay = 0.15, .jitter = 0.05, .skew = skew}, .random = {2}};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 4);
    const cairn_seen seen = cairn_watch(&trial, 3600);
    assert_smooth(seen);
    cr_assert_leq(seen.most_delay, 0.15 + 0.05 + 2.0 / 30 + FRAME, "%g", seen.most_delay);
    cairn_trial_free(&trial);
}

Test(playout_link, a_fast_server_clock_is_absorbed_for_an_hour)
{
    watch_for_an_hour(500e-6);
}

Test(playout_link, a_slow_server_clock_is_absorbed_for_an_hour)
{
    watch_for_an_hour(-500e-6);
}

Test(playout_link, a_frozen_viewer_is_live_within_half_a_second_in_one_cut)
{
    const double freezes[] = {0.3, 0.8, 1.45, 1.55, 1.7, 2, 4.7, 25};
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(freezes); i++) {
        const double seconds = freezes[i / 2];
        cairn_trial trial = {.link.delay = i % 2 ? 0.1 : 0};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 2);
        const double usual = cairn_watch(&trial, 1).most_delay;
        cairn_trial_freeze(&trial, seconds);
        const cairn_seen thaw = cairn_watch(&trial, 0.5);
        cr_assert_eq(thaw.cuts, 1, "%g s: %d cuts", seconds, thaw.cuts);
        const cairn_seen after = cairn_watch(&trial, 5);
        assert_smooth(after);

        /* If the server gave up just before the thaw, the cut comes before the gap in its stream.
         */
        const double gap = seconds == 1.55 ? 2 * trial.link.delay : 0;
        cr_assert_leq(after.most_delay, usual + gap + 2 * FRAME, "%g s: %g", seconds,
                      after.most_delay);
        cr_assert_leq(cairn_watch(&trial, 1).most_delay, usual + FRAME, "%g s", seconds);
        cairn_trial_free(&trial);
    }
}

Test(playout_link, a_change_of_rate_changes_the_delay)
{
    const double rates[] = {15, 5, 30, 1, 30};
    cairn_trial trial = {0};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 2);
    for (size_t i = 0; i < CAIRN_COUNT_OF(rates); i++) {
        const bool is_far = 2 / trial.world.send_rate - 2 / rates[i] > CAIRN_CUT_SECONDS;
        cairn_trial_set_rate(&trial, rates[i]);
        const cairn_seen change = cairn_watch(&trial, 10);
        cr_assert_eq(change.cuts, is_far, "%g Hz: %d cuts", rates[i], change.cuts);
        cr_assert_leq(change.error, 0.001, "%g Hz: %g", rates[i], change.error);
        cr_assert_leq(change.fastest, 1 + CAIRN_MAX_SLEW + 1e-6);
        const cairn_seen after = cairn_watch(&trial, 5);
        assert_smooth(after);
        cr_assert_float_eq(after.most_delay, 2 / rates[i], 2 * FRAME, "%g Hz", rates[i]);
    }
    cairn_trial_free(&trial);
}

static void cause_trouble(cairn_trial *trial, cairn_random *random)
{
    const double seconds = pow(10, cairn_random_between(random, -1.5, 0.7));
    const double rates[] = {30, 15, 5, 30};
    switch (cairn_random_below(random, 7)) {
    case 0:
        cairn_trial_stall(trial, seconds);
        break;
    case 1:
        cairn_trial_block(trial, seconds);
        break;
    case 2:
        cairn_trial_freeze(trial, seconds);
        break;
    case 3:
        trial->world.paused = !trial->world.paused;
        break;
    case 4:
        cairn_model_world_reset(&trial->world);
        break;
    case 5:
        trial->step_cost = trial->step_cost > 0 ? 0 : 0.03;
        break;
    default:
        cairn_trial_set_rate(trial, rates[cairn_random_below(random, 4)]);
    }
}

Test(playout_link, no_mix_of_troubles_makes_time_rush_or_run_back)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        cairn_random random = {seed};
        cairn_trial trial = {.link = {.delay = 0.05, .jitter = 0.03}, .random = {seed}};
        cairn_trial_start(&trial);
        for (int i = 0; i < 50; i++) {
            cause_trouble(&trial, &random);
            const cairn_seen seen = cairn_watch(&trial, cairn_random_between(&random, 0.05, 2));
            cr_assert_not(seen.went_back, "seed %d, step %d", (int)seed, i);
            cr_assert_leq(seen.fastest, 1.1, "seed %d, step %d: %g", (int)seed, i, seen.fastest);
        }
        trial.world.paused = false;
        trial.step_cost = 0;
        cairn_trial_set_rate(&trial, 30);
        cairn_watch(&trial, 35);
        const cairn_seen calm = cairn_watch(&trial, 2);
        assert_smooth(calm);
        cr_assert_leq(calm.most_delay, 0.17, "seed %d: %g", (int)seed, calm.most_delay);
        cairn_trial_free(&trial);
    }
}
