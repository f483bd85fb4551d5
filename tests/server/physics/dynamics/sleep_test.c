#include "tests/server/physics/lab.h"

static const cairn_vec3 z_axis = {0, 0, 1};

Test(sleep, a_tower_sleeps_is_wrecked_and_sleeps_again)
{
    cairn_lab lab = lab_open_grounded();
    lab_add_block(&lab, 7, 7);
    assert_near(lab_run_for_drift(&lab, 1), 0, 0.007);
    cr_assert_eq(lab_awake(&lab), 0);
    cr_assert_eq(lab_run_for_drift(&lab, 1), 0);
    cr_assert_eq(cairn_physics_get_stats(lab.physics).solved_manifolds, 0);
    lab_add(&lab, lab_sphere(1), {-15, 2.5, 0}, .velocity = {20, 0, 0}, .mass = 84000,
            .rolling_resistance = 0.3f);
    cr_assert_gt(lab_run_for_drift(&lab, 2), 5);
    cr_assert_lt(lab_run_to_sleep(&lab, 25), 25);
    for (uint32_t i = 1; i < lab.bodies.count; i++) {
        cr_assert_gt(lab_position(&lab, lab.bodies.items[i]).y, 0.49);
    }
    lab_close(&lab);
}

Test(sleep, a_mixed_pile_sleeps_although_its_balls_could_roll)
{
    cairn_lab lab = lab_open_grounded();
    lab_add_pile(&lab, 4, 10);
    lab_run(&lab, 20);
    cr_assert_leq(lab_awake(&lab), 2); /* a ball may still be rolling across open floor */
    lab_close(&lab);
}

Test(sleep, a_sleeping_heap_stays_put_when_forced_awake)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        cairn_lab lab = lab_open_grounded();
        lab_add_jumble(&lab, &(cairn_random){seed}, 27, (cairn_position){0, 2, 0}, 0);
        cr_assert_lt(lab_run_to_sleep(&lab, 40), 40, "seed %lu", seed);
        lab_forbid_sleep(&lab);
        cr_assert_eq(lab_awake(&lab), 27);
        assert_near(lab_run_for_drift(&lab, 2), 0, 0.002);
        lab_close(&lab);
    }
}

Test(sleep, it_takes_the_sleep_time)
{
    for (int halves = 1; halves <= 4; halves += 3) {
        cairn_error error;
        cairn_lab lab = lab_open_grounded();
        cairn_physics_settings settings = cairn_physics_default_settings();
        settings.sleep.time = (float)halves / 2;
        cr_assert(cairn_physics_set_settings(lab.physics, &settings, &error));
        lab_add_column(&lab, 2);
        assert_near(lab_run_to_sleep(&lab, 3), settings.sleep.time + 0.1, 0.1);
        lab_close(&lab);
    }
}

Test(sleep, a_body_that_opts_out_keeps_only_its_island_awake)
{
    cairn_lab lab = lab_open_grounded();
    lab_add(&lab, .at = {0, 0.5, 0}, .restless = true);
    lab_add(&lab, .at = {0, 1.5, 0});
    const cairn_body_handle apart = lab_add(&lab, .at = {5, 0.5, 0});
    lab_run(&lab, 2);
    cr_assert_eq(lab_awake(&lab), 2);
    cr_assert(lab_state(&lab, apart).asleep);
    lab_close(&lab);
}

