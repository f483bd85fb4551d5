#include "tests/server/physics/fixture.h"

InvariantTest(friction, sliding_follows_coulomb_in_any_direction)
{
    for (int heading = 0; heading < 90; heading += 15) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        const cairn_vec3 way = {(float)cos(heading * DEGREE), 0, (float)sin(heading * DEGREE)};
        const cairn_body_handle slab = fixture_add(&fixture, fixture_box(1, 0.2f, 1), {0, 0.1, 0},
                                                   .velocity = vec3_scale(way, 5));
        fixture_run(&fixture, 2);
        const cairn_position end = fixture_position(&fixture, slab);
        assert_near(end.x * way.x + end.z * way.z, 25 / (2 * 0.6 * G), 0.02);
        assert_near(end.z * way.x - end.x * way.z, 0, 0.001);
        fixture_close(&fixture);
    }
}

InvariantTest(friction, a_slab_holds_just_under_the_angle_of_friction_and_slides_just_over)
{
    const double angles[] = {30.8, 31.2}; /* atan(0.6) is 30.96° */
    for (size_t i = 0; i < CAIRN_COUNT_OF(angles); i++) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        fixture_forbid_sleep(&fixture);
        fixture_slope(&fixture, angles[i]);
        const cairn_body_handle slab = fixture_add(&fixture, fixture_box(1, 0.4f, 1), {0, 0.2, 0});
        fixture_run(&fixture, 10);
        const double pull = G * (sin(angles[i] * DEGREE) - 0.6 * cos(angles[i] * DEGREE));
        assert_near(fixture_position(&fixture, slab).x, 50 * fmax(pull, 0),
                    pull > 0 ? 0.03 : 0.0005);
        fixture_close(&fixture);
    }
}

InvariantTest(friction, round_shapes_roll_downhill_by_their_inertia)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_slope(&fixture, 2);
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.5f), {0, 0.5, 5});
    const cairn_body_handle drum = fixture_add(&fixture, fixture_cylinder(0.5f, 1), {0, 0.5, 0},
                                               fixture_turn((cairn_vec3){1, 0, 0}, 90));
    fixture_run(&fixture, 5);
    assert_near(fixture_position(&fixture, ball).x, 12.5 * G * sin(2 * DEGREE) * 5 / 7, 0.01);
    assert_near(fixture_position(&fixture, drum).x, 12.5 * G * sin(2 * DEGREE) * 2 / 3, 0.01);
    fixture_close(&fixture);
}

InvariantTest(friction, rolling_resistance_stops_a_ball)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const cairn_body_handle ball =
        fixture_add(&fixture, fixture_sphere(0.5f), {0, 0.5, 0}, .velocity = {2, 0, 0},
                    .spin = {0, 0, -4}, .rolling_resistance = 0.05f);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 8), 8);
    assert_near(fixture_position(&fixture, ball).x, 4 / (2 * 0.05 * G * 5 / 7), 0.05);
    fixture_close(&fixture);
}

InvariantTest(friction, a_spinning_crate_stops_where_it_stands)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_add(&fixture, .at = {0, 0.5, 0}, .spin = {0, 5, 0});
    assert_near(fixture_run_for_drift(&fixture, 1.5), 0, 0.001);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

InvariantTest(friction, a_turntable_carries_its_rider_round)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_add(&fixture, fixture_cylinder(5, 1), {0, -0.5, 0}, .spin = {0, 1, 0},
                .type = CAIRN_BODY_KINEMATIC);
    const cairn_body_handle rider =
        fixture_add(&fixture, .at = {3, 0.5, 0}, .velocity = {0, 0, -3}, .spin = {0, 1, 0});
    fixture_run(&fixture, 10);
    assert_near(fixture_position(&fixture, rider).x, 3 * cos(10), 0.02);
    assert_near(fixture_position(&fixture, rider).z, -3 * sin(10), 0.02);
    fixture_close(&fixture);
}

