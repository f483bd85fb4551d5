#include "client/lib/messages/values.h"
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/match.h"

#define FLOOR                                                                                      \
    "{'type': 'static', 'shape': {'type': 'box', 'size': [400, 1, 400]}, 'position': [0, -0.5, "   \
    "0]}"
#define DECK(motion)                                                                               \
    "{'name': 'deck', 'type': 'kinematic', 'shape': {'type': 'box', 'size': [30, 1, 30]},"         \
    " 'position': [-2, -0.5, 0], " motion "}"

#define ROUND_TRIP 0.2
#define WALKING_SPEED 5.0

static void open_with(cairn_match *match, const char *bodies)
{
    cairn_match_open(match, (cairn_match_setup){bodies, ROUND_TRIP, .seed = 1});
}

static double distance(cairn_client_vector a, cairn_position b)
{
    return vec3_length(position_sub(cairn_position_of_vector(a), b));
}

static void assert_comes_to_rest_on_the_truth(cairn_match *match)
{
    cairn_match_walk(match, 0, 0, false);
    const cairn_client_body *body = cairn_match_run(match, 3);
    CAIRN_ASSERT_NEAR(distance(body->position, cairn_match_truth(match)), 0, 1e-4);
    cr_assert(!body->changed);
}

/* Along x, in m/s. */
typedef struct speeds {
    double least, most;
    uint32_t cuts;
} speeds;

static speeds watch_speed(cairn_match *match, double seconds)
{
    speeds seen = {INFINITY, -INFINITY, 0};
    for (const double end = match->now + seconds; match->now < end;) {
        const double then = match->now;
        const double before = cairn_match_find(match, "player.ann")->position.x;
        const cairn_client_body *body = cairn_match_frame(match);
        const double speed = (body->position.x - before) / (match->now - then);
        seen =
            (speeds){fmin(seen.least, speed), fmax(seen.most, speed), seen.cuts + body->teleported};
    }
    return seen;
}

Test(prediction, own_movement_shows_within_three_frames)
{
    for (uint64_t seed = 1; seed <= 8; seed++) {
        cairn_match match;
        cairn_match_open(&match, (cairn_match_setup){FLOOR, ROUND_TRIP, .seed = seed});
        cairn_match_walk(&match, 1, 0, false);
        cairn_match_frame(&match);
        cr_assert_gt(cairn_match_frame(&match)->position.x, 0.01);
        cr_assert_lt(cairn_match_truth(&match).x, 1e-6);
        cairn_match_close(&match);
    }
}

Test(prediction, static_bodies_cause_no_correction)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        cairn_match match;
        cairn_match_open(&match, (cairn_match_setup){CAIRN_MATCH_YARD, ROUND_TRIP, .seed = seed});
        cairn_match_wander(&match, 30);
        cr_assert_gt(match.corrections.count, 800);
        CAIRN_ASSERT_NEAR(cairn_match_correction(&match, 1), 0, 0.003);
        assert_comes_to_rest_on_the_truth(&match);
        cairn_match_close(&match);
    }
}

Test(prediction, jitter_deepens_the_buffer_rather_than_causing_corrections)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        cairn_match match;
        cairn_match_open(&match, (cairn_match_setup){CAIRN_MATCH_YARD, ROUND_TRIP, 0.03, seed});
        cairn_match_wander(&match, 30);
        CAIRN_ASSERT_NEAR(cairn_match_correction(&match, 0.99), 0, 0.01);
        CAIRN_ASSERT_NEAR(match.controller.pacer.depth, 3.5, 1.5);
        cairn_match_close(&match);
    }
}

Test(prediction, the_picture_is_even_at_any_frame_rate)
{
    const double rates[] = {24, 30, 59.94, 144};
    for (size_t i = 0; i < CAIRN_COUNT_OF(rates); i++) {
        cairn_match match;
        cairn_match_open(&match, (cairn_match_setup){FLOOR, ROUND_TRIP, .frame_rate = rates[i]});
        cairn_match_walk(&match, 1, 0, false);
        cairn_match_run(&match, 1);
        const speeds seen = watch_speed(&match, 5);
        CAIRN_ASSERT_NEAR(seen.least, WALKING_SPEED, 0.15);
        CAIRN_ASSERT_NEAR(seen.most, WALKING_SPEED, 0.15);
        cairn_match_close(&match);
    }
}

Test(prediction, the_pace_follows_the_server_and_a_fast_clock_gains_nothing)
{
    const double clocks[] = {0.99, 1.01, 3};
    for (size_t i = 0; i < CAIRN_COUNT_OF(clocks); i++) {
        cairn_match match;
        cairn_match_open(&match, (cairn_match_setup){FLOOR, ROUND_TRIP, .clock_speed = clocks[i]});
        cairn_match_walk(&match, 1, 0, false);
        cairn_match_run(&match, 5);
        const double start = cairn_match_truth(&match).x;
        match.inputs.repeated = match.inputs.skipped = 0;
        cairn_match_run(&match, 10);
        CAIRN_ASSERT_NEAR(cairn_match_truth(&match).x - start, 10 * WALKING_SPEED, 0.1);
        cr_assert_eq(match.inputs.repeated + match.inputs.skipped == 0, clocks[i] < 2);
        cairn_match_close(&match);
    }
}

