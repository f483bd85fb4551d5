/* Servos, springs, friction and limits, on every kind of joint. */
#include "tests/server/physics/fixture.h"

static const cairn_body_handle world = {0};
static const cairn_position origin = {0};
static const cairn_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static cairn_joint_state state_of(const physics_fixture *fixture, cairn_joint_handle joint)
{
    return cairn_joint_get_state(fixture->physics, joint);
}

static double angle_between(cairn_quat a, cairn_quat b)
{
    return 2 * asin(fmin(vec3_length(quat_vector(quat_mul(quat_inverse(a), b))), 1));
}

static cairn_joint_def pivot_def(physics_fixture *fixture, cairn_joint_type type,
                                 cairn_body_handle body, cairn_vec3 axis)
{
    return fixture_joint_def(fixture, type, body, world, origin, axis);
}

Test(drives, a_servo_lifts_a_load_to_its_target_and_sleeps)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle arm =
        fixture_add(&fixture, fixture_box(1, 0.1f, 0.1f), {0.5, 0, 0}, .mass = 10);
    cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_HINGE, arm, axes[2]);
    def.motor = (cairn_joint_motor){2, 500, true, 1};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    for (FIXTURE_STEPS(&fixture, 2)) {
        cr_assert_lt(state_of(&fixture, joint).speed, 2.001f);
        cr_assert_lt(state_of(&fixture, joint).position, 1.001f);
    }
    assert_near(state_of(&fixture, joint).position, 1, 1e-4);
    assert_near(state_of(&fixture, joint).torque.z, 10 * G * 0.5 * cos(1), 0.05);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

Test(drives, a_weak_servo_brakes_in_time)
{
    physics_fixture fixture = fixture_open_weightless();
    cairn_joint_def def =
        pivot_def(&fixture, CAIRN_JOINT_SLIDER, fixture_add(&fixture, .mass = 100), axes[0]);
    def.motor = (cairn_joint_motor){0, 100, true, -3};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    for (FIXTURE_STEPS(&fixture, 6)) {
        cr_assert_gt(state_of(&fixture, joint).position, -3.002f);
    }
    assert_near(state_of(&fixture, joint).position, -3, 1e-3);
    fixture_close(&fixture);
}

Test(drives, an_arm_of_servos_holds_a_heavy_load_where_it_is_told)
{
    physics_fixture fixture = fixture_open();
    cairn_body_handle last = world;
    for (int i = 0; i < 4; i++) {
        const cairn_body_handle link = fixture_add(&fixture, fixture_box(0.5f, 0.1f, 0.1f),
                                                   {0.25 + 0.5 * i, 0, 0}, .mass = i == 3 ? 30 : 2);
        cairn_joint_def def = fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, link, last,
                                                (cairn_position){0.5 * i, 0, 0}, axes[2]);
        def.motor = (cairn_joint_motor){1, 3000, true, i % 2 == 0 ? 0.5f : -0.5f};
        fixture_join(&fixture, def);
        last = link;
    }
    cr_assert_lt(fixture_run_to_sleep(&fixture, 3), 2);
    assert_near(fixture_position(&fixture, last).y, sin(0.5), 0.001);
    fixture_close(&fixture);
}

Test(drives, a_ball_servo_turns_by_a_rotation_in_the_worlds_axes)
{
    physics_fixture fixture = fixture_open();
    const cairn_quat first = fixture_turn(axes[0], 40);
    const cairn_body_handle post = fixture_add(
        &fixture, .at = {0, -2, 0}, fixture_turn(axes[1], 70), .type = CAIRN_BODY_STATIC);
    const cairn_body_handle limb =
        fixture_add(&fixture, fixture_box(1, 0.1f, 0.2f), {0.5, 0, 0}, first, .mass = 5);
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_BALL, limb, post, origin, axes[1]);
    def.motor = (cairn_joint_motor){3, 200, true};
    def.target_rotation = fixture_turn((cairn_vec3){0.6f, 0, 0.8f}, 120);
    fixture_join(&fixture, def);
    for (FIXTURE_STEPS(&fixture, 2)) {
        cr_assert_lt(vec3_length(fixture_state(&fixture, limb).angular_velocity), 3.05f);
    }
    const cairn_quat wanted = quat_mul(def.target_rotation, first);
    assert_near(angle_between(fixture_state(&fixture, limb).pose.rotation, wanted), 0, 1e-3);
    fixture_close(&fixture);
}

