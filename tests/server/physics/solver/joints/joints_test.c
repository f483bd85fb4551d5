#include "tests/server/physics/fixture.h"

static const cairn_body_handle world = {0};
static const cairn_position origin = {0};
static const cairn_vec3 y_axis = {0, 1, 0};
static const cairn_vec3 z_axis = {0, 0, 1};

static float position_of(const physics_fixture *fixture, cairn_joint_handle joint)
{
    return cairn_joint_get_state(fixture->physics, joint).position;
}

Test(joints, a_hinged_pendulum_keeps_time_and_its_swing)
{
    physics_fixture fixture = fixture_open();
    const double start = 2 * sin(10 * DEGREE);
    const cairn_body_handle bob =
        fixture_add(&fixture, fixture_sphere(0.1f), {start, -2 * cos(10 * DEGREE), 0});
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, bob, world, origin, z_axis));
    const double period = 2 * CAIRN_PI * sqrt(2.002 / G) * 1.0019;
    fixture_run(&fixture, 10 * period);
    assert_near(fixture_position(&fixture, bob).x, start, 0.003);
    fixture_run(&fixture, period / 4);
    assert_near(fixture_position(&fixture, bob).x, 0, 0.015);
    fixture_close(&fixture);
}

Test(joints, a_rod_keeps_its_length_and_a_rope_only_its_greatest)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle on_rod = fixture_add(&fixture, fixture_sphere(0.1f), {1, 1, 0});
    const cairn_body_handle on_rope = fixture_add(&fixture, fixture_sphere(0.1f), {1, 1, 5});
    const cairn_joint_handle rod = fixture_join(
        &fixture, fixture_joint_def(&fixture, CAIRN_JOINT_DISTANCE, on_rod, world, origin, z_axis));
    cairn_joint_def def = fixture_joint_def(&fixture, CAIRN_JOINT_DISTANCE, on_rope, world,
                                            (cairn_position){0, 0, 5}, z_axis);
    def.limits = (cairn_joint_limits){true, 0, 2};
    const cairn_joint_handle rope = fixture_join(&fixture, def);
    float shortest = 2;
    for (FIXTURE_STEPS(&fixture, 5)) {
        assert_near(position_of(&fixture, rod), sqrt(2), 0.001);
        cr_assert_lt(position_of(&fixture, rope), 2.001f);
        shortest = cairn_min(shortest, position_of(&fixture, rope));
    }
    assert_near(shortest, 1, 0.01);
    fixture_close(&fixture);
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
        physics_fixture fixture = fixture_open();
        cairn_joint_def def =
            fixture_joint_def(&fixture, kinds[i].type, fixture_add(&fixture, .at = {2, 0, 0}),
                              world, origin, kinds[i].axis);
        def.limits = (cairn_joint_limits){true, -0.5f, 0.7f};
        const cairn_joint_handle joint = fixture_join(&fixture, def);
        for (FIXTURE_STEPS(&fixture, 2)) {
            cr_assert_lt(position_of(&fixture, joint) / kinds[i].end, 1.001f);
        }
        assert_near(position_of(&fixture, joint), kinds[i].end, 0.001);
        cr_assert_eq(fixture_awake(&fixture), 0);
        fixture_close(&fixture);
    }
}

Test(joints, a_motor_reaches_its_speed_within_its_force)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle wheel = fixture_add(&fixture, .mass = 6); /* its inertia is 1 */
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, wheel, world, origin, z_axis);
    def.motor = (cairn_joint_motor){10, 2};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    fixture_run(&fixture, 3);
    assert_near(fixture_state(&fixture, wheel).angular_velocity.z, 6, 0.01);
    fixture_run(&fixture, 4);
    assert_near(fixture_state(&fixture, wheel).angular_velocity.z, 10, 0.001);
    assert_near(position_of(&fixture, joint), 25 + 20, 0.05);
    fixture_close(&fixture);
}

