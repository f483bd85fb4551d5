#include "tests/server/physics/contacts/frame.h"

Test(continuous, two_shots_meet_head_on)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle left =
        fixture_add(&fixture, fixture_sphere(0.1f), {-2.5, 0, 0}, .velocity = {100, 0, 0});
    const cairn_body_handle right =
        fixture_add(&fixture, fixture_sphere(0.1f), {2.5, 0, 0}, .velocity = {-100, 0, 0});
    fixture_run(&fixture, 0.5);
    assert_near(fixture_position(&fixture, right).x - fixture_position(&fixture, left).x, 0.2,
                0.002);
    assert_near(fixture_state(&fixture, left).velocity.x, 0, 0.01);
    fixture_close(&fixture);
}

Test(continuous, no_spinning_shot_crosses_a_thin_wall)
{
    const cairn_shape_def shots[] = {fixture_sphere(0.05f), fixture_capsule(0.02f, 0.5f),
                                     fixture_box(0.1f, 0.02f, 0.4f), fixture_cylinder(0.1f, 0.02f)};
    cairn_random random = {4};
    physics_fixture fixture = fixture_open_weightless();
    fixture_add(&fixture, fixture_box(0.01f, 4000, 4000), .type = CAIRN_BODY_STATIC);
    for (int i = 0; i < 120; i++) {
        const float speed = (float)cairn_random_between(&random, 50, 1500);
        const cairn_position start = {-cairn_random_between(&random, 2, 9), 0, 10.0 * i};
        const cairn_quat rotation =
            fixture_turn((cairn_vec3){0.6f, 0, 0.8f}, cairn_random_between(&random, 0, 360));
        fixture_add(&fixture, shots[i % 4], start, rotation, {speed, 0, 0},
                    {0, speed / 10, (float)(i % 3) * 10});
    }
    for (FIXTURE_STEPS(&fixture, 0.5)) {
        for (uint32_t i = 1; i < fixture.bodies.count; i++) {
            cr_assert_lt(fixture_position(&fixture, fixture.bodies.items[i]).x, 0, "shot %u", i);
        }
    }
    fixture_close(&fixture);
}

Test(continuous, one_struck_hard_does_not_cross_the_wall_behind_it)
{
    physics_fixture fixture = fixture_open_weightless();
    fixture_add(&fixture, fixture_box(0.02f, 10, 10), {1, 0, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle has_impact = fixture_add(&fixture, fixture_sphere(0.1f), .mass = 1);
    fixture_add(&fixture, fixture_sphere(0.1f), {-1, 0, 0}, .velocity = {300, 0, 0}, .mass = 1,
                .restitution = 1);
    for (FIXTURE_STEPS(&fixture, 0.5)) {
        cr_assert_lt(fixture_position(&fixture, has_impact).x, 1);
    }
    fixture_close(&fixture);
}

Test(continuous, a_fast_paddle_hits_a_sleeper)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.1f), .asleep = true);
    fixture_add(&fixture, fixture_box(0.05f, 2, 2), {-10, 0, 0}, .velocity = {200, 0, 0},
                .type = CAIRN_BODY_KINEMATIC);
    fixture_run(&fixture, 0.2);
    assert_near(fixture_position(&fixture, ball).x, 30.125, 0.01);
    fixture_close(&fixture);
}

Test(continuous, a_near_miss_is_not_deflected)
{
    physics_fixture fixture = fixture_open_weightless();
    fixture_add(&fixture, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle shot =
        fixture_add(&fixture, fixture_sphere(0.1f), {-7, 0.65, 0}, .velocity = {300, 0, 0});
    fixture_run(&fixture, 0.1);
    assert_near(fixture_state(&fixture, shot).velocity.x, 300, 0);
    assert_near(fixture_position(&fixture, shot).y, 0.65, 0);
    fixture_close(&fixture);
}

Test(continuous, nor_is_one_within_the_contact_margin)
{
    for (int i = 0; i < 16; i++) {
        physics_fixture fixture = fixture_open_weightless();
        fixture_add(&fixture, .type = CAIRN_BODY_STATIC);
        const cairn_body_handle ball = fixture_add(
            &fixture, fixture_sphere(0.25f), {-2 - 0.01 * i, 0.755, 0}, .velocity = {10, 0, 0});
        fixture_run(&fixture, 0.4);
        assert_near(fixture_state(&fixture, ball).velocity.x, 10, 0);
        fixture_close(&fixture);
    }
}

Test(continuous, a_ball_leaves_a_swinging_bat_at_twice_its_speed)
{
    for (int degrees = 0; degrees < 20; degrees += 3) {
        physics_fixture fixture = fixture_open_weightless();
        fixture_add(&fixture, fixture_box(2, 0.05f, 0.2f),
                    .rotation = fixture_turn((cairn_vec3){0, 0, 1}, degrees), .spin = {0, 0, 20},
                    .type = CAIRN_BODY_KINEMATIC);
        const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.04f), {0, 0.8, 0},
                                                   .restitution = 1, .slippery = true);
        fixture_run(&fixture, 0.2);
        assert_near(vec3_length(fixture_state(&fixture, ball).velocity), 2 * 20 * 0.8, 1);
        fixture_close(&fixture);
    }
}

