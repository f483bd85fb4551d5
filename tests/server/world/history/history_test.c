#include "tests/server/world/rig.h"

#include "common/math/random.h"

/* "dart" flies along x at 6 m/s, so a tick takes it 0.1 m. "dozer" sleeps at y = 10. */
#define RANGE                                                                                      \
    "{" WEIGHTLESS ", 'bodies': [{'name': 'dart', 'velocity': [6, 0, 0], " BALL "},"               \
    "{'name': 'dozer', 'position': [0, 10, 0], 'asleep': true, " BALL "}]}"

static rig open_served(const char *scene, double send_rate)
{
    cairn_world_config config = cairn_world_default_config();
    config.send_rate = send_rate;
    return rig_open_with(scene, &config);
}

/* The x at which a ray along x at height `y` meets something, or NaN. */
static double first_x(rig *test, double y, double tick)
{
    const msgpack_object *hit = rig_do(test,
                                       "{'op': 'raycast', 'origin': [-50, %g, 0], 'direction': [1, "
                                       "0, 0], 'distance': 200, 'time': %.17g}",
                                       y, tick / 60);
    return rig_at(hit, "point") ? rig_number(hit, "point.0") : NAN;
}

Test(history, all_three_queries_meet_poses_between_ticks)
{
    rig test = open_served(RANGE, 30);
    rig_step(&test, 300);
    for (int quarter = 4 * 240; quarter <= 4 * 300; quarter++) {
        rig_expect_near(first_x(&test, 0, quarter / 4.0), quarter / 40.0 - 0.5, 2e-4);
    }
    const msgpack_object *hit = rig_do(
        &test, "{'op': 'shape_cast', " BALL
               ", 'origin': [27, 0.9, 9], 'direction': [0, 0, -1], 'distance': 20, 'time': 4.5}");
    rig_expect_near(rig_number(hit, "distance"), 9 - sqrt(1 - 0.81), 2e-3);
    rig_expect_json(
        rig_do(&test, "{'op': 'overlap', " BALL ", 'position': [27, 0.9, 0], 'time': 4.5}"),
        "{'bodies': [1], 'more': false}");
    rig_expect_json(
        rig_do(&test, "{'op': 'overlap', " BALL ", 'position': [30, 0, 0], 'time': 4.5}"),
        "{'bodies': [], 'more': false}");
    rig_expect_json(rig_do(&test, "{'op': 'overlap', " BALL
                                  ", 'position': [27, 0, 0], 'time': 4.5, 'ignore': ['dart']}"),
                    "{'bodies': [], 'more': false}");
    rig_close(&test);
}

Test(history, a_turning_body_is_met_as_it_was_turned)
{
    rig test = open_served("{'bodies': [{'type': 'kinematic', 'angular_velocity': [0, 3, 0], "
                           "'shape': {'type': 'box', 'size': [0.2, 1, 20]}}]}",
                           60);
    rig_step(&test, 100);
    const double angle = 3 * 70.5 / 60;
    const msgpack_object *hit = rig_do(&test,
                                       "{'op': 'raycast', 'origin': [%g, 5, %g], 'direction': [0, "
                                       "-1, 0], 'distance': 9, 'time': %g}",
                                       9 * sin(angle), 9 * cos(angle), 70.5 / 60);
    rig_expect_near(rig_number(hit, "distance"), 4.5, 1e-3);
    rig_close(&test);
}

Test(history, a_sleeper_was_still_until_it_woke)
{
    rig test = open_served(RANGE, 60);
    rig_step(&test, 100);
    rig_do(&test, "{'op': 'set_velocity', 'body': 'dozer', 'velocity': [60, 0, 0]}");
    rig_step(&test, 10);
    rig_expect_near(first_x(&test, 10, 60), -0.5, 1e-4);
    rig_expect_near(first_x(&test, 10, 100), -0.5, 1e-4);
    rig_expect_near(first_x(&test, 10, 100.5), 0, 1e-4);
    rig_close(&test);
}

Test(history, teleports_spawns_and_removals_show_at_the_next_state)
{
    rig test = open_served(RANGE, 30);
    rig_step(&test, 10);
    rig_do(&test, "{'op': 'teleport', 'body': 'dart', 'position': [50, 0, 0]}");
    rig_do(&test, "{'op': 'remove', 'body': 'dozer'}");
    rig_do(&test, "{'op': 'spawn', 'body': {'position': [7, 10, 0], " BALL "}}");
    rig_expect_near(first_x(&test, 0, 10), 0.5, 1e-4);
    rig_expect_near(first_x(&test, 10, 10), -0.5, 1e-4);
    rig_step(&test, 10);
    rig_expect_near(first_x(&test, 0, 11.9), 0.5, 1e-4);
    rig_expect_near(first_x(&test, 0, 12), 49.7, 1e-4);
    rig_expect_near(first_x(&test, 10, 11.9), -0.5, 1e-4);
    rig_expect_near(first_x(&test, 10, 12), 6.5, 1e-4);
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'raycast', 'origin': [0, 20, 0], 'direction': [0, "
                                         "-1, 0], 'distance': 15, 'time': 0}"),
                           "name"),
                    "'dozer'");
    rig_close(&test);
}

