/* The playout clock when the server stalls, slows, pauses, resets or comes to rest. */
#include "tests/client/lib/playout/watching.h"

#include <criterion/criterion.h>

#define FRAME (1.0 / 60)
#define FASTEST (1 + CAIRN_MAX_SLEW + 1e-6)

Test(playout_server, a_stall_holds_the_display_with_no_jump_and_no_rush)
{
    const double stalls[] = {0.05, 0.09, 0.15, 0.31, 1.84, 4.7, 0.31, 0.31, 0.31, 9};
    const double rates[] = {60, 30, 10, 5};
    for (size_t r = 0; r < CAIRN_COUNT_OF(rates); r++) {
        cairn_trial trial = {.world.send_rate = rates[r]};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 2);
        for (size_t i = 0; i < CAIRN_COUNT_OF(stalls); i++) {
            cairn_trial_stall(&trial, stalls[i]);
            const cairn_seen seen = cairn_watch(&trial, stalls[i] + 0.05 + 2 / rates[r]);
            cr_assert_eq(seen.cuts, 0, "%g s at %g Hz", stalls[i], rates[r]);
            cr_assert_leq(seen.largest_move, FASTEST * FRAME + 0.001);
            cr_assert(seen.held > 0 || stalls[i] < 1);

            const cairn_seen after = cairn_watch(&trial, 1);
            cr_assert_eq(after.held + after.cuts, 0, "%g s at %g Hz", stalls[i], rates[r]);
            cr_assert_geq(after.slowest, 0.949, "%g s at %g Hz", stalls[i], rates[r]);
            cr_assert_leq(after.fastest, FASTEST);
            cr_assert_leq(after.most_delay, 2 / rates[r] + 0.1);
        }
        cr_assert_eq(trial.receiver.stalls, 8);
        cr_assert_float_eq(trial.receiver.dropped_seconds, trial.world.dropped_seconds, 0.01);
        cairn_trial_free(&trial);
    }
}

Test(playout_server, stalls_that_hold_up_a_finished_state_are_not_taken_for_jitter)
{
    cairn_trial trial = {.link.delay = 0.02};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 2);
    for (int i = 0; i < 6; i++) {
        cairn_trial_block(&trial, 1.84);
        cairn_watch(&trial, 2 * FRAME);
        cairn_trial_stall(&trial, 1.84 - 2 * FRAME);
        cr_assert_eq(cairn_watch(&trial, 3.84).cuts, 0);
        const double delay = cairn_watch(&trial, 0.1).most_delay;
        cr_assert_leq(delay, 0.02 + 0.15, "%g", delay);
    }
    cairn_trial_free(&trial);
}

Test(playout_server, an_overloaded_world_is_shown_in_even_slow_motion)
{
    const double costs[] = {0.02, 0.04, 0.1};
    for (size_t i = 0; i < CAIRN_COUNT_OF(costs); i++) {
        cairn_trial trial = {0};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 2);
        trial.step_cost = costs[i];
        cr_assert_eq(cairn_watch(&trial, 30).cuts, 0);
        const cairn_seen slow = cairn_watch(&trial, 10);
        const double pace = FRAME / costs[i];
        cr_assert_eq(slow.held + slow.cuts, 0, "cost %g: %d held", costs[i], slow.held);
        cr_assert_geq(slow.slowest, 0.8 * pace, "cost %g: %g", costs[i], slow.slowest);
        cr_assert_leq(slow.fastest, 1.2 * pace, "cost %g: %g", costs[i], slow.fastest);

        trial.step_cost = 0;
        cr_assert_leq(cairn_watch(&trial, 30).fastest, FASTEST);
        cr_assert_leq(cairn_watch(&trial, 1).most_delay, 0.1);
        cairn_trial_free(&trial);
    }
}

Test(playout_server, a_pause_stops_on_its_tick_and_resumes_without_a_jump)
{
    const double pauses[] = {0.5, 0.05, 3, 20};
    cairn_trial trial = {0};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 2);
    for (size_t i = 0; i < CAIRN_COUNT_OF(pauses); i++) {
        trial.world.paused = true;
        const cairn_seen paused = cairn_watch(&trial, pauses[i]);
        const cairn_client_frame *frame = &trial.receiver.playout.display.frame;
        if (pauses[i] > 0.2) {
            cr_assert(frame->paused && !frame->held);
            cr_assert_eq(frame->tick, trial.world.tick);
            cr_assert_float_eq(frame->time, (double)trial.world.tick / 60, 1e-9);
        }
        trial.world.paused = false;
        const cairn_seen resumed = cairn_watch(&trial, 2);
        cr_assert_eq(paused.cuts + resumed.cuts, 0);
        cr_assert_leq(fmax(paused.fastest, resumed.fastest), FASTEST);
        cr_assert_leq(fmax(paused.error, resumed.error), 0.001);
        cr_assert_leq(resumed.most_delay, 0.11, "%g", resumed.most_delay);
        cr_assert_eq(cairn_watch(&trial, 1).held, 0);
    }
    cairn_trial_free(&trial);
}

Test(playout_server, steps_of_a_paused_world_are_shown_promptly)
{
    const uint64_t steps[] = {1, 10, 600, 1};
    cairn_trial trial = {.world.paused = true};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 2);
    for (size_t i = 0; i < CAIRN_COUNT_OF(steps); i++) {
        trial.world.tick += steps[i];
        const cairn_seen seen = cairn_watch(&trial, 0.3);
        cr_assert_eq(trial.receiver.playout.display.frame.tick, trial.world.tick);
        cr_assert_eq(seen.cuts, steps[i] == 600);
        cr_assert_leq(seen.fastest, FASTEST);
    }
    cairn_trial_free(&trial);
}