Test(joints, a_slow_motor_never_sleeps_until_it_stalls)
{
    physics_fixture fixture = fixture_open();
    cairn_joint_def def = fixture_joint_def(
        &fixture, CAIRN_JOINT_SLIDER, fixture_add(&fixture, .mass = 1), world, origin, y_axis);
    def.motor = (cairn_joint_motor){0.01f, 100};
    def.limits = (cairn_joint_limits){true, -1, 0.05f};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    assert_near(fixture_run_to_sleep(&fixture, 10), 5.5, 0.1);
    assert_near(position_of(&fixture, joint), 0.05, 1e-4);
    fixture_close(&fixture);
}

Test(joints, a_spring_swings_at_its_frequency_wherever_the_mass_is)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle door = fixture_add(&fixture, .at = {3, 0, 0});
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, door, world, origin, y_axis);
    def.spring = (cairn_joint_spring){1, 0};
    def.rest = 0.2f;
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    fixture_run(&fixture, 0.5);
    assert_near(position_of(&fixture, joint), 0.4, 0.005);
    fixture_run(&fixture, 1.75);
    assert_near(position_of(&fixture, joint), 0.2, 0.005);
    fixture_close(&fixture);
}

static cairn_body_handle add_chain(physics_fixture *fixture, cairn_joint_type type, int links,
                                   float last_mass)
{
    cairn_body_handle previous = world;
    for (int i = 0; i < links; i++) {
        const cairn_body_handle link =
            fixture_add(fixture, fixture_box(0.5f, 0.2f, 0.2f), {0.5 * i + 0.25, 0, 0},
                        .mass = i == links - 1 ? last_mass : 1);
        fixture_join(fixture, fixture_joint_def(fixture, type, link, previous,
                                                (cairn_position){0.5 * i, 0, 0}, z_axis));
        previous = link;
    }
    return previous;
}

Test(joints, a_chain_with_a_heavy_end_hardly_stretches_and_gains_no_energy)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle weight = add_chain(&fixture, CAIRN_JOINT_BALL, 10, 100);
    for (FIXTURE_STEPS(&fixture, 4)) {
        cr_assert_lt(vec3_length(position_to_vec3(fixture_position(&fixture, weight))), 4.751f);
        /* Velocities lag positions by half a sub-step, so a rising weight seems to have more. */
        const fixture_totals totals = fixture_total(&fixture);
        cr_assert_lt(totals.energy - G * totals.momentum.y * fixture.dt / 12, 1);
    }
    fixture_close(&fixture);
}

Test(joints, welded_links_hold_out_straight_and_sleep)
{
    physics_fixture fixture = fixture_open();
    add_chain(&fixture, CAIRN_JOINT_FIXED, 10, 100);
    assert_near(fixture_run_for_drift(&fixture, 3), 0, 0.001);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

Test(joints, a_gyroscope_precesses)
{
    physics_fixture fixture = fixture_open();
    const cairn_quat tilt = fixture_turn(z_axis, -30);
    const cairn_vec3 axis = quat_rotate(tilt, y_axis);
    const cairn_body_handle wheel = fixture_add(&fixture, fixture_cylinder(0.5f, 0.1f),
                                                position_add(origin, vec3_scale(axis, 0.5f)), tilt,
                                                .spin = vec3_scale(axis, 100));
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_BALL, wheel, world, origin, y_axis));
    fixture_run(&fixture, 2);
    const cairn_position end = fixture_position(&fixture, wheel);
    assert_near(atan2(-end.z, end.x), 2 * G * 0.5 / (0.125 * 100), 0.03);
    assert_near(end.y, 0.5 * cos(30 * DEGREE), 0.02);
    fixture_close(&fixture);
}

Test(joints, a_fast_gyroscope_stays_level_and_keeps_its_spin)
{
    const float radius = 0.05f;
    const float arm = 0.04f;
    for (int spin = 100; spin <= 400; spin *= 2) {
        physics_fixture fixture = fixture_open();
        const float rate = (float)G * arm / (radius * radius / 2 * (float)spin);
        const cairn_body_handle wheel = fixture_add(
            &fixture, fixture_cylinder(radius, 0.01f), {arm, 0, 0}, fixture_turn(z_axis, -90),
            .velocity = {0, 0, -rate * arm}, .spin = {(float)spin, rate, 0});
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, CAIRN_JOINT_BALL, wheel, world, origin, y_axis));
        fixture_run(&fixture, 5);
        assert_near(asin(fixture_position(&fixture, wheel).y / arm), 0, 2 * DEGREE);
        assert_near(vec3_length(fixture_state(&fixture, wheel).angular_velocity), spin,
                    0.01 * spin);
        fixture_close(&fixture);
    }
}