Test(history, a_body_had_its_old_shape_and_filter)
{
    rig test = open_served(RANGE, 60);
    rig_step(&test, 10);
    rig_do(&test, "{'op': 'set', 'body': 'dozer', 'shape': {'type': 'sphere', 'radius': 2}}");
    rig_do(&test, "{'op': 'set', 'body': 'dart', 'data': 1}");
    rig_step(&test, 10);
    rig_do(&test, "{'op': 'set', 'body': 'dozer', 'group': 0}");
    rig_step(&test, 10);
    rig_expect_near(first_x(&test, 10, 10.5), -0.5, 1e-4);
    rig_expect_near(first_x(&test, 10, 11), -2, 1e-4);
    cr_assert(isnan(first_x(&test, 10, 21)));
    rig_expect_near(first_x(&test, 0, 10.5), 0.55, 1e-4);
    rig_close(&test);
}

Test(history, a_pause_keeps_it_and_shows_changes_at_once)
{
    rig test = open_served(RANGE, 30);
    rig_step(&test, 11);
    rig_do(&test, "{'op': 'pause'}");
    for (int i = 1; i <= 200; i++) {
        rig_do(&test, "{'op': 'teleport', 'body': 'dozer', 'position': [%g, 10, 0]}", i / 10.0);
        cairn_world_step(test.world);
    }
    rig_do(&test, "{'op': 'resume'}");
    rig_step(&test, 5);
    rig_expect_near(first_x(&test, 10, 10.5), -0.5, 1e-4);
    rig_expect_near(first_x(&test, 10, 11), 19.5, 1e-4);
    rig_expect_near(first_x(&test, 0, 11.5), 0.65, 1e-4);
    rig_close(&test);
}

#define RAY_AT(time)                                                                               \
    "{'op': 'raycast', 'origin': [0, 0, 9], 'direction': [0, 0, -1], 'distance': 9, 'time': " time \
    "}"

Test(history, a_time_outside_it_is_refused)
{
    rig test = open_served(RANGE, 30);
    rig_step(&test, 180);
    rig_expect_refusal(&test, RAY_AT("1.99"), CAIRN_ERROR_LIMIT, "--history");
    rig_expect_near(first_x(&test, 0, 190), 17.5, 1e-4);
    rig_do(&test, "{'op': 'reset'}");
    rig_expect_refusal(&test, RAY_AT("2.9"), CAIRN_ERROR_BAD_REQUEST, "has only reached");
    rig_expect_refusal(&test, RAY_AT("-0.1"), CAIRN_ERROR_LIMIT, "--history");
    rig_expect_near(first_x(&test, 0, 0), -0.5, 1e-4);
    rig_close(&test);
}

Test(history, sleepers_cost_nothing)
{
    cairn_work work[2];
    for (int i = 0; i < 2; i++) {
        rig test = open_served(RANGE, 30);
        rig_do(&test,
               "{'op': 'spawn', 'body': {'position': [0, 50, 0], 'asleep': true, " BALL
               ", 'repeat': {'count': [%d, 1, 100], 'step': [2, 0, 2]}}}",
               i > 0 ? 100 : 1);
        rig_step(&test, 70);
        first_x(&test, 0, 30);
        work[i] = test.outcome.work;
        rig_close(&test);
    }
    cr_assert_leq(work[1], work[0] + 1);
}

enum {
    TICKS = 400,
    LANES = 12,
};

static void meddle(rig *test, cairn_random *random)
{
    const int lane = (int)cairn_random_between(random, 0, LANES);
    const double x = cairn_random_between(random, -9, 9);
    const double choice = cairn_random_between(random, 0, 6);
    if (choice < 2) {
        rig_try(test, "{'op': 'spawn', 'body': {'name': 'b%d', 'position': [%g, %d, 0], " BALL "}}",
                lane, x, 3 * lane);
    } else if (choice < 3) {
        rig_try(test, "{'op': 'remove', 'body': 'b%d'}", lane);
    } else if (choice < 4) {
        rig_try(test, "{'op': 'teleport', 'body': 'b%d', 'position': [%g, %d, 0]}", lane, x,
                3 * lane);
    } else if (choice < 5) {
        rig_try(test, "{'op': 'set_velocity', 'body': 'b%d', 'velocity': [%g, 0, 0]}", lane, x / 2);
    } else {
        rig_try(test, "{'op': 'set', 'body': 'b%d', 'shape': {'type': 'sphere', 'radius': %g}}",
                lane, 0.6 + x / 20);
    }
}

Test(history, a_rewound_ray_gives_what_a_plain_one_gave_then)
{
    rig test = open_served("{" WEIGHTLESS ", 'bodies': []}", 60);
    cairn_random random = {3};
    double(*seen)[LANES] = calloc(TICKS, sizeof *seen);
    for (int tick = 0; tick < TICKS; tick++) {
        for (int lane = 0; lane < LANES; lane++) {
            const msgpack_object *hit = rig_do(&test,
                                               "{'op': 'raycast', 'origin': [-50, %d, 0], "
                                               "'direction': [1, 0, 0], 'distance': 200}",
                                               3 * lane);
            seen[tick][lane] = rig_at(hit, "point") ? rig_number(hit, "point.0") : NAN;
        }
        while (cairn_random_between(&random, 0, 1) < (tick / 100 % 2 ? 0.03 : 0.6)) {
            meddle(&test, &random);
        }
        for (int lane = 0; lane < LANES; lane++) {
            const int then = tick - (int)cairn_random_between(&random, 0, fmin(tick, 60) + 1);
            const double x = first_x(&test, 3 * lane, then);
            cr_assert(isnan(x) ? isnan(seen[then][lane]) : fabs(x - seen[then][lane]) < 1e-3,
                      "at tick %d, lane %d was at %g at tick %d, not %g", tick, lane,
                      seen[then][lane], then, x);
        }
        rig_step(&test, 1);
    }
    free(seen);
    rig_close(&test);
}
