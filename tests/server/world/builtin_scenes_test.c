/* That each built-in scene does what its summary says. */
#include "tests/server/world/rig.h"

#include "common/containers/array.h"

static void fail_on_refusal(void *context, const cairn_script_report *report)
{
    (void)context;
    cr_assert_null(report->error, "%s", report->error->message);
}

static rig open_builtin(const char *name)
{
    cairn_world_config config = cairn_world_default_config();
    config.on_script = fail_on_refusal;
    cairn_error error;
    return rig_adopt(cairn_world_load(name, &config, &error));
}

static uint32_t awake(const rig *test)
{
    return cairn_world_get_figures(test->world).awake;
}

Test(builtin_scenes, each_pile_is_asleep_until_it_is_struck)
{
    static const char *const NAMES[] = {"tower",           "tower-spheres", "tower-capsules",
                                        "tower-cylinders", "tower-hulls",   "tower-compounds",
                                        "pyramid"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(NAMES); i++) {
        rig test = open_builtin(NAMES[i]);
        rig_step(&test, 115);
        cr_assert_eq(awake(&test), 0, "%s", NAMES[i]);
        rig_step(&test, 70);
        cr_assert_gt(awake(&test), 50, "%s", NAMES[i]);
        rig_close(&test);
    }
}

Test(builtin_scenes, the_dominoes_fell_the_giant)
{
    rig test = open_builtin("dominoes");
    rig_step(&test, 40 * 60);
    cr_assert_lt(rig_get(&test, "giant5", "position.1"), 0.5);
    cr_assert_eq(awake(&test), 0);
    rig_close(&test);
}

Test(builtin_scenes, the_bridge_bears_the_crates_but_not_the_boulder)
{
    rig test = open_builtin("bridge");
    rig_step(&test, 7 * 60);
    cr_assert_eq(cairn_world_get_figures(test.world).joints, 17);
    cr_assert_gt(rig_get(&test, "crate.3", "position.1"), 4);
    rig_step(&test, 4 * 60);
    cr_assert_eq(cairn_world_get_figures(test.world).joints, 16);
    cr_assert_lt(rig_get(&test, "boulder", "position.1"), 2);
    rig_close(&test);
}

Test(builtin_scenes, the_car_laps_the_terrain_on_its_wheels)
{
    rig test = open_builtin("car");
    double turned = 0;
    double bearing = 0;
    for (int second = 0; second < 30; second++) {
        rig_step(&test, 60);
        const double now =
            atan2(rig_get(&test, "chassis", "position.0"), rig_get(&test, "chassis", "position.2"));
        turned += remainder(now - bearing, 2 * M_PI);
        bearing = now;
        cr_assert_gt(rig_get(&test, "chassis", "position.1"),
                     rig_get(&test, "rear-left-wheel", "position.1") - 0.3);
    }
    cr_assert_gt(turned, 2 * M_PI);
    rig_expect_near(rig_number(rig_do(&test, "{'op': 'get_joint', 'joint': 'front-left'}"),
                               "steering.position"),
                    0.215, 0.01);
    rig_close(&test);
}

Test(builtin_scenes, the_ragdolls_fall_and_then_all_sleep)
{
    rig test = open_builtin("ragdolls");
    rig_step(&test, 60);
    cr_assert_eq(awake(&test), 66);
    rig_step(&test, 11 * 60);
    cr_assert_eq(awake(&test), 0);
    cr_assert_lt(rig_get(&test, "orange-head", "position.1"), 3.5);
    rig_close(&test);
}

Test(builtin_scenes, the_arm_lifts_the_crate_onto_the_table)
{
    rig test = open_builtin("arm");
    rig_step(&test, 5 * 60);
    cr_assert_gt(rig_get(&test, "crate", "position.1"), 1.1);
    rig_step(&test, 7 * 60);
    rig_expect_near(rig_get(&test, "crate", "position.0"), 0, 0.1);
    rig_expect_near(rig_get(&test, "crate", "position.1"), 0.78, 0.01);
    rig_expect_near(rig_get(&test, "crate", "position.2"), 1.6, 0.1);
    rig_close(&test);
}

Test(builtin_scenes, the_fountain_loses_bodies_as_fast_as_it_makes_them)
{
    rig test = open_builtin("fountain");
    rig_step(&test, 15 * 60);
    const uint32_t early = awake(&test);
    rig_step(&test, 15 * 60);
    cr_assert(early > 100 && awake(&test) < 1.3 * early, "%u, then %u", early, awake(&test));
    rig_close(&test);
}

/* Walks a character from the ground at (x, z) along -z, and gives the height of its feet. */
static double height_after_walk(rig *test, double x, double z, int walking, int waiting)
{
    rig_do(test,
           "{'op': 'spawn', 'body': {'name': 'hero', 'position': [%g, 0.9, %g], 'mass': 80,"
           "'character': {}, 'shape': {'type': 'capsule', 'radius': 0.3, 'length': 1.2}}}",
           x, z);
    rig_do(test, "{'op': 'move', 'body': 'hero', 'direction': [0, 0, -1]}");
    rig_step(test, walking);
    rig_do(test, "{'op': 'move', 'body': 'hero', 'direction': [0, 0, 0]}");
    rig_step(test, waiting);
    const double height = rig_get(test, "hero", "position.1") - 0.9;
    rig_do(test, "{'op': 'remove', 'body': 'hero'}");
    return height;
}

Test(builtin_scenes, the_playground_is_climbed_by_lift_stairs_and_ramp_and_comes_to_rest)
{
    rig test = open_builtin("playground");
    rig_expect_near(height_after_walk(&test, -6.5, -2.5, 60, 360), 5, 0.03);
    rig_expect_near(height_after_walk(&test, -3, -2, 60, 20), 2, 0.03);
    rig_expect_near(height_after_walk(&test, 3, 1, 96, 20), 2, 0.03);
    rig_expect_near(height_after_walk(&test, 0, -2, 60, 40), 0, 0.03);
    cr_assert_eq(awake(&test), 0);
    rig_close(&test);
}

Test(builtin_scenes, the_valley_sleeps_but_for_its_cars_until_the_tower_is_struck)
{
    rig test = open_builtin("valley");
    rig_step(&test, 7 * 60);
    cr_assert_eq(awake(&test), 6 * 5);
    const double x = rig_get(&test, "summit-car", "position.0") - 760;
    rig_expect_near(hypot(x, rig_get(&test, "summit-car", "position.2") - 30), 38, 5);
    cr_assert_gt(x, 20);
    rig_step(&test, 5 * 60);
    cr_assert_lt(rig_get(&test, "market-tower.85", "position.1"), 8);
    rig_close(&test);
}