Test(joints, a_fast_blade_on_a_hinge_keeps_its_speed)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle blade = fixture_add(&fixture, fixture_box(1, 0.05f, 0.1f), {0.5, 0, 0},
                                                .velocity = {0, 0, -75}, .spin = {0, 150, 0});
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, blade, world, origin, y_axis));
    fixture_run(&fixture, 3);
    assert_near(fixture_state(&fixture, blade).angular_velocity.y, 150, 1.5);
    fixture_close(&fixture);
}

Test(joints, one_breaks_only_beyond_its_force)
{
    for (int mass = 9; mass <= 11; mass += 2) {
        physics_fixture fixture = fixture_open();
        cairn_joint_def def = fixture_joint_def(&fixture, CAIRN_JOINT_BALL,
                                                fixture_add(&fixture, .mass = (float)mass), world,
                                                (cairn_position){0, 1, 0}, y_axis);
        def.break_force = (float)(10 * G);
        const cairn_joint_handle joint = fixture_join(&fixture, def);
        fixture_run(&fixture, 1);
        cr_assert_eq(cairn_joint_exists(fixture.physics, joint), mass < 10);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_JOINT_BROKEN), mass > 10);
        cr_assert_eq(fixture_awake(&fixture), mass > 10);
        fixture_close(&fixture);
    }
}

Test(joints, one_that_breaks_takes_nothing_from_the_blow_and_spares_a_stronger_one)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle post = fixture_add(&fixture, .at = {0, -2, 0}, .mass = 10);
    const cairn_body_handle pane = fixture_add(&fixture, fixture_box(0.02f, 1, 1), .mass = 1);
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.3f), {-2, 0, 0},
                                               .velocity = {20, 0, 0}, .mass = 1000);
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, pane, post, origin, y_axis);
    def.break_force = 100;
    const cairn_joint_handle weak = fixture_join(&fixture, def);
    def = fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, post, world,
                            fixture_position(&fixture, post), y_axis);
    def.break_force = 1000;
    const cairn_joint_handle strong = fixture_join(&fixture, def);
    fixture_run(&fixture, 0.5);
    assert_near(fixture_state(&fixture, ball).velocity.x, 20 * 1000.0 / 1001, 0.01);
    cr_assert_not(cairn_joint_exists(fixture.physics, weak));
    cr_assert(cairn_joint_exists(fixture.physics, strong));
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_JOINT_BROKEN), 1);
    fixture_close(&fixture);
}

Test(joints, welded_plates_meet_in_the_step_in_which_their_welds_break)
{
    physics_fixture fixture = fixture_open_weightless();
    cairn_physics_select_events(fixture.physics, UINT32_MAX);
    cairn_body_handle behind = world;
    for (int i = 2; i >= 0; i--) {
        const cairn_body_handle plate =
            fixture_add(&fixture, fixture_box(0.05f, 1, 1), {0.05 * i, 0, 0}, .mass = 10);
        cairn_joint_def def =
            fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, plate, behind, origin, y_axis);
        def.break_force = 1000;
        fixture_join(&fixture, def);
        behind = plate;
    }
    fixture_run(&fixture, 0.1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 0);
    fixture_add(&fixture, fixture_sphere(0.2f), {-1, 0, 0}, .velocity = {20, 0, 0}, .mass = 100);
    fixture_run(&fixture, 0.1);
    for (uint32_t i = 1; i < fixture.bodies.count; i++) {
        cr_assert_gt(fixture_position(&fixture, fixture.bodies.items[i - 1]).x,
                     fixture_position(&fixture, fixture.bodies.items[i]).x + 0.045);
        assert_near(fixture_state(&fixture, fixture.bodies.items[i]).velocity.x, 20 * 100.0 / 130,
                    0.1);
    }
    fixture_close(&fixture);
}