Test(prediction, a_stall_on_either_side_brings_no_burst)
{
    const double stalls[] = {0.05, 0.15, 0.5, 2, 5};
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(stalls); i++) {
        cairn_match match;
        open_with(&match, FLOOR);
        cairn_match_walk(&match, 1, 0, false);
        cairn_match_run(&match, 1);
        (i % 2 ? cairn_match_stall_client : cairn_match_stall_server)(&match, stalls[i / 2]);
        const speeds seen = watch_speed(&match, stalls[i / 2] + 4);
        cr_assert(seen.most <= 1.6 * WALKING_SPEED && seen.cuts == 0 &&
                      seen.least >= -0.51 * WALKING_SPEED,
                  "case %zu: from %g to %g m/s, with %u cuts", i, seen.least, seen.most, seen.cuts);
        assert_comes_to_rest_on_the_truth(&match);
        cairn_match_close(&match);
    }
}

Test(prediction, a_blow_is_smoothed_and_a_teleport_is_one_cut)
{
    cairn_match match;
    open_with(&match, FLOOR);
    cr_assert(cairn_match_command(
        &match, "{'op': 'impulse', 'body': 'player.ann', 'impulse': [400, 300, 0]}"));
    speeds seen = watch_speed(&match, 2);
    cr_assert(seen.cuts == 0 && seen.least > -1e-3 && seen.most < 8.5, "%g", seen.most);
    cr_assert_gt(cairn_match_correction(&match, 1), 0.5);
    assert_comes_to_rest_on_the_truth(&match);

    cr_assert(cairn_match_command(
        &match, "{'op': 'teleport', 'body': 'player.ann', 'position': [4.5, 0.9, 0]}"));
    seen = watch_speed(&match, ROUND_TRIP / 2 + 0.06);
    cr_assert_eq(seen.cuts, 1);
    CAIRN_ASSERT_NEAR(cairn_match_find(&match, "player.ann")->position.x, 4.5, 1e-6);
    cr_assert_eq(watch_speed(&match, 1).cuts, 0);
    cairn_match_close(&match);
}

static cairn_position place_on_deck(const cairn_match *match)
{
    const cairn_vec3 local =
        pose_relative_to(cairn_pose_of_body(cairn_match_find(match, "player.ann")),
                         cairn_pose_of_body(cairn_match_find(match, "deck")))
            .position;
    return (cairn_position){local.x, local.y, local.z};
}

/* The farthest that it is drawn from where it stood, and from the deck's top. */
static cairn_vec3 watch_slip(cairn_match *match, double seconds)
{
    const cairn_position start = place_on_deck(match);
    cairn_vec3 slip = {0};
    for (const double end = match->now + seconds; match->now < end;) {
        cairn_match_frame(match);
        slip = vec3_max(slip, vec3_abs(position_sub(place_on_deck(match), start)));
    }
    return slip;
}

Test(prediction, a_rider_is_drawn_on_its_platform_as_that_is_drawn)
{
    const char *const decks[] = {DECK("'velocity': [2, -1, 0.3]"),
                                 DECK("'angular_velocity': [0, 0.8, 0], 'velocity': [0, 1, 0]")};
    for (size_t i = 0; i < CAIRN_COUNT_OF(decks); i++) {
        cairn_match match;
        open_with(&match, decks[i]);
        CAIRN_ASSERT_NEAR(place_on_deck(&match).y, 1.4, 0.005);
        CAIRN_ASSERT_NEAR(vec3_length(watch_slip(&match, 2)), 0, 0.003);

        cr_assert(cairn_match_command(
            &match, "{'op': 'set_velocity', 'body': 'deck', 'velocity': [-2, 0.5, 0]}"));
        CAIRN_ASSERT_NEAR(vec3_length(watch_slip(&match, 2)), 0, 0.01);

        cairn_match_walk(&match, 0.4f, 0, false);
        CAIRN_ASSERT_NEAR(watch_slip(&match, 2).y, 0, 0.003);
        cairn_match_close(&match);
    }
}

Test(prediction, a_rider_that_jumps_stays_over_its_platform)
{
    cairn_match match;
    open_with(&match, DECK("'velocity': [3, 0, 0]"));
    cairn_match_walk(&match, 0, 0, true);
    const cairn_vec3 slip = watch_slip(&match, 2);
    CAIRN_ASSERT_NEAR(slip.y, 1.27, 0.02);
    CAIRN_ASSERT_NEAR(slip.x, 0, 0.02);
    cairn_match_close(&match);
}

