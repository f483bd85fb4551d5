#include "tests/server/physics/lab.h"

static const cairn_body_handle world = {0};
static const cairn_position origin = {0};
static const cairn_vec3 y_axis = {0, 1, 0};
static const cairn_vec3 z_axis = {0, 0, 1};

static float position_of(const cairn_lab *lab, cairn_joint_handle joint)
{
    return cairn_joint_get_state(lab->physics, joint).position;
}

Test(joints, a_hinged_pendulum_keeps_time_and_its_swing)
{
    cairn_lab lab = lab_open();
    const double start = 2 * sin(10 * DEGREE);
    const cairn_body_handle bob =
        lab_add(&lab, lab_sphere(0.1f), {start, -2 * cos(10 * DEGREE), 0});
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_HINGE, bob, world, origin, z_axis));
    const double period = 2 * CAIRN_PI * sqrt(2.002 / G) * 1.0019;
    lab_run(&lab, 10 * period);
    assert_near(lab_position(&lab, bob).x, start, 0.003);
    lab_run(&lab, period / 4);
    assert_near(lab_position(&lab, bob).x, 0, 0.015);
    lab_close(&lab);
}

Test(joints, a_rod_keeps_its_length_and_a_rope_only_its_greatest)
{
    cairn_lab lab = lab_open();
    const cairn_body_handle on_rod = lab_add(&lab, lab_sphere(0.1f), {1, 1, 0});
    const cairn_body_handle on_rope = lab_add(&lab, lab_sphere(0.1f), {1, 1, 5});
    const cairn_joint_handle rod =
        lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_DISTANCE, on_rod, world, origin, z_axis));
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_DISTANCE, on_rope, world,
                                        (cairn_position){0, 0, 5}, z_axis);
    def.limits = (cairn_joint_limits){true, 0, 2};
    const cairn_joint_handle rope = lab_join(&lab, def);
    float shortest = 2;
    for (LAB_STEPS(&lab, 5)) {
        assert_near(position_of(&lab, rod), sqrt(2), 0.001);
        cr_assert_lt(position_of(&lab, rope), 2.001f);
        shortest = cairn_min(shortest, position_of(&lab, rope));
    }
    assert_near(shortest, 1, 0.01);
    lab_close(&lab);
}

Test(joints, limits_stop_a_hinge_a_slider_and_a_ball)
{
    const struct {
        cairn_joint_type type;
        cairn_vec3 axis;
        float end;
    } kinds[] = {{CAIRN_JOINT_HINGE, {0, 0, 1}, -0.5f},
                 {CAIRN_JOINT_SLIDER, {0, -1, 0}, 0.7f},
                 {CAIRN_JOINT_BALL, {1, 0, 0}, 0.7f}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(kinds); i++) {
        cairn_lab lab = lab_open();
        cairn_joint_def def = lab_joint_def(&lab, kinds[i].type, lab_add(&lab, .at = {2, 0, 0}),
                                            world, origin, kinds[i].axis);
        def.limits = (cairn_joint_limits){true, -0.5f, 0.7f};
        const cairn_joint_handle joint = lab_join(&lab, def);
        for (LAB_STEPS(&lab, 2)) {
            cr_assert_lt(position_of(&lab, joint) / kinds[i].end, 1.001f);
        }
        assert_near(position_of(&lab, joint), kinds[i].end, 0.001);
        cr_assert_eq(lab_awake(&lab), 0);
        lab_close(&lab);
    }
}

Test(joints, a_motor_reaches_its_speed_within_its_force)
{
    cairn_lab lab = lab_open();
    const cairn_body_handle wheel = lab_add(&lab, .mass = 6); /* its inertia is 1 */
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_HINGE, wheel, world, origin, z_axis);
    def.motor = (cairn_joint_motor){10, 2};
    const cairn_joint_handle joint = lab_join(&lab, def);
    lab_run(&lab, 3);
    assert_near(lab_state(&lab, wheel).angular_velocity.z, 6, 0.01);
    lab_run(&lab, 4);
    assert_near(lab_state(&lab, wheel).angular_velocity.z, 10, 0.001);
    assert_near(position_of(&lab, joint), 25 + 20, 0.05);
    lab_close(&lab);
}