enum {
    STRIPS = 128
};

/* A static mesh, 4 m wide along z, through the points that `profile` gives. */
static void add_track(physics_fixture *fixture, cairn_vec3 (*profile)(uint32_t index))
{
    cairn_vec3 points[2 * STRIPS + 2];
    cairn_triangle triangles[2 * STRIPS];
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(points); i++) {
        points[i] = vec3_add(profile(i / 2), (cairn_vec3){0, 0, i % 2 == 0 ? -2 : 2});
    }
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(triangles); i++) {
        triangles[i] = (cairn_triangle){i, i + 1 + i % 2, i + 2 - i % 2};
    }
    fixture_add(fixture,
                {CAIRN_SHAPE_MESH, .points = points, .point_count = CAIRN_COUNT_OF(points),
                 .triangles = triangles, .triangle_count = CAIRN_COUNT_OF(triangles)},
                .type = CAIRN_BODY_STATIC);
}

static cairn_vec3 loop_of_five_metres(uint32_t index)
{
    const double angle = 2 * CAIRN_PI * (index % STRIPS) / STRIPS;
    return (cairn_vec3){(float)(5 * sin(angle)), (float)(-5 * cos(angle)), 0};
}

static cairn_vec3 level_ground(uint32_t index)
{
    return (cairn_vec3){(float)index / 2 - 4, 0, 0};
}

Test(continuous, a_small_ball_goes_round_a_mesh_loop_at_its_own_speed)
{
    for (int speed = 15; speed <= 60; speed += 15) {
        physics_fixture fixture = fixture_open_weightless();
        fixture.dt = speed % 2 == 0 ? 1.0 / 60 : 1.0 / 30;
        add_track(&fixture, loop_of_five_metres);
        const cairn_body_handle ball =
            fixture_add(&fixture, fixture_sphere(0.05f), {0, -4.947, 0.3},
                        .velocity = {(float)speed, 0, 0}, .slippery = true);
        cairn_position last = fixture_position(&fixture, ball);
        for (FIXTURE_STEPS(&fixture, 1)) {
            const cairn_position now = fixture_position(&fixture, ball);
            const double stride = vec3_length(fixture_state(&fixture, ball).velocity) * fixture.dt;
            assert_near(hypot(now.x, now.y), 4.945, 0.015);
            assert_near(vec3_length(position_sub(now, last)), stride, 0.05 * stride);
            last = now;
        }
        cr_assert_gt(vec3_length(fixture_state(&fixture, ball).velocity), 0.7 * speed);
        fixture_close(&fixture);
    }
}

Test(continuous, a_hollow_compound_rolls_freely_over_a_mesh)
{
    cairn_error error;
    physics_fixture fixture = fixture_open();
    add_track(&fixture, level_ground);
    const cairn_shape_def wheel_def = fixture_cylinder(0.5f, 0.2f);
    cairn_shape *wheel = cairn_shape_create(&wheel_def, &error);
    const cairn_quat upright = fixture_turn((cairn_vec3){1, 0, 0}, 90);
    const cairn_shape_child wheels[] = {{wheel, {{0, 0, -1}, upright}},
                                        {wheel, {{0, 0, 1}, upright}}};
    const cairn_body_handle pair =
        fixture_add(&fixture, {CAIRN_SHAPE_COMPOUND, .children = wheels, .child_count = 2},
                    {0, 0.5, 0}, .velocity = {10, 0, 0}, .spin = {0, 0, -20});
    fixture_run(&fixture, 2);
    assert_near(fixture_position(&fixture, pair).x, 20, 0.05);
    cairn_shape_release(wheel);
    fixture_close(&fixture);
}

Test(continuous, wheels_that_spin_side_by_side_do_not_hold_each_other_back)
{
    physics_fixture fixture = fixture_open_grounded();
    for (int i = 0; i < 2; i++) {
        fixture_add(&fixture, fixture_cylinder(0.033f, 0.12f), {0.076 * i, 0.033, 0},
                    fixture_turn((cairn_vec3){1, 0, 0}, 90), {5, 0, 0}, {0, 0, -5 / 0.033f});
    }
    fixture_run(&fixture, 2);
    assert_near(fixture_position(&fixture, fixture.bodies.items[1]).x, 10, 0.05);
    fixture_close(&fixture);
}

Test(continuous, a_body_drops_through_a_hatch_that_it_clears_by_millimetres)
{
    const cairn_shape_def shapes[] = {fixture_box(1, 1, 1), fixture_sphere(0.5f),
                                      fixture_cylinder(0.5f, 1), fixture_capsule(0.5f, 0.01f)};
    for (uint32_t i = 0; i < 16 * TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i % TEST_FRAME_COUNT);
        physics_fixture fixture = frame_open(&frame);
        const double clearance = 0.003 / frame.scale;
        for (int side = -1; side <= 1; side += 2) {
            frame_add(&fixture, &frame, fixture_box(2, 0.2f, 2),
                      {side * (1.5 + clearance), -0.1, 0}, .type = CAIRN_BODY_STATIC);
        }
        const cairn_body_handle body = frame_add(&fixture, &frame, shapes[i / TEST_FRAME_COUNT % 4],
                                                 {0, 0.51 + 0.0007 * i * i / 8, 0});
        fixture_run(&fixture, 1);
        assert_near(frame_velocity(&fixture, &frame, body).y, -G, 0.001);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 0);
        fixture_close(&fixture);
    }
}