Test(prediction, a_slow_turn_is_followed_through_jumps)
{
    cairn_match match;
    open_with(&match, "{'type': 'kinematic', 'shape': {'type': 'box', 'size': [300, 1, 300]},"
                      " 'position': [20, -0.5, 0], 'angular_velocity': [0, 0.04, 0],"
                      " 'rotation': [0, 1, 0, 0.2]}"); /* it passes through half a turn */
    cairn_match_wander(&match, 20);
    CAIRN_ASSERT_NEAR(cairn_match_correction(&match, 1), 0, 0.003);
    cairn_match_close(&match);
}

Test(prediction, it_passes_through_what_the_server_lets_it)
{
    cairn_match match;
    open_with(&match, FLOOR ", {'type': 'static', 'shape': {'type': 'box', 'size': [1, 4, 4]},"
                            " 'position': [2, 2, 0], 'sensor': true},"
                            "{'name': 'gate', 'type': 'static', 'position': [4, 2, 0],"
                            " 'shape': {'type': 'box', 'size': [1, 4, 4]}}");
    cairn_match_walk(&match, 1, 0, false);
    CAIRN_ASSERT_NEAR(cairn_match_run(&match, 2)->position.x, 3.2, 0.003);
    cairn_match_walk(&match, 0, 0, false);
    cairn_match_run(&match, 1);
    cr_assert(cairn_match_command(&match, "{'op': 'set', 'body': 'gate', 'mask': 2}"));
    cairn_match_run(&match, 1);
    cairn_match_walk(&match, 1, 0, false);
    cr_assert_gt(cairn_match_run(&match, 2)->position.x, 10);
    CAIRN_ASSERT_NEAR(cairn_match_correction(&match, 1), 0, 1e-4);
    cairn_match_close(&match);
}

Test(prediction, a_pushed_crate_is_drawn_in_front_of_the_player)
{
    cairn_match match;
    open_with(&match, FLOOR ", {'name': 'crate', 'shape': {'type': 'box', 'size': [1, 1, 1]},"
                            " 'position': [2, 0.5, 0], 'mass': 20}");
    cairn_match_walk(&match, 0.4f, 0, false);
    double least_gap = INFINITY;
    for (int i = 0; i < 240; i++) {
        const double x = cairn_match_frame(&match)->position.x;
        least_gap = fmin(least_gap, cairn_match_find(&match, "crate")->position.x - x - 0.8);
    }
    cr_assert_gt(least_gap, -0.1);
    cr_assert_gt(cairn_match_truth(&match).x, 5);
    const speeds seen = watch_speed(&match, 1);
    cr_assert(seen.least > 1 && seen.most < 3, "from %g to %g m/s", seen.least, seen.most);
    assert_comes_to_rest_on_the_truth(&match);
    cairn_match_close(&match);
}

Test(prediction, it_follows_gravity_a_pause_and_a_reset)
{
    cairn_match match;
    open_with(&match, FLOOR);
    cr_assert(cairn_match_command(&match, "{'op': 'set_gravity', 'gravity': [0, -3, 0]}"));
    cairn_match_run(&match, 1);
    cairn_match_walk(&match, 1, 0, true);
    cairn_match_run(&match, 4);
    CAIRN_ASSERT_NEAR(cairn_match_correction(&match, 1), 0, 1e-4);

    cr_assert(cairn_match_command(&match, "{'op': 'pause'}"));
    CAIRN_ASSERT_NEAR(distance(cairn_match_run(&match, 3)->position, cairn_match_truth(&match)), 0,
                      1e-4);
    cr_assert(cairn_match_command(&match, "{'op': 'resume'}"));
    cairn_match_run(&match, 2);
    CAIRN_ASSERT_NEAR(watch_speed(&match, 1).least, WALKING_SPEED, 0.1);

    cr_assert(cairn_match_command(&match, "{'op': 'reset'}"));
    cr_assert_lt(cairn_match_run(&match, 0.5)->position.x, 4);
    cr_assert_neq(match.controller.drawn, CAIRN_NO_ID);
    assert_comes_to_rest_on_the_truth(&match);
    cairn_match_close(&match);
}

static double shown_time_on_a_rough_link(double max_delay)
{
    cairn_match match;
    cairn_match_open(&match, (cairn_match_setup){DECK("'velocity': [1, 0, 0]"), 0.4, 0.1,
                                                 .max_delay = max_delay});
    cairn_match_run(&match, 10);
    const double time = match.receiver.playout.display.frame.time;
    cairn_match_close(&match);
    return time;
}

Test(prediction, the_playout_delay_can_be_capped)
{
    const double uncapped = shown_time_on_a_rough_link(0);
    cr_assert_eq(shown_time_on_a_rough_link(1), uncapped);
    cr_assert_gt(shown_time_on_a_rough_link(0.1), uncapped + 0.04);
}
