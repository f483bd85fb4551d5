#include "tests/server/physics/fixture.h"

static const cairn_vec3 z_axis = {0, 0, 1};

Test(sleep, a_tower_sleeps_is_wrecked_and_sleeps_again)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_block(&fixture, 7, 7);
    assert_near(fixture_run_for_drift(&fixture, 1), 0, 0.007);
    cr_assert_eq(fixture_awake(&fixture), 0);
    cr_assert_eq(fixture_run_for_drift(&fixture, 1), 0);
    cr_assert_eq(cairn_physics_get_stats(fixture.physics).solved_manifolds, 0);
    fixture_add(&fixture, fixture_sphere(1), {-15, 2.5, 0}, .velocity = {20, 0, 0}, .mass = 84000,
                .rolling_resistance = 0.3f);
    cr_assert_gt(fixture_run_for_drift(&fixture, 2), 5);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 25), 25);
    for (uint32_t i = 1; i < fixture.bodies.count; i++) {
        cr_assert_gt(fixture_position(&fixture, fixture.bodies.items[i]).y, 0.49);
    }
    fixture_close(&fixture);
}

Test(sleep, a_mixed_pile_sleeps_although_its_balls_could_roll)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_pile(&fixture, 4, 10);
    fixture_run(&fixture, 20);
    cr_assert_leq(fixture_awake(&fixture), 2); /* a ball may still be rolling across open floor */
    fixture_close(&fixture);
}

Test(sleep, a_sleeping_heap_stays_put_when_forced_awake)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        physics_fixture fixture = fixture_open_grounded();
        fixture_add_jumble(&fixture, &(cairn_random){seed}, 27, (cairn_position){0, 2, 0}, 0);
        cr_assert_lt(fixture_run_to_sleep(&fixture, 40), 40, "seed %lu", seed);
        fixture_forbid_sleep(&fixture);
        cr_assert_eq(fixture_awake(&fixture), 27);
        assert_near(fixture_run_for_drift(&fixture, 2), 0, 0.002);
        fixture_close(&fixture);
    }
}

Test(sleep, it_takes_the_sleep_time)
{
    for (int halves = 1; halves <= 4; halves += 3) {
        cairn_error error;
        physics_fixture fixture = fixture_open_grounded();
        cairn_physics_settings settings = cairn_physics_default_settings();
        settings.sleep.time = (float)halves / 2;
        cr_assert(cairn_physics_set_settings(fixture.physics, &settings, &error));
        fixture_add_column(&fixture, 2);
        assert_near(fixture_run_to_sleep(&fixture, 3), settings.sleep.time + 0.1, 0.1);
        fixture_close(&fixture);
    }
}

InvariantTest(sleep, a_body_that_opts_out_keeps_only_its_island_awake)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_add(&fixture, .at = {0, 0.5, 0}, .never_sleeps = true);
    fixture_add(&fixture, .at = {0, 1.5, 0});
    const cairn_body_handle cache_line_padding = fixture_add(&fixture, .at = {5, 0.5, 0});
    fixture_run(&fixture, 2);
    cr_assert_eq(fixture_awake(&fixture), 2);
    cr_assert(fixture_state(&fixture, cache_line_padding).asleep);
    fixture_close(&fixture);
}

InvariantTest(sleep, a_side_contact_is_no_support)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_set_gravity(&fixture, (cairn_vec3){0, -0.01f, 0});
    fixture_add(&fixture, fixture_box(1, 10, 1), {0, 5, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {1, 9.5, 0}, .slippery = true);
    fixture_run(&fixture, 20);
    assert_near(fixture_position(&fixture, crate).y, 7.5, 0.01);
    fixture_close(&fixture);
}