Test(joints, a_slow_motor_never_sleeps_until_it_stalls)
{
    cairn_lab lab = lab_open();
    cairn_joint_def def =
        lab_joint_def(&lab, CAIRN_JOINT_SLIDER, lab_add(&lab, .mass = 1), world, origin, y_axis);
    def.motor = (cairn_joint_motor){0.01f, 100};
    def.limits = (cairn_joint_limits){true, -1, 0.05f};
    const cairn_joint_handle joint = lab_join(&lab, def);
    assert_near(lab_run_to_sleep(&lab, 10), 5.5, 0.1);
    assert_near(position_of(&lab, joint), 0.05, 1e-4);
    lab_close(&lab);
}

Test(joints, a_spring_swings_at_its_frequency_wherever_the_mass_is)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle door = lab_add(&lab, .at = {3, 0, 0});
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_HINGE, door, world, origin, y_axis);
    def.spring = (cairn_joint_spring){1, 0};
    def.rest = 0.2f;
    const cairn_joint_handle joint = lab_join(&lab, def);
    lab_run(&lab, 0.5);
    assert_near(position_of(&lab, joint), 0.4, 0.005);
    lab_run(&lab, 1.75);
    assert_near(position_of(&lab, joint), 0.2, 0.005);
    lab_close(&lab);
}

static cairn_body_handle add_chain(cairn_lab *lab, cairn_joint_type type, int links,
                                   float last_mass)
{
    cairn_body_handle previous = world;
    for (int i = 0; i < links; i++) {
        const cairn_body_handle link =
            lab_add(lab, lab_box(0.5f, 0.2f, 0.2f), {0.5 * i + 0.25, 0, 0},
                    .mass = i == links - 1 ? last_mass : 1);
        lab_join(lab,
                 lab_joint_def(lab, type, link, previous, (cairn_position){0.5 * i, 0, 0}, z_axis));
        previous = link;
    }
    return previous;
}

Test(joints, a_chain_with_a_heavy_end_hardly_stretches_and_gains_no_energy)
{
    cairn_lab lab = lab_open();
    const cairn_body_handle weight = add_chain(&lab, CAIRN_JOINT_BALL, 10, 100);
    for (LAB_STEPS(&lab, 4)) {
        cr_assert_lt(vec3_length(position_to_vec3(lab_position(&lab, weight))), 4.751f);
        cr_assert_lt(lab_total(&lab).energy, 1);
    }
    lab_close(&lab);
}

Test(joints, welded_links_hold_out_straight_and_sleep)
{
    cairn_lab lab = lab_open();
    add_chain(&lab, CAIRN_JOINT_FIXED, 10, 100);
    assert_near(lab_run_for_drift(&lab, 3), 0, 0.001);
    cr_assert_eq(lab_awake(&lab), 0);
    lab_close(&lab);
}

Test(joints, a_gyroscope_precesses)
{
    cairn_lab lab = lab_open();
    const cairn_quat tilt = lab_turn(z_axis, -30);
    const cairn_vec3 axis = quat_rotate(tilt, y_axis);
    const cairn_body_handle wheel =
        lab_add(&lab, lab_cylinder(0.5f, 0.1f), position_add(origin, vec3_scale(axis, 0.5f)), tilt,
                .spin = vec3_scale(axis, 100));
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_BALL, wheel, world, origin, y_axis));
    lab_run(&lab, 2);
    const cairn_position end = lab_position(&lab, wheel);
    assert_near(atan2(-end.z, end.x), 2 * G * 0.5 / (0.125 * 100), 0.03);
    assert_near(end.y, 0.5 * cos(30 * DEGREE), 0.02);
    lab_close(&lab);
}

Test(joints, one_breaks_only_beyond_its_force)
{
    for (int mass = 9; mass <= 11; mass += 2) {
        cairn_lab lab = lab_open();
        cairn_joint_def def =
            lab_joint_def(&lab, CAIRN_JOINT_BALL, lab_add(&lab, .mass = (float)mass), world,
                          (cairn_position){0, 1, 0}, y_axis);
        def.break_force = (float)(10 * G);
        const cairn_joint_handle joint = lab_join(&lab, def);
        lab_run(&lab, 1);
        cr_assert_eq(cairn_joint_exists(lab.physics, joint), mass < 10);
        cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_JOINT_BROKEN), mass > 10);
        cr_assert_eq(lab_awake(&lab), mass > 10);
        lab_close(&lab);
    }
}