Test(drives, a_balls_friction_is_the_same_about_any_axis)
{
    const cairn_vec3 directions[] = {axes[1], {0.6f, 0.48f, 0.64f}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(directions); i++) {
        physics_fixture fixture = fixture_open_weightless();
        const cairn_body_handle head = fixture_add(&fixture, fixture_sphere(0.1f),
                                                   .spin = vec3_scale(directions[i], 4), .mass = 5);
        cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_BALL, head, axes[1]);
        def.friction = 0.1f;
        fixture_join(&fixture, def);
        fixture_run(&fixture, 1);
        assert_near(angle_between(fixture_state(&fixture, head).pose.rotation, CAIRN_QUAT_IDENTITY),
                    0.02 * 4 * 4 / 2 / 0.1, 0.01);
        fixture_close(&fixture);
    }
}

Test(drives, twist_limits_hold_while_the_axis_is_swung)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle head = fixture_add(&fixture, fixture_sphere(0.1f), .spin = {4, 0, 1});
    cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_BALL, head, axes[0]);
    def.twist_limits = (cairn_joint_limits){true, -0.2f, 0.7f};
    fixture_join(&fixture, def);
    double farthest = 0;
    for (FIXTURE_STEPS(&fixture, 1)) {
        const cairn_quat q = fixture_state(&fixture, head).pose.rotation;
        farthest = fmax(farthest, 2 * atan2f(q.x, q.w));
    }
    assert_near(farthest, 0.7, 0.002);
    fixture_close(&fixture);
}

Test(drives, a_generic_joint_frees_only_the_axis_that_it_names)
{
    for (int axis = 0; axis < CAIRN_AXIS_COUNT; axis++) {
        physics_fixture fixture = fixture_open_weightless();
        const cairn_body_handle crate =
            fixture_add(&fixture, .velocity = {2, 2, 2}, .spin = {2, 2, 2});
        cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_GENERIC, crate, axes[0]);
        def.axes[axis].unlocked = true;
        const cairn_joint_handle joint = fixture_join(&fixture, def);
        fixture_run(&fixture, 4);
        const cairn_joint_state state = state_of(&fixture, joint);
        for (int other = 0; other < CAIRN_AXIS_COUNT; other++) {
            assert_near(state.axis_positions[other], other == axis ? 8 : 0, 0.001);
        }
        assert_near(state.speed, 2, 1e-4);
        fixture_close(&fixture);
    }
}

Test(drives, a_turret_turns_about_y_and_then_pitches)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle barrel =
        fixture_add(&fixture, fixture_box(2, 0.2f, 0.2f), {1, 0, 0}, .mass = 10);
    cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_GENERIC, barrel, axes[0]);
    def.axes[CAIRN_AXIS_ROTATION_Y] = (cairn_joint_axis){true, .motor = {4, 1000, true, 5}};
    def.axes[CAIRN_AXIS_ROTATION_Z] = (cairn_joint_axis){true, .motor = {1, 1000, true, 2}};
    fixture_join(&fixture, def);
    fixture_run(&fixture, 3);
    const cairn_quat wanted =
        quat_mul(quat_from_axis_angle(axes[1], 5), quat_from_axis_angle(axes[2], 2));
    assert_near(angle_between(fixture_state(&fixture, barrel).pose.rotation, wanted), 0, 1e-3);
    fixture_close(&fixture);
}