InvariantTest(sleep, slow_drifters_sliders_and_rollers_keep_going)
{
    const float speeds[] = {0.02f, 0.0005f};
    for (size_t i = 0; i < CAIRN_COUNT_OF(speeds); i++) {
        const cairn_vec3 velocity = {speeds[i], 0, 0};
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        fixture_add(&fixture, fixture_sphere(0.5f), {0, 0.5, 0}, .velocity = velocity,
                    .spin = {0, 0, -2 * speeds[i]});
        fixture_add(&fixture, .at = {0, 0.5, 5}, .velocity = velocity, .slippery = true);
        fixture_add(&fixture, .at = {0, 9, 0}, .velocity = velocity, .locks = CAIRN_LOCK_Y);
        fixture_run(&fixture, 20);
        for (uint32_t k = 1; k < fixture.bodies.count; k++) {
            assert_near(fixture_position(&fixture, fixture.bodies.items[k]).x / speeds[i], 20,
                        0.05);
        }
        fixture_close(&fixture);
    }
}

InvariantTest(sleep, a_slow_roller_keeps_going_on_top_of_many_sleepers)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_add_block(&fixture, 4, 1);
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.5f), {-0.4, 1.5, 0.5},
                                               .velocity = {0.02f, 0, 0}, .spin = {0, 0, -0.04f});
    fixture_run(&fixture, 10);
    assert_near(fixture_position(&fixture, ball).x, -0.2, 0.01);
    fixture_close(&fixture);
}

InvariantTest(sleep, a_roller_turns_back_on_a_gentle_slope)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_slope(&fixture, 0.5);
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.5f), {0, 0.5, 0},
                                               .velocity = {-0.2f, 0, 0}, .spin = {0, 0, 0.4f});
    fixture_run(&fixture, 10);
    assert_near(fixture_position(&fixture, ball).x, -2 + 50 * G * sin(0.5 * DEGREE) * 5 / 7, 0.01);
    fixture_close(&fixture);
}

InvariantTest(sleep, a_pole_that_is_nearly_upright_topples)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const cairn_body_handle pole =
        fixture_add(&fixture, fixture_capsule(0.05f, 2), {0, 1.05, 0}, fixture_turn(z_axis, 0.01));
    cr_assert_lt(fixture_run_to_sleep(&fixture, 10), 10);
    assert_near(fixture_position(&fixture, pole).y, 0.05, 0.002);
    fixture_close(&fixture);
}

InvariantTest(sleep, a_pendulum_sleeps_only_if_its_swing_is_too_small_to_see)
{
    const double swings[] = {0.001, 0.005};
    for (size_t i = 0; i < CAIRN_COUNT_OF(swings); i++) {
        physics_fixture fixture = fixture_open_varied(variation);
        const cairn_body_handle bob =
            fixture_add(&fixture, fixture_sphere(0.1f), {swings[i], -2, 0});
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, bob, (cairn_body_handle){0},
                                       (cairn_position){0}, z_axis));
        cr_assert_eq(fixture_run_to_sleep(&fixture, 20) < 8, i == 0);
        fixture_close(&fixture);
    }
}

InvariantTest(sleep, a_wedged_crate_sleeps)
{
    physics_fixture fixture = fixture_open_varied(variation);
    for (int side = -1; side <= 1; side += 2) {
        fixture_add(&fixture, fixture_box(1, 6, 4), {side / cos(5 * DEGREE), 0, 0},
                    fixture_turn(z_axis, -5 * side), .type = CAIRN_BODY_STATIC);
    }
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.6, 0});
    cr_assert_lt(fixture_run_to_sleep(&fixture, 2), 2);
    assert_near(fixture_position(&fixture, crate).y, 0.47, 0.01);
    fixture_close(&fixture);
}

InvariantTest(waking, a_hanging_body_sleeps_and_follows_its_anchor)
{
    physics_fixture fixture = fixture_open_varied(variation);
    const cairn_body_handle hook =
        fixture_add(&fixture, fixture_sphere(0.1f), {0, 5, 0}, .type = CAIRN_BODY_KINEMATIC);
    const cairn_body_handle bob = fixture_add(&fixture, fixture_sphere(0.2f), {0, 4, 0});
    fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_BALL, bob, hook,
                                             (cairn_position){0, 5, 0}, z_axis));
    cr_assert_lt(fixture_run_to_sleep(&fixture, 1), 1);
    fixture_set_velocity(&fixture, hook, (cairn_vec3){0, 0.02f, 0});
    fixture_run(&fixture, 10);
    assert_near(fixture_position(&fixture, bob).y, 4.2, 0.001);
    fixture_close(&fixture);
}