Test(joints, one_that_breaks_takes_nothing_from_the_blow_and_spares_a_stronger_one)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle post = lab_add(&lab, .at = {0, -2, 0}, .mass = 10);
    const cairn_body_handle pane = lab_add(&lab, lab_box(0.02f, 1, 1), .mass = 1);
    const cairn_body_handle ball =
        lab_add(&lab, lab_sphere(0.3f), {-2, 0, 0}, .velocity = {20, 0, 0}, .mass = 1000);
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_FIXED, pane, post, origin, y_axis);
    def.break_force = 100;
    const cairn_joint_handle weak = lab_join(&lab, def);
    def = lab_joint_def(&lab, CAIRN_JOINT_FIXED, post, world, lab_position(&lab, post), y_axis);
    def.break_force = 1000;
    const cairn_joint_handle strong = lab_join(&lab, def);
    lab_run(&lab, 0.5);
    assert_near(lab_state(&lab, ball).velocity.x, 20 * 1000.0 / 1001, 0.01);
    cr_assert_not(cairn_joint_exists(lab.physics, weak));
    cr_assert(cairn_joint_exists(lab.physics, strong));
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_JOINT_BROKEN), 1);
    lab_close(&lab);
}

Test(joints, welded_plates_meet_in_the_step_in_which_their_welds_break)
{
    cairn_lab lab = lab_open_weightless();
    cairn_physics_select_events(lab.physics, UINT32_MAX);
    cairn_body_handle behind = world;
    for (int i = 2; i >= 0; i--) {
        const cairn_body_handle plate =
            lab_add(&lab, lab_box(0.05f, 1, 1), {0.05 * i, 0, 0}, .mass = 10);
        cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_FIXED, plate, behind, origin, y_axis);
        def.break_force = 1000;
        lab_join(&lab, def);
        behind = plate;
    }
    lab_run(&lab, 0.1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_BEGIN), 0);
    lab_add(&lab, lab_sphere(0.2f), {-1, 0, 0}, .velocity = {20, 0, 0}, .mass = 100);
    lab_run(&lab, 0.1);
    for (uint32_t i = 1; i < lab.bodies.count; i++) {
        cr_assert_gt(lab_position(&lab, lab.bodies.items[i - 1]).x,
                     lab_position(&lab, lab.bodies.items[i]).x + 0.045);
        assert_near(lab_state(&lab, lab.bodies.items[i]).velocity.x, 20 * 100.0 / 130, 0.1);
    }
    lab_close(&lab);
}

Test(joints, a_blow_that_breaks_a_weld_is_told_as_a_contact)
{
    cairn_lab lab = lab_open_grounded();
    cairn_physics_select_events(lab.physics, UINT32_MAX);
    const cairn_body_handle crate =
        lab_add(&lab, .at = {0, 0.5, 0}, .velocity = {0, -5, 0}, .mass = 10, .restitution = 0.8f);
    cairn_joint_def def =
        lab_joint_def(&lab, CAIRN_JOINT_FIXED, crate, lab.bodies.items[0], origin, y_axis);
    def.break_force = 200;
    lab_join(&lab, def);
    lab_run(&lab, 0.2);
    cr_assert_gt(lab_position(&lab, crate).y, 1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_BEGIN), 1);
    lab_close(&lab);
}

Test(joints, a_spring_with_no_damping_keeps_its_swing)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle crate = lab_add(&lab, .velocity = {0, 1, 0});
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_SLIDER, crate, world, origin, y_axis);
    def.spring.frequency = 5;
    lab_join(&lab, def);
    lab_run(&lab, 10);
    const double stretch = lab_position(&lab, crate).y * 2 * CAIRN_PI * 5;
    assert_near(hypot(lab_state(&lab, crate).velocity.y, stretch), 1, 0.03);
    lab_close(&lab);
}

Test(joints, a_chain_of_undamped_springs_gains_no_energy)
{
    const cairn_joint_type types[] = {CAIRN_JOINT_BALL, CAIRN_JOINT_FIXED, CAIRN_JOINT_HINGE};
    for (size_t kind = 0; kind < CAIRN_COUNT_OF(types); kind++) {
        cairn_lab lab = lab_open();
        cairn_body_handle last = world;
        for (int i = 0; i < 6; i++) {
            const cairn_body_handle link =
                lab_add(&lab, lab_box(0.5f, 0.1f, 0.15f), {0.25 + 0.5 * i, 0, 0},
                        .velocity = {0, 0, 0.2f * (float)i});
            cairn_joint_def def = lab_joint_def(&lab, types[kind], link, last,
                                                (cairn_position){0.5 * i, 0, 0}, z_axis);
            def.spring.frequency = 4;
            lab_join(&lab, def);
            last = link;
        }
        const lab_totals start = lab_total(&lab);
        for (LAB_STEPS(&lab, 8)) {
            cr_assert_lt(lab_total(&lab).energy, start.energy + 0.1 * start.mass, "kind %zu", kind);
        }
        lab_close(&lab);
    }
}