Test(drives, a_cambered_wheel_steers_about_its_suspension)
{
    cairn_error error;
    physics_fixture fixture = fixture_open();
    const cairn_vec3 axle = {0.96f, 0.28f, 0};
    const cairn_body_handle wheel = fixture_add(&fixture, fixture_sphere(0.3f), .mass = 20);
    const cairn_pose pose = fixture_state(&fixture, wheel).pose;
    cairn_joint_def def = {CAIRN_JOINT_WHEEL, .a = wheel, .motor = {30, 100}};
    cr_assert(
        cairn_joint_make_wheel_frames(&pose, NULL, origin, axle, axes[1], &def.frames, &error));
    def.axes[CAIRN_AXIS_Y] = (cairn_joint_axis){true, .spring = {0, 0, 2000, 400}};
    def.axes[CAIRN_AXIS_ROTATION_Y] = (cairn_joint_axis){true, .motor = {0, 500, true, 0.5f}};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    fixture_run(&fixture, 2);
    const cairn_vec3 steered = quat_rotate(quat_from_axis_angle(axes[1], 0.5f), axle);
    const cairn_vec3 spin = fixture_state(&fixture, wheel).angular_velocity;
    assert_near(vec3_length(vec3_sub(spin, vec3_scale(steered, 30))), 0, 0.01);
    assert_near(state_of(&fixture, joint).speed, 30, 0.001);
    assert_near(fixture_position(&fixture, wheel).y, -20 * G / 2000, 1e-4);
    cr_assert_not(
        cairn_joint_make_wheel_frames(&pose, NULL, origin, axle, axle, &def.frames, &error));
    fixture_close(&fixture);
}

Test(drives, a_stiffness_bears_a_load_behind_a_light_hub)
{
    const float stiffnesses[] = {3e4f, 1e7f};
    for (size_t i = 0; i < CAIRN_COUNT_OF(stiffnesses); i++) {
        physics_fixture fixture = fixture_open();
        const cairn_body_handle hub = fixture_add(&fixture, fixture_sphere(0.1f), .mass = 15);
        const cairn_body_handle load = fixture_add(&fixture, .at = {0, 1, 0}, .mass = 300);
        cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_SLIDER, hub, axes[1]);
        def.spring = (cairn_joint_spring){0, 0, stiffnesses[i], sqrtf(stiffnesses[i] * 315)};
        fixture_join(&fixture, def);
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, load, hub, origin, axes[0]));
        fixture_run(&fixture, 4);
        assert_near(fixture_position(&fixture, hub).y * stiffnesses[i] / (315 * G), -1, 0.01);
        fixture_close(&fixture);
    }
}

/* Its kinetic energy peaks each time that the spring is at rest. */
static double peak_energy(physics_fixture *fixture)
{
    double peak = 0;
    for (FIXTURE_STEPS(fixture, 2)) {
        peak = fmax(peak, fixture_total(fixture).energy);
    }
    return peak;
}

Test(drives, an_undamped_spring_keeps_its_swing_on_every_joint)
{
    const cairn_joint_type types[] = {CAIRN_JOINT_FIXED, CAIRN_JOINT_BALL, CAIRN_JOINT_HINGE,
                                      CAIRN_JOINT_SLIDER, CAIRN_JOINT_DISTANCE};
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(types); i++) {
        physics_fixture fixture = fixture_open_weightless();
        const cairn_joint_type type = types[i / 2];
        const bool slides = type == CAIRN_JOINT_SLIDER || type == CAIRN_JOINT_DISTANCE;
        const cairn_body_handle bar =
            fixture_add(&fixture, fixture_box(1, 0.2f, 0.3f), {0.5, 0, 0},
                        .velocity = {slides, !slides, 0}, .spin = {0, 0, 2.0f * !slides});
        cairn_joint_def def = pivot_def(&fixture, type, bar, axes[slides ? 0 : 2]);
        def.spring.frequency = i % 2 == 0 ? 1.1f : 23;
        fixture_join(&fixture, def);
        const double first = peak_energy(&fixture);
        fixture_run(&fixture, 10);
        cr_assert_lt(fabs(peak_energy(&fixture) / first - 1), 0.03, "case %zu", i);
        fixture_close(&fixture);
    }
}

Test(drives, a_soft_weld_sags_by_its_frequency_wherever_its_anchor_is)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle beam =
        fixture_add(&fixture, fixture_box(2, 0.05f, 0.1f), {1, 0, 1}, fixture_turn(axes[1], -45));
    cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_FIXED, beam, axes[0]);
    def.spring = (cairn_joint_spring){2, 1};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    fixture_run(&fixture, 2);
    assert_near(fixture_position(&fixture, beam).y, -G / pow(4 * CAIRN_PI, 2), 1e-4);
    assert_near(state_of(&fixture, joint).torque.z, 10 * G, 0.2);
    fixture_close(&fixture);
}