Test(waking, new_gravity_moves_a_weightless_sleeper)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle crate = fixture_add(&fixture, .mass = 1);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 1), 1);
    fixture_set_gravity(&fixture, (cairn_vec3){0, -10, 0});
    fixture_run(&fixture, 1);
    assert_near(fixture_position(&fixture, crate).y, -5, 0.02);
    fixture_close(&fixture);
}

InvariantTest(waking, a_slow_pusher_moves_a_sleeper)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.5, 0});
    fixture_add(&fixture, .at = {-1.05, 0.55, 0}, .velocity = {0.01f, 0, 0},
                .type = CAIRN_BODY_KINEMATIC);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 1), 1);
    fixture_run(&fixture, 59.4);
    assert_near(fixture_position(&fixture, crate).x, 0.55, 0.005);
    fixture_close(&fixture);
}

typedef enum undermining {
    REMOVE,
    TELEPORT,
    LOWER,
    MAKE_SENSOR,
    MASK_OUT,
    UNDERMININGS
} undermining;

static void undermine(physics_fixture *fixture, cairn_body_handle support, undermining way)
{
    cairn_error error;
    cairn_body_properties properties = cairn_body_get_properties(fixture->physics, support);
    properties.sensor = way == MAKE_SENSOR;
    properties.mask = way == MASK_OUT ? 0 : properties.mask;
    if (way == REMOVE) {
        cairn_body_destroy(fixture->physics, support);
    } else if (way == TELEPORT) {
        fixture_teleport(fixture, support, (cairn_position){9, 0.5, 0});
    } else if (way == LOWER) {
        fixture_set_velocity(fixture, support, (cairn_vec3){0, -0.5f, 0});
    } else {
        cr_assert(cairn_body_set_properties(fixture->physics, support, &properties, &error));
    }
}

InvariantTest(waking, nothing_hovers_when_its_support_goes)
{
    for (undermining way = REMOVE; way < UNDERMININGS; way++) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        const cairn_body_handle support =
            fixture_add(&fixture, .at = {0, 0.5, 0}, .type = CAIRN_BODY_KINEMATIC);
        const cairn_body_handle lower = fixture_add(&fixture, .at = {0, 1.5, 0});
        const cairn_body_handle upper = fixture_add(&fixture, .at = {0, 2.5, 0});
        cr_assert_lt(fixture_run_to_sleep(&fixture, 1), 1);
        undermine(&fixture, support, way);
        cr_assert_lt(fixture_run_to_sleep(&fixture, 4), 4);
        assert_near(fixture_position(&fixture, lower).y, 0.5, 0.002);
        assert_near(fixture_position(&fixture, upper).y, 1.5, 0.002);
        fixture_close(&fixture);
    }
}

InvariantTest(waking, removing_a_sleeper_drops_the_ones_on_it)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_add_column(&fixture, 3);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 1), 1);
    cairn_body_destroy(fixture.physics, fixture.bodies.items[1]);
    fixture_run(&fixture, 3);
    assert_near(fixture_position(&fixture, fixture.bodies.items[3]).y, 1.5, 0.002);
    fixture_close(&fixture);
}

Test(waking, a_body_that_starts_asleep_waits_until_it_is_hit)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle sleeper = fixture_add(&fixture, .asleep = true);
    fixture_add(&fixture, .at = {-3, 0, 0}, .velocity = {2, 0, 0});
    fixture_run(&fixture, 0.9);
    cr_assert(fixture_state(&fixture, sleeper).asleep);
    fixture_run(&fixture, 0.5);
    assert_near(fixture_state(&fixture, sleeper).velocity.x, 1, 0.001);
    fixture_close(&fixture);
}

InvariantTest(waking, a_wall_put_inside_a_sleeper_pushes_it_out)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.5, 0});
    cr_assert_lt(fixture_run_to_sleep(&fixture, 1), 1);
    fixture_add(&fixture, fixture_box(1, 4, 4), {-0.8, 2, 0}, .type = CAIRN_BODY_STATIC);
    fixture_run(&fixture, 1);
    assert_near(fixture_position(&fixture, crate).x, 0.2, 0.002);
    fixture_close(&fixture);
}