Test(continuous, and_so_does_one_that_spins_in_the_plane_of_its_sides)
{
    cairn_random random = {12};
    for (uint32_t i = 0; i < 24 * TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i % TEST_FRAME_COUNT);
        physics_fixture fixture = frame_open(&frame);
        const double clearance = 0.004 / frame.scale;
        for (int side = -1; side <= 1; side += 2) {
            frame_add(&fixture, &frame, fixture_box(2, 0.2f, 2),
                      {side * (1.5 + clearance), -0.1, 0}, .type = CAIRN_BODY_STATIC);
        }
        const float spin = (float)cairn_random_between(&random, 1, 20);
        const cairn_position start = {0, cairn_random_between(&random, 0.5, 0.8), 0};
        if (i % 3 == 0) {
            frame_add(&fixture, &frame, fixture_capsule(0.5f, 0.1f), start,
                      .spin = {0, 3 * spin, 0});
        } else {
            frame_add(&fixture, &frame, fixture_box(1, 1, 1), start, .spin = {spin, 0, 0});
        }
        fixture_run(&fixture, 0.7);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 0, "case %u", i);
        fixture_close(&fixture);
    }
}

Test(continuous, balls_made_at_one_point_are_not_pressed_through_a_mesh)
{
    physics_fixture fixture = fixture_open();
    add_track(&fixture, level_ground);
    for (int i = 0; i < 24; i++) {
        fixture_add(&fixture, fixture_sphere(0.5f), {1.2, 0.5, 0.3});
        fixture_run(&fixture, 0.25);
        for (uint32_t k = 1; k < fixture.bodies.count; k++) {
            const cairn_position at = fixture_position(&fixture, fixture.bodies.items[k]);
            cr_assert(at.y > 0 || fabs(at.z) > 2 || at.x < -4, "ball %u is at y = %g", k, at.y);
        }
    }
    fixture_close(&fixture);
}

Test(continuous, nor_is_a_crate_by_a_kinematic_press)
{
    physics_fixture fixture = fixture_open();
    add_track(&fixture, level_ground);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {1.2, 0.5, 0.3});
    fixture_add(&fixture, fixture_box(3, 3, 3), {1.2, 2.6, 0.3}, .velocity = {0, -0.5f, 0},
                .type = CAIRN_BODY_KINEMATIC);
    for (FIXTURE_STEPS(&fixture, 2.1)) {
        cr_assert_gt(fixture_position(&fixture, crate).y, 0);
    }
    fixture_close(&fixture);
}

/* A bar of welded links is struck off its centre, and one end is driven at a post within the step.
 */
Test(continuous, a_body_that_is_put_back_takes_what_is_jointed_to_it)
{
    const cairn_vec3 end = {0, 0.15f, 0};
    for (uint32_t trial = 0; trial < 9; trial++) {
        const uint32_t links = 2 + trial % 3;
        const double top = 0.3 * (links - 1);
        physics_fixture fixture = fixture_open_weightless();
        const cairn_body_handle *bodies = NULL;
        for (uint32_t i = 0; i < links; i++) {
            fixture_add(&fixture, fixture_capsule(0.03f, 0.24f), {0, 0.3 * i, 0}, .mass = 1);
            bodies = fixture.bodies.items;
            if (i > 0) {
                fixture_join(&fixture, fixture_joint_def(
                                           &fixture, CAIRN_JOINT_FIXED, bodies[i], bodies[i - 1],
                                           (cairn_position){0, 0.3 * i - 0.15, 0}, end));
            }
        }
        fixture_add(&fixture, fixture_box(0.01f, 0.3f, 1), {0.15, top + 0.05, 0},
                    .type = CAIRN_BODY_STATIC);
        fixture_add(&fixture, fixture_sphere(0.05f), {-0.09, top * (0.5 + 0.02 * trial), 0},
                    .velocity = {15, 0, 0}, .mass = 100, .restitution = 1);
        fixture_run(&fixture, fixture.dt);
        bodies = fixture.bodies.items;
        assert_near(fixture_position(&fixture, bodies[links - 1]).x, 0.115, 0.002);
        for (uint32_t i = 1; i < links; i++) {
            const cairn_pose a = fixture_state(&fixture, bodies[i - 1]).pose;
            const cairn_pose b = fixture_state(&fixture, bodies[i]).pose;
            const cairn_vec3 arms =
                vec3_add(quat_rotate(a.rotation, end), quat_rotate(b.rotation, end));
            assert_near(vec3_length(vec3_sub(position_sub(b.position, a.position), arms)), 0,
                        0.003);
        }
        fixture_close(&fixture);
    }
}