Test(joints, a_blow_that_breaks_a_weld_is_told_as_a_contact)
{
    physics_fixture fixture = fixture_open_grounded();
    cairn_physics_select_events(fixture.physics, UINT32_MAX);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.5, 0}, .velocity = {0, -5, 0},
                                                .mass = 10, .restitution = 0.8f);
    cairn_joint_def def = fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, crate,
                                            fixture.bodies.items[0], origin, y_axis);
    def.break_force = 200;
    fixture_join(&fixture, def);
    fixture_run(&fixture, 0.2);
    cr_assert_gt(fixture_position(&fixture, crate).y, 1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 1);
    fixture_close(&fixture);
}

Test(joints, a_spring_with_no_damping_keeps_its_swing)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle crate = fixture_add(&fixture, .velocity = {0, 1, 0});
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_SLIDER, crate, world, origin, y_axis);
    def.spring.frequency = 5;
    fixture_join(&fixture, def);
    fixture_run(&fixture, 10);
    const double stretch = fixture_position(&fixture, crate).y * 2 * CAIRN_PI * 5;
    assert_near(hypot(fixture_state(&fixture, crate).velocity.y, stretch), 1, 0.03);
    fixture_close(&fixture);
}

Test(joints, a_chain_of_undamped_springs_gains_no_energy)
{
    const cairn_joint_type types[] = {CAIRN_JOINT_BALL, CAIRN_JOINT_FIXED, CAIRN_JOINT_HINGE};
    for (size_t kind = 0; kind < CAIRN_COUNT_OF(types); kind++) {
        physics_fixture fixture = fixture_open();
        cairn_body_handle last = world;
        for (int i = 0; i < 6; i++) {
            const cairn_body_handle link =
                fixture_add(&fixture, fixture_box(0.5f, 0.1f, 0.15f), {0.25 + 0.5 * i, 0, 0},
                            .velocity = {0, 0, 0.2f * (float)i});
            cairn_joint_def def = fixture_joint_def(&fixture, types[kind], link, last,
                                                    (cairn_position){0.5 * i, 0, 0}, z_axis);
            def.spring.frequency = 4;
            fixture_join(&fixture, def);
            last = link;
        }
        const fixture_totals start = fixture_total(&fixture);
        for (FIXTURE_STEPS(&fixture, 8)) {
            cr_assert_lt(fixture_total(&fixture).energy, start.energy + 0.1 * start.mass,
                         "kind %zu", kind);
        }
        fixture_close(&fixture);
    }
}

Test(joints, a_fast_rotor_keeps_its_speed)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle blade = fixture_add(&fixture, fixture_box(2, 0.1f, 0.1f), {1, 0, 0},
                                                .velocity = {0, 40, 0}, .spin = {0, 0, 40});
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, blade, world, origin, z_axis));
    fixture_run(&fixture, 10);
    assert_near(fixture_state(&fixture, blade).angular_velocity.z, 40, 0.1);
    fixture_close(&fixture);
}

Test(joints, joined_bodies_pass_through_each_other_until_the_joint_goes)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle a = fixture_add(&fixture, .at = {0.25, 0, 0});
    const cairn_body_handle b = fixture_add(&fixture, .at = {-0.25, 0, 0});
    const cairn_joint_handle joint =
        fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_SLIDER, a, b, origin,
                                                 (cairn_vec3){1, 0, 0}));
    assert_near(fixture_run_for_drift(&fixture, 1), 0, 1e-6);
    cairn_joint_destroy(fixture.physics, joint);
    fixture_run(&fixture, 1);
    assert_near(fixture_position(&fixture, a).x - fixture_position(&fixture, b).x, 1, 0.002);
    fixture_close(&fixture);
}

Test(joints, a_grab_pulls_a_body_to_its_target)
{
    cairn_error error;
    physics_fixture fixture = fixture_open();
    const cairn_body_handle crate = fixture_add(&fixture, .mass = 5);
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_GRAB, crate, world, origin, y_axis);
    const cairn_joint_handle grab = fixture_join(&fixture, def);
    def.frames.b.position = (cairn_position){3, 0, 0};
    cr_assert(cairn_joint_set_def(fixture.physics, grab, &def, &error));
    fixture_run(&fixture, 2);
    assert_near(fixture_position(&fixture, crate).x, 3, 0.001);
    assert_near(fixture_position(&fixture, crate).y, -G / pow(2 * CAIRN_PI * 5, 2), 0.001);
    fixture_close(&fixture);
}