Test(sleep, a_side_contact_is_no_support)
{
    cairn_lab lab = lab_open();
    lab_set_gravity(&lab, (cairn_vec3){0, -0.01f, 0});
    lab_add(&lab, lab_box(1, 10, 1), {0, 5, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle crate = lab_add(&lab, .at = {1, 9.5, 0}, .slippery = true);
    lab_run(&lab, 20);
    assert_near(lab_position(&lab, crate).y, 7.5, 0.01);
    lab_close(&lab);
}

Test(sleep, slow_drifters_sliders_and_rollers_keep_going)
{
    const float speeds[] = {0.02f, 0.0005f};
    for (size_t i = 0; i < CAIRN_COUNT_OF(speeds); i++) {
        const cairn_vec3 velocity = {speeds[i], 0, 0};
        cairn_lab lab = lab_open_grounded();
        lab_add(&lab, lab_sphere(0.5f), {0, 0.5, 0}, .velocity = velocity,
                .spin = {0, 0, -2 * speeds[i]});
        lab_add(&lab, .at = {0, 0.5, 5}, .velocity = velocity, .slippery = true);
        lab_add(&lab, .at = {0, 9, 0}, .velocity = velocity, .locks = CAIRN_LOCK_Y);
        lab_run(&lab, 20);
        for (uint32_t k = 1; k < lab.bodies.count; k++) {
            assert_near(lab_position(&lab, lab.bodies.items[k]).x / speeds[i], 20, 0.05);
        }
        lab_close(&lab);
    }
}

Test(sleep, a_slow_roller_keeps_going_on_top_of_many_sleepers)
{
    cairn_lab lab = lab_open_grounded();
    lab_add_block(&lab, 4, 1);
    const cairn_body_handle ball = lab_add(&lab, lab_sphere(0.5f), {-0.4, 1.5, 0.5},
                                           .velocity = {0.02f, 0, 0}, .spin = {0, 0, -0.04f});
    lab_run(&lab, 10);
    assert_near(lab_position(&lab, ball).x, -0.2, 0.01);
    lab_close(&lab);
}

Test(sleep, a_roller_turns_back_on_a_gentle_slope)
{
    cairn_lab lab = lab_open_grounded();
    lab_slope(&lab, 0.5);
    const cairn_body_handle ball = lab_add(&lab, lab_sphere(0.5f), {0, 0.5, 0},
                                           .velocity = {-0.2f, 0, 0}, .spin = {0, 0, 0.4f});
    lab_run(&lab, 10);
    assert_near(lab_position(&lab, ball).x, -2 + 50 * G * sin(0.5 * DEGREE) * 5 / 7, 0.01);
    lab_close(&lab);
}

Test(sleep, a_pole_that_is_nearly_upright_topples)
{
    cairn_lab lab = lab_open_grounded();
    const cairn_body_handle pole =
        lab_add(&lab, lab_capsule(0.05f, 2), {0, 1.05, 0}, lab_turn(z_axis, 0.01));
    cr_assert_lt(lab_run_to_sleep(&lab, 10), 10);
    assert_near(lab_position(&lab, pole).y, 0.05, 0.002);
    lab_close(&lab);
}

Test(sleep, a_pendulum_sleeps_only_if_its_swing_is_too_small_to_see)
{
    const double swings[] = {0.001, 0.005};
    for (size_t i = 0; i < CAIRN_COUNT_OF(swings); i++) {
        cairn_lab lab = lab_open();
        const cairn_body_handle bob = lab_add(&lab, lab_sphere(0.1f), {swings[i], -2, 0});
        lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_HINGE, bob, (cairn_body_handle){0},
                                     (cairn_position){0}, z_axis));
        cr_assert_eq(lab_run_to_sleep(&lab, 20) < 8, i == 0);
        lab_close(&lab);
    }
}

Test(sleep, a_wedged_crate_sleeps)
{
    cairn_lab lab = lab_open();
    for (int side = -1; side <= 1; side += 2) {
        lab_add(&lab, lab_box(1, 6, 4), {side / cos(5 * DEGREE), 0, 0}, lab_turn(z_axis, -5 * side),
                .type = CAIRN_BODY_STATIC);
    }
    const cairn_body_handle crate = lab_add(&lab, .at = {0, 0.6, 0});
    cr_assert_lt(lab_run_to_sleep(&lab, 2), 2);
    assert_near(lab_position(&lab, crate).y, 0.47, 0.01);
    lab_close(&lab);
}

Test(waking, a_hanging_body_sleeps_and_follows_its_anchor)
{
    cairn_lab lab = lab_open();
    const cairn_body_handle hook =
        lab_add(&lab, lab_sphere(0.1f), {0, 5, 0}, .type = CAIRN_BODY_KINEMATIC);
    const cairn_body_handle bob = lab_add(&lab, lab_sphere(0.2f), {0, 4, 0});
    lab_join(&lab,
             lab_joint_def(&lab, CAIRN_JOINT_BALL, bob, hook, (cairn_position){0, 5, 0}, z_axis));
    cr_assert_lt(lab_run_to_sleep(&lab, 1), 1);
    lab_set_velocity(&lab, hook, (cairn_vec3){0, 0.02f, 0});
    lab_run(&lab, 10);
    assert_near(lab_position(&lab, bob).y, 4.2, 0.001);
    lab_close(&lab);
}

