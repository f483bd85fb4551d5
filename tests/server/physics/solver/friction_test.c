#include "tests/server/physics/lab.h"

Test(friction, sliding_follows_coulomb_in_any_direction)
{
    for (int heading = 0; heading < 90; heading += 15) {
        cairn_lab lab = lab_open_grounded();
        const cairn_vec3 way = {(float)cos(heading * DEGREE), 0, (float)sin(heading * DEGREE)};
        const cairn_body_handle slab =
            lab_add(&lab, lab_box(1, 0.2f, 1), {0, 0.1, 0}, .velocity = vec3_scale(way, 5));
        lab_run(&lab, 2);
        const cairn_position end = lab_position(&lab, slab);
        assert_near(end.x * way.x + end.z * way.z, 25 / (2 * 0.6 * G), 0.02);
        assert_near(end.z * way.x - end.x * way.z, 0, 0.001);
        lab_close(&lab);
    }
}

Test(friction, a_slab_holds_just_under_the_angle_of_friction_and_slides_just_over)
{
    const double angles[] = {30.8, 31.2}; /* atan(0.6) is 30.96° */
    for (size_t i = 0; i < CAIRN_COUNT_OF(angles); i++) {
        cairn_lab lab = lab_open_grounded();
        lab_forbid_sleep(&lab);
        lab_slope(&lab, angles[i]);
        const cairn_body_handle slab = lab_add(&lab, lab_box(1, 0.4f, 1), {0, 0.2, 0});
        lab_run(&lab, 10);
        const double pull = G * (sin(angles[i] * DEGREE) - 0.6 * cos(angles[i] * DEGREE));
        assert_near(lab_position(&lab, slab).x, 50 * fmax(pull, 0), pull > 0 ? 0.03 : 0.0005);
        lab_close(&lab);
    }
}

Test(friction, round_shapes_roll_downhill_by_their_inertia)
{
    cairn_lab lab = lab_open_grounded();
    lab_slope(&lab, 2);
    const cairn_body_handle ball = lab_add(&lab, lab_sphere(0.5f), {0, 0.5, 5});
    const cairn_body_handle drum =
        lab_add(&lab, lab_cylinder(0.5f, 1), {0, 0.5, 0}, lab_turn((cairn_vec3){1, 0, 0}, 90));
    lab_run(&lab, 5);
    assert_near(lab_position(&lab, ball).x, 12.5 * G * sin(2 * DEGREE) * 5 / 7, 0.01);
    assert_near(lab_position(&lab, drum).x, 12.5 * G * sin(2 * DEGREE) * 2 / 3, 0.01);
    lab_close(&lab);
}

Test(friction, rolling_resistance_stops_a_ball)
{
    cairn_lab lab = lab_open_grounded();
    const cairn_body_handle ball =
        lab_add(&lab, lab_sphere(0.5f), {0, 0.5, 0}, .velocity = {2, 0, 0}, .spin = {0, 0, -4},
                .rolling_resistance = 0.05f);
    cr_assert_lt(lab_run_to_sleep(&lab, 8), 8);
    assert_near(lab_position(&lab, ball).x, 4 / (2 * 0.05 * G * 5 / 7), 0.05);
    lab_close(&lab);
}

Test(friction, a_spinning_crate_stops_where_it_stands)
{
    cairn_lab lab = lab_open_grounded();
    lab_add(&lab, .at = {0, 0.5, 0}, .spin = {0, 5, 0});
    assert_near(lab_run_for_drift(&lab, 1.5), 0, 0.001);
    cr_assert_eq(lab_awake(&lab), 0);
    lab_close(&lab);
}

Test(friction, a_turntable_carries_its_rider_round)
{
    cairn_lab lab = lab_open();
    lab_add(&lab, lab_cylinder(5, 1), {0, -0.5, 0}, .spin = {0, 1, 0},
            .type = CAIRN_BODY_KINEMATIC);
    const cairn_body_handle rider =
        lab_add(&lab, .at = {3, 0.5, 0}, .velocity = {0, 0, -3}, .spin = {0, 1, 0});
    lab_run(&lab, 10);
    assert_near(lab_position(&lab, rider).x, 3 * cos(10), 0.02);
    assert_near(lab_position(&lab, rider).z, -3 * sin(10), 0.02);
    lab_close(&lab);
}

Test(friction, a_tilted_top_stays_up_and_in_place)
{
    cairn_error error;
    const cairn_shape_def disc = lab_cylinder(0.5f, 0.1f);
    const cairn_shape_def spindle = lab_capsule(0.03f, 0.6f);
    const cairn_transform centred = {.rotation = CAIRN_QUAT_IDENTITY};
    const cairn_shape_child parts[] = {{cairn_shape_create(&disc, &error), centred},
                                       {cairn_shape_create(&spindle, &error), centred}};
    const cairn_quat tilt = lab_turn((cairn_vec3){0, 0, 1}, 15);
    cairn_lab lab = lab_open_grounded();
    const cairn_body_handle top =
        lab_add(&lab, {CAIRN_SHAPE_COMPOUND, .children = parts, .child_count = 2}, {0, 0.32, 0},
                tilt, .spin = quat_rotate(tilt, (cairn_vec3){0, 100, 0}));
    for (LAB_STEPS(&lab, 3)) {
        assert_near(lab_position(&lab, top).y, 0.32, 0.015);
        assert_near(vec3_length(lab_state(&lab, top).velocity), 0, 1.2); /* its tip rolls */
    }
    cairn_shape_release(parts[0].shape);
    cairn_shape_release(parts[1].shape);
    lab_close(&lab);
}

Test(friction, a_kinematic_roller_does_not_lift_its_load)
{
    cairn_lab lab = lab_open();
    lab_add(&lab, lab_cylinder(0.25f, 2), {0, -0.25, 0}, lab_turn((cairn_vec3){1, 0, 0}, 90),
            .spin = {0, 0, -20}, .type = CAIRN_BODY_KINEMATIC, .slippery = true);
    const cairn_body_handle crate = lab_add(&lab, lab_box(2, 0.5f, 1), {0, 0.25, 0});
    for (LAB_STEPS(&lab, 0.5)) {
        assert_near(lab_position(&lab, crate).y, 0.25, 0.001);
    }
    lab_close(&lab);
}