Test(joints, a_motor_turns_a_heavy_arm_through_a_tiny_hub)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle hub = fixture_add(&fixture, fixture_sphere(0.05f), .mass = 1);
    const cairn_body_handle arm = fixture_add(&fixture, .at = {2, 0, 0}, .mass = 1000);
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, hub, world, origin, y_axis);
    def.motor = (cairn_joint_motor){1, 4166.7f}; /* as much as the arm's inertia */
    fixture_join(&fixture, def);
    fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, arm, hub,
                                             (cairn_position){1, 0, 0}, y_axis));
    fixture_run(&fixture, 0.5);
    assert_near(fixture_state(&fixture, arm).angular_velocity.y, 0.5, 0.005);
    fixture_run(&fixture, 1);
    assert_near(fixture_state(&fixture, arm).angular_velocity.y, 1, 0.001);
    assert_near(fixture_position(&fixture, arm).y, 0, 0.001);
    fixture_close(&fixture);
}

Test(joints, a_bridge_that_closes_a_loop_bears_a_load)
{
    physics_fixture fixture = fixture_open();
    cairn_body_handle previous = world;
    for (int i = 0; i < 8; i++) {
        const double sag = -0.2 * (i < 4 ? i : 8 - i);
        const cairn_body_handle plank =
            fixture_add(&fixture, fixture_box(0.9f, 0.1f, 2),
                        {i + 0.5, sag + (i < 4 ? -0.1 : 0.1), 0}, .mass = 10, .damping = 2);
        fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, plank, previous,
                                                 (cairn_position){i, sag, 0}, z_axis));
        previous = plank;
    }
    fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, previous, world,
                                             (cairn_position){8, 0, 0}, z_axis));
    const cairn_body_handle load =
        fixture_add(&fixture, fixture_sphere(0.4f), {4, 0, 0}, .mass = 300, .damping = 1);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 20), 20);
    assert_near(fixture_position(&fixture, load).y, -0.25, 0.1);
    fixture_close(&fixture);
}

Test(joints, a_loaded_chain_hangs_over_a_peg)
{
    enum {
        LINKS = 24
    };
    for (int mass = 4; mass <= 100; mass *= 25) {
        physics_fixture fixture = fixture_open();
        for (int i = 0; i < LINKS; i++) {
            const bool is_weight = i == 0 || i == LINKS - 1;
            const double x = 0.15 * (i - (LINKS - 1) / 2.0);
            const cairn_body_handle link =
                fixture_add(&fixture, fixture_capsule(0.03f, 0.1f), {x, 0.34, 0},
                            fixture_turn(z_axis, 90), .mass = is_weight ? (float)mass : 0.3f);
            if (i > 0) {
                fixture_join(&fixture,
                             fixture_joint_def(&fixture, CAIRN_JOINT_BALL, link,
                                               fixture.bodies.items[i - 1],
                                               (cairn_position){x - 0.075, 0.34, 0}, y_axis));
            }
        }
        fixture_add(&fixture, fixture_cylinder(0.3f, 6), origin,
                    fixture_turn((cairn_vec3){1, 0, 0}, 90), .type = CAIRN_BODY_STATIC);
        const double energy = fixture_total(&fixture).energy;
        for (FIXTURE_STEPS(&fixture, 3)) {
            cr_assert_lt(fixture_total(&fixture).energy, energy + 1);
            for (int i = 0; i < LINKS; i++) {
                const cairn_position at = fixture_position(&fixture, fixture.bodies.items[i]);
                cr_assert_gt(hypot(at.x, at.y), 0.33 - 0.01);
            }
        }
        cr_assert_gt(fixture_position(&fixture, fixture.bodies.items[LINKS / 2]).y, 0);
        fixture_close(&fixture);
    }
}