InvariantTest(friction, a_tilted_top_stays_up_and_in_place)
{
    cairn_error error;
    const cairn_shape_def friction_mass = fixture_cylinder(0.5f, 0.1f);
    const cairn_shape_def spindle = fixture_capsule(0.03f, 0.6f);
    const cairn_transform centred = {.rotation = CAIRN_QUAT_IDENTITY};
    const cairn_shape_child parts[] = {{cairn_shape_create(&friction_mass, &error), centred},
                                       {cairn_shape_create(&spindle, &error), centred}};
    const cairn_quat tilt = fixture_turn((cairn_vec3){0, 0, 1}, 15);
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const cairn_body_handle top =
        fixture_add(&fixture, {CAIRN_SHAPE_COMPOUND, .children = parts, .child_count = 2},
                    {0, 0.32, 0}, tilt, .spin = quat_rotate(tilt, (cairn_vec3){0, 100, 0}));
    for (FIXTURE_STEPS(&fixture, 3)) {
        assert_near(fixture_position(&fixture, top).y, 0.32, 0.015);
        assert_near(vec3_length(fixture_state(&fixture, top).velocity), 0, 1.2); /* its tip rolls */
    }
    cairn_shape_release(parts[0].shape);
    cairn_shape_release(parts[1].shape);
    fixture_close(&fixture);
}

InvariantTest(friction, a_kinematic_roller_does_not_lift_its_load)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_add(&fixture, fixture_cylinder(0.25f, 2), {0, -0.25, 0},
                fixture_turn((cairn_vec3){1, 0, 0}, 90), .spin = {0, 0, -20},
                .type = CAIRN_BODY_KINEMATIC, .slippery = true);
    const cairn_body_handle crate = fixture_add(&fixture, fixture_box(2, 0.5f, 1), {0, 0.25, 0});
    for (FIXTURE_STEPS(&fixture, 0.5)) {
        assert_near(fixture_position(&fixture, crate).y, 0.25, 0.001);
    }
    fixture_close(&fixture);
}

/* Of an even pressure: t = I ω / (μ g r), for the face's mean radius r. */
InvariantTest(friction, spin_is_resisted_over_the_whole_face)
{
    cairn_error error;
    const cairn_shape_def half_def = fixture_box(0.5f, 0.2f, 1);
    cairn_shape *half = cairn_shape_create(&half_def, &error);
    const cairn_shape_child halves[] = {{half, {{-0.25f, 0, 0}, CAIRN_QUAT_IDENTITY}},
                                        {half, {{0.25f, 0, 0}, CAIRN_QUAT_IDENTITY}}};
    const struct {
        cairn_shape_def shape;
        double inertia, radius;
    } slabs[] = {{fixture_box(1, 0.2f, 1), 1.0 / 6, 0.3826},
                 {fixture_cylinder(0.5f, 0.2f), 1.0 / 8, 1.0 / 3},
                 {{CAIRN_SHAPE_COMPOUND, .children = halves, .child_count = 2}, 1.0 / 6, 0.3826}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(slabs); i++) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        const cairn_body_handle slab =
            fixture_add(&fixture, slabs[i].shape, {0, 0.1, 0}, .spin = {0, 10, 0});
        assert_near(fixture_run_for_drift(&fixture, 0.5), 0, 0.001);
        assert_near(fixture_state(&fixture, slab).angular_velocity.y,
                    10 - 0.5 * 0.6 * G * slabs[i].radius / slabs[i].inertia, 0.1);
        fixture_close(&fixture);
    }
    cairn_shape_release(half);
}

InvariantTest(friction, a_puck_stops_sliding_and_spinning_together)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const cairn_body_handle puck = fixture_add(&fixture, fixture_cylinder(0.5f, 0.1f), {0, 0.05, 0},
                                               .velocity = {1, 0, 0}, .spin = {0, 15, 0});
    for (FIXTURE_STEPS(&fixture, 1.5)) {
        const cairn_body_state state = fixture_state(&fixture, puck);
        cr_assert(state.angular_velocity.y < 1 || state.velocity.x > 0.05f);
    }
    assert_near(fixture_state(&fixture, puck).velocity.x, 0, 1e-4);
    fixture_close(&fixture);
}

InvariantTest(friction, a_conveyor_carries_a_crate_and_spins_a_ball)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_add(&fixture, fixture_box(40, 1, 10), {0, -0.5, 0}, .type = CAIRN_BODY_STATIC,
                .surface_velocity = {0.02f, 0, 0});
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.5, 0});
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.5f), {0, 0.5, 3});
    fixture_run(&fixture, 5);
    assert_near(fixture_position(&fixture, crate).x, 0.1, 0.001);
    assert_near(fixture_state(&fixture, ball).velocity.x, 0.02 * 2 / 7, 1e-4);
    fixture_close(&fixture);
}