Test(playout_server, a_reset_is_one_cut_to_the_new_epoch)
{
    cairn_trial trial = {0};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 5);
    cairn_model_world_reset(&trial.world);
    const cairn_seen seen = cairn_watch(&trial, 0.2);
    cr_assert_eq(seen.cuts, 1);
    cr_assert_leq(seen.error, 0.001);
    cr_assert_eq(trial.receiver.playout.display.frame.epoch, 2);
    cr_assert_eq(trial.receiver.restarts, 1);
    const cairn_seen after = cairn_watch(&trial, 2);
    cr_assert_eq(after.held + after.cuts, 0);
    cr_assert_leq(after.most_delay, 0.1);
    cairn_trial_free(&trial);
}

/* Asleep, but for a walk from 3.7 s to 6 s. It is awake and still for half a second after. */
static void nap(uint32_t index, double time, cairn_model_body *body)
{
    (void)index;
    body->pose.position.x = fmin(fmax(time - 3.7, 0), 2.3);
    body->asleep = time <= 3.7 || time > 6.5;
}

Test(playout_server, time_runs_on_evenly_while_the_world_rests_and_wakes)
{
    const double rates[] = {30, 10, 5};
    for (size_t i = 0; i < CAIRN_COUNT_OF(rates); i++) {
        cairn_trial trial = {.world = {.path = nap, .send_rate = rates[i]}, .link.delay = 0.03};
        cairn_trial_start(&trial);
        cairn_watch(&trial, 0.6);
        const cairn_seen seen = cairn_watch(&trial, 12);
        cr_assert_eq(seen.held + seen.cuts, 0, "%g Hz: %d held", rates[i], seen.held);
        cr_assert_geq(seen.slowest, 0.949);
        cr_assert_leq(seen.fastest, FASTEST);
        cr_assert_leq(seen.most_delay, 0.03 + 2 / rates[i] + 2 * FRAME);
        cr_assert_leq(seen.error, 0.002, "%g Hz: %g", rates[i], seen.error);
        cr_assert_lt((double)trial.receiver.states, 12 + 3 * rates[i], "the world did not rest");
        cairn_trial_free(&trial);
    }
}

static void stand_awake(uint32_t index, double time, cairn_model_body *body)
{
    (void)index;
    (void)time;
    body->asleep = false;
}

Test(playout_server, time_runs_evenly_after_joining_a_world_that_is_awake_but_still)
{
    cairn_trial trial = {.world.path = stand_awake};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 0.2);
    const cairn_seen seen = cairn_watch(&trial, 3);
    cr_assert_eq(seen.held + seen.cuts, 0);
    cr_assert_leq(seen.fastest, FASTEST);
    cairn_trial_free(&trial);
}

Test(playout_server, a_stall_at_rest_does_not_swallow_the_waking_after_it)
{
    for (int tenths = 20; tenths < 37; tenths += 2) {
        cairn_trial trial = {.world.path = nap};
        cairn_trial_start(&trial);
        cairn_watch(&trial, tenths / 10.0);
        cairn_trial_stall(&trial, 4.7);
        const cairn_seen seen = cairn_watch(&trial, 10);
        cr_assert_eq(seen.cuts, 0);
        cr_assert_not(seen.went_back);
        cr_assert_leq(seen.largest_move, FASTEST * FRAME + 0.001, "%g", seen.largest_move);
        cr_assert_leq(seen.most_delay, 0.2);
        cairn_trial_free(&trial);
    }
}

Test(playout_server, a_pause_at_rest_shows_its_own_tick)
{
    cairn_trial trial = {.world.path = nap};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 2.4);
    trial.world.paused = true;
    cr_assert_eq(cairn_watch(&trial, 3).cuts, 0);
    cr_assert_eq(trial.receiver.playout.display.frame.tick, trial.world.tick);
    trial.world.paused = false;
    const cairn_seen seen = cairn_watch(&trial, 3);
    cr_assert_eq(seen.cuts, 0);
    cr_assert_leq(seen.error, 0.002);
    cr_assert_leq(seen.most_delay, 0.11);
    cairn_trial_free(&trial);
}

Test(playout_server, without_interpolation_each_state_is_shown_as_it_comes)
{
    cairn_trial trial = {.world.send_rate = 10};
    cairn_trial_start(&trial);
    cairn_watch(&trial, 1);
    trial.receiver.playout.mode = CAIRN_CLIENT_NEWEST;
    for (int i = 0; i < 60; i++) {
        const cairn_client_frame *frame = cairn_trial_frame(&trial);
        cr_assert_eq(frame->tick, trial.receiver.position.header.tick);
        cr_assert_float_eq(frame->bodies[0].position.x, (double)frame->tick / 60, 0.001);
    }
    trial.receiver.playout.mode = CAIRN_CLIENT_CUBIC;
    const cairn_seen back = cairn_watch(&trial, 0.3);
    cr_assert(!back.went_back && back.cuts == 0);
    cr_assert_geq(cairn_watch(&trial, 1).slowest, 0.949);
    cairn_trial_free(&trial);
}