Test(drives, a_hinge_that_is_teleported_within_its_limits_stays_there)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle door = fixture_add(&fixture, .spin = {0, 0, 3});
    cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_HINGE, door, axes[2]);
    def.limits = (cairn_joint_limits){true, -2.6f, 2.6f};
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    fixture_run(&fixture, 1);
    const cairn_pose pose = {origin, quat_from_axis_angle(axes[2], -1.5f)};
    cr_assert(cairn_body_teleport(fixture.physics, door, pose, &error));
    fixture_run(&fixture, 1);
    assert_near(state_of(&fixture, joint).position, -1.5, 1e-4);
    fixture_close(&fixture);
}

Test(drives, collide_lets_jointed_bodies_meet)
{
    cairn_error error;
    physics_fixture fixture = fixture_open();
    const cairn_body_handle base = fixture_add(&fixture, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle lid = fixture_add(&fixture, .at = {0, 1.5, 0});
    cairn_joint_def def =
        fixture_joint_def(&fixture, CAIRN_JOINT_SLIDER, lid, base, origin, axes[1]);
    def.collide = true;
    const cairn_joint_handle joint = fixture_join(&fixture, def);
    fixture_run(&fixture, 2);
    assert_near(fixture_position(&fixture, lid).y, 1, 0.002);
    def.collide = false;
    cr_assert(cairn_joint_set_def(fixture.physics, joint, &def, &error));
    fixture_run(&fixture, 1);
    cr_assert_lt(fixture_position(&fixture, lid).y, -1);
    fixture_close(&fixture);
}

Test(drives, a_light_lift_carries_a_heavy_load_without_bouncing_it)
{
    for (int mass = 200; mass <= 1000; mass *= 5) {
        physics_fixture fixture = fixture_open();
        const cairn_body_handle deck = fixture_add(&fixture, fixture_box(2, 0.2f, 2), .mass = 10);
        const cairn_body_handle load =
            fixture_add(&fixture, .at = {0, 0.6, 0}, .mass = (float)mass);
        cairn_joint_def def = pivot_def(&fixture, CAIRN_JOINT_SLIDER, deck, axes[1]);
        def.motor = (cairn_joint_motor){0.5f, 1e6f, true, 1};
        fixture_join(&fixture, def);
        fixture_run(&fixture, 1.2);
        for (FIXTURE_STEPS(&fixture, 0.5)) {
            assert_near(fixture_state(&fixture, load).velocity.y, 0.5, 0.02);
        }
        cr_assert_lt(fixture_run_to_sleep(&fixture, 4), 4);
        assert_near(fixture_position(&fixture, load).y, 1.6, 0.001);
        fixture_close(&fixture);
    }
}

Test(drives, a_strong_gripper_holds_a_light_part_without_chatter)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle part =
        fixture_add(&fixture, fixture_box(0.05f, 0.05f, 0.05f), .mass = 0.1f);
    for (int side = -1; side <= 1; side += 2) {
        const cairn_position at = {0.036 * side, 0, 0};
        const cairn_body_handle finger =
            fixture_add(&fixture, fixture_box(0.02f, 0.1f, 0.1f), at, .mass = 0.2f);
        cairn_joint_def def =
            fixture_joint_def(&fixture, CAIRN_JOINT_SLIDER, finger, world, at, axes[0]);
        def.motor = (cairn_joint_motor){-0.1f * (float)side, 2000};
        def.limits = (cairn_joint_limits){true, -0.015f, 0.015f};
        fixture_join(&fixture, def);
    }
    fixture_run(&fixture, 2);
    for (FIXTURE_STEPS(&fixture, 2)) {
        cr_assert_lt(vec3_length(fixture_state(&fixture, part).velocity), 0.02);
    }
    assert_near(fixture_position(&fixture, part).y, 0, 0.002);
    fixture_close(&fixture);
}