Test(joints, a_fast_rotor_keeps_its_speed)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle blade = lab_add(&lab, lab_box(2, 0.1f, 0.1f), {1, 0, 0},
                                            .velocity = {0, 40, 0}, .spin = {0, 0, 40});
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_HINGE, blade, world, origin, z_axis));
    lab_run(&lab, 10);
    assert_near(lab_state(&lab, blade).angular_velocity.z, 40, 0.1);
    lab_close(&lab);
}

Test(joints, joined_bodies_pass_through_each_other_until_the_joint_goes)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle a = lab_add(&lab, .at = {0.25, 0, 0});
    const cairn_body_handle b = lab_add(&lab, .at = {-0.25, 0, 0});
    const cairn_joint_handle joint = lab_join(
        &lab, lab_joint_def(&lab, CAIRN_JOINT_SLIDER, a, b, origin, (cairn_vec3){1, 0, 0}));
    assert_near(lab_run_for_drift(&lab, 1), 0, 1e-6);
    cairn_joint_destroy(lab.physics, joint);
    lab_run(&lab, 1);
    assert_near(lab_position(&lab, a).x - lab_position(&lab, b).x, 1, 0.002);
    lab_close(&lab);
}

Test(joints, a_grab_pulls_a_body_to_its_target)
{
    cairn_error error;
    cairn_lab lab = lab_open();
    const cairn_body_handle crate = lab_add(&lab, .mass = 5);
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_GRAB, crate, world, origin, y_axis);
    const cairn_joint_handle grab = lab_join(&lab, def);
    def.frames.b.position = (cairn_position){3, 0, 0};
    cr_assert(cairn_joint_set_def(lab.physics, grab, &def, &error));
    lab_run(&lab, 2);
    assert_near(lab_position(&lab, crate).x, 3, 0.001);
    assert_near(lab_position(&lab, crate).y, -G / pow(2 * CAIRN_PI * 5, 2), 0.001);
    lab_close(&lab);
}

Test(joints, a_motor_turns_a_heavy_arm_through_a_tiny_hub)
{
    cairn_lab lab = lab_open();
    const cairn_body_handle hub = lab_add(&lab, lab_sphere(0.05f), .mass = 1);
    const cairn_body_handle arm = lab_add(&lab, .at = {2, 0, 0}, .mass = 1000);
    cairn_joint_def def = lab_joint_def(&lab, CAIRN_JOINT_HINGE, hub, world, origin, y_axis);
    def.motor = (cairn_joint_motor){1, 4166.7f}; /* as much as the arm's inertia */
    lab_join(&lab, def);
    lab_join(&lab,
             lab_joint_def(&lab, CAIRN_JOINT_FIXED, arm, hub, (cairn_position){1, 0, 0}, y_axis));
    lab_run(&lab, 0.5);
    assert_near(lab_state(&lab, arm).angular_velocity.y, 0.5, 0.005);
    lab_run(&lab, 1);
    assert_near(lab_state(&lab, arm).angular_velocity.y, 1, 0.001);
    assert_near(lab_position(&lab, arm).y, 0, 0.001);
    lab_close(&lab);
}

Test(joints, a_bridge_that_closes_a_loop_bears_a_load)
{
    cairn_lab lab = lab_open();
    cairn_body_handle previous = world;
    for (int i = 0; i < 8; i++) {
        const double sag = -0.2 * (i < 4 ? i : 8 - i);
        const cairn_body_handle plank =
            lab_add(&lab, lab_box(0.9f, 0.1f, 2), {i + 0.5, sag + (i < 4 ? -0.1 : 0.1), 0},
                    .mass = 10, .damping = 2);
        lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_HINGE, plank, previous,
                                     (cairn_position){i, sag, 0}, z_axis));
        previous = plank;
    }
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_HINGE, previous, world,
                                 (cairn_position){8, 0, 0}, z_axis));
    const cairn_body_handle load =
        lab_add(&lab, lab_sphere(0.4f), {4, 0, 0}, .mass = 300, .damping = 1);
    cr_assert_lt(lab_run_to_sleep(&lab, 20), 20);
    assert_near(lab_position(&lab, load).y, -0.25, 0.1);
    lab_close(&lab);
}