Test(waking, new_gravity_moves_a_weightless_sleeper)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle crate = lab_add(&lab, .mass = 1);
    cr_assert_lt(lab_run_to_sleep(&lab, 1), 1);
    lab_set_gravity(&lab, (cairn_vec3){0, -10, 0});
    lab_run(&lab, 1);
    assert_near(lab_position(&lab, crate).y, -5, 0.02);
    lab_close(&lab);
}

Test(waking, a_slow_pusher_moves_a_sleeper)
{
    cairn_lab lab = lab_open_grounded();
    const cairn_body_handle crate = lab_add(&lab, .at = {0, 0.5, 0});
    lab_add(&lab, .at = {-1.05, 0.55, 0}, .velocity = {0.01f, 0, 0}, .type = CAIRN_BODY_KINEMATIC);
    cr_assert_lt(lab_run_to_sleep(&lab, 1), 1);
    lab_run(&lab, 59.4);
    assert_near(lab_position(&lab, crate).x, 0.55, 0.005);
    lab_close(&lab);
}

typedef enum undermining {
    REMOVE,
    TELEPORT,
    LOWER,
    MAKE_SENSOR,
    MASK_OUT,
    UNDERMININGS
} undermining;

static void undermine(cairn_lab *lab, cairn_body_handle support, undermining way)
{
    cairn_error error;
    cairn_body_properties properties = cairn_body_get_properties(lab->physics, support);
    properties.sensor = way == MAKE_SENSOR;
    properties.mask = way == MASK_OUT ? 0 : properties.mask;
    if (way == REMOVE) {
        cairn_body_destroy(lab->physics, support);
    } else if (way == TELEPORT) {
        lab_teleport(lab, support, (cairn_position){9, 0.5, 0});
    } else if (way == LOWER) {
        lab_set_velocity(lab, support, (cairn_vec3){0, -0.5f, 0});
    } else {
        cr_assert(cairn_body_set_properties(lab->physics, support, &properties, &error));
    }
}

Test(waking, nothing_hovers_when_its_support_goes)
{
    for (undermining way = REMOVE; way < UNDERMININGS; way++) {
        cairn_lab lab = lab_open_grounded();
        const cairn_body_handle support =
            lab_add(&lab, .at = {0, 0.5, 0}, .type = CAIRN_BODY_KINEMATIC);
        const cairn_body_handle lower = lab_add(&lab, .at = {0, 1.5, 0});
        const cairn_body_handle upper = lab_add(&lab, .at = {0, 2.5, 0});
        cr_assert_lt(lab_run_to_sleep(&lab, 1), 1);
        undermine(&lab, support, way);
        cr_assert_lt(lab_run_to_sleep(&lab, 4), 4);
        assert_near(lab_position(&lab, lower).y, 0.5, 0.002);
        assert_near(lab_position(&lab, upper).y, 1.5, 0.002);
        lab_close(&lab);
    }
}

Test(waking, removing_a_sleeper_drops_the_ones_on_it)
{
    cairn_lab lab = lab_open_grounded();
    lab_add_column(&lab, 3);
    cr_assert_lt(lab_run_to_sleep(&lab, 1), 1);
    cairn_body_destroy(lab.physics, lab.bodies.items[1]);
    lab_run(&lab, 3);
    assert_near(lab_position(&lab, lab.bodies.items[3]).y, 1.5, 0.002);
    lab_close(&lab);
}

Test(waking, a_body_that_starts_asleep_waits_until_it_is_hit)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle sleeper = lab_add(&lab, .asleep = true);
    lab_add(&lab, .at = {-3, 0, 0}, .velocity = {2, 0, 0});
    lab_run(&lab, 0.9);
    cr_assert(lab_state(&lab, sleeper).asleep);
    lab_run(&lab, 0.5);
    assert_near(lab_state(&lab, sleeper).velocity.x, 1, 0.001);
    lab_close(&lab);
}

Test(waking, a_wall_put_inside_a_sleeper_pushes_it_out)
{
    cairn_lab lab = lab_open_grounded();
    const cairn_body_handle crate = lab_add(&lab, .at = {0, 0.5, 0});
    cr_assert_lt(lab_run_to_sleep(&lab, 1), 1);
    lab_add(&lab, lab_box(1, 4, 4), {-0.8, 2, 0}, .type = CAIRN_BODY_STATIC);
    lab_run(&lab, 1);
    assert_near(lab_position(&lab, crate).x, 0.2, 0.002);
    lab_close(&lab);
}
