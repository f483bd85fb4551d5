#include "tests/server/physics/fixture.h"

Test(restitution, a_flat_landing_makes_no_spin)
{
    physics_fixture fixture = fixture_open_grounded();
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 3, 0}, .restitution = 0.4f);
    for (FIXTURE_STEPS(&fixture, 3)) {
        const cairn_body_state state = fixture_state(&fixture, crate);
        assert_near(vec3_length(state.angular_velocity), 0, 1e-4);
        assert_near(hypot(state.pose.position.x, state.pose.position.z), 0, 1e-5);
    }
    assert_near(fixture_position(&fixture, crate).y, 0.5, 0.001);
    fixture_close(&fixture);
}

static double highest_in(physics_fixture *fixture, cairn_body_handle body, double seconds)
{
    double highest = 0;
    for (FIXTURE_STEPS(fixture, seconds)) {
        highest = fmax(highest, fixture_position(fixture, body).y - 0.5);
    }
    return highest;
}

Test(restitution, its_height_goes_with_the_square_of_the_restitution)
{
    for (int tenths = 3; tenths <= 9; tenths += 3) {
        physics_fixture fixture = fixture_open_grounded();
        const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.5f), {0, 5.5, 0},
                                                   .restitution = (float)tenths / 10);
        fixture_run(&fixture, 1.05);
        assert_near(highest_in(&fixture, ball, 2), 5 * tenths * tenths / 100.0, 0.01);
        fixture_close(&fixture);
    }
}

Test(restitution, a_perfect_one_neither_gains_nor_loses_height)
{
    const cairn_shape_def shapes[] = {fixture_sphere(0.5f), fixture_box(1, 1, 1)};
    for (size_t i = 0; i < CAIRN_COUNT_OF(shapes); i++) {
        physics_fixture fixture = fixture_open_grounded();
        const cairn_body_handle body =
            fixture_add(&fixture, shapes[i], {0, 5.5, 0}, .restitution = 1);
        assert_near(highest_in(&fixture, body, 17), 5, 0.01);
        assert_near(highest_in(&fixture, body, 3), 5, 0.01);
        fixture_close(&fixture);
    }
}

Test(restitution, nothing_bounces_below_a_metre_a_second)
{
    physics_fixture fixture = fixture_open_weightless();
    fixture_add_ground(&fixture);
    const cairn_body_handle slow = fixture_add(&fixture, fixture_sphere(0.5f), {0, 1, 0},
                                               .velocity = {0, -0.9f, 0}, .restitution = 1);
    const cairn_body_handle fast = fixture_add(&fixture, fixture_sphere(0.5f), {5, 1, 0},
                                               .velocity = {0, -1.1f, 0}, .restitution = 1);
    fixture_run(&fixture, 1);
    assert_near(fixture_state(&fixture, slow).velocity.y, 0, 1e-4);
    assert_near(fixture_state(&fixture, fast).velocity.y, 1.1, 1e-4);
    fixture_close(&fixture);
}

Test(restitution, it_passes_along_a_row_as_in_newtons_cradle)
{
    physics_fixture fixture = fixture_open_weightless();
    fixture_add(&fixture, fixture_sphere(0.5f), {-3, 0, 0}, .velocity = {4, 0, 0},
                .restitution = 1);
    for (int i = 0; i < 6; i++) {
        fixture_add(&fixture, fixture_sphere(0.5f), {i, 0, 0}, .restitution = 1);
    }
    fixture_run(&fixture, 2);
    for (uint32_t i = 0; i < fixture.bodies.count; i++) {
        assert_near(fixture_state(&fixture, fixture.bodies.items[i]).velocity.x, i == 6 ? 4 : 0,
                    0.001);
    }
    assert_near(fixture_position(&fixture, fixture.bodies.items[6]).x, 5 + 4 * 1.5, 0.002);
    fixture_close(&fixture);
}

Test(restitution, a_ball_bounces_off_a_crate_that_stands_on_the_ground)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add(&fixture, .at = {0, 0.5, 0});
    const cairn_body_handle ball =
        fixture_add(&fixture, fixture_sphere(0.5f), {0, 6.5, 0}, .restitution = 0.8f);
    fixture_run(&fixture, 1.05);
    assert_near(highest_in(&fixture, ball, 1.5), 1 + 5 * 0.64, 0.1);
    fixture_close(&fixture);
}

Test(restitution, with_no_threshold_a_gentle_shot_bounces_and_a_stack_still_sleeps)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_grounded();
    cairn_physics_settings settings = cairn_physics_default_settings();
    settings.bounce_threshold = 0;
    cr_assert(cairn_physics_set_settings(fixture.physics, &settings, &error));
    for (int i = 0; i < 5; i++) {
        fixture_add(&fixture, .at = {i / 100.0, i + 0.5, 5}, .restitution = 0.9f);
    }
    fixture_add(&fixture, fixture_sphere(0.5f), {-1.05, 0.5, 0}, .velocity = {0.05f, 0, 0},
                .restitution = 0.9f, .slippery = true);
    const cairn_body_handle struck =
        fixture_add(&fixture, fixture_sphere(0.5f), {0, 0.5, 0}, .slippery = true);
    fixture_run(&fixture, 3);
    assert_near(fixture_state(&fixture, struck).velocity.x, 0.05 * 0.95, 1e-4);
    cr_assert_eq(fixture_awake(&fixture), 2);
    fixture_close(&fixture);
}

Test(restitution, a_cradle_of_touching_balls_keeps_its_energy)
{
    physics_fixture fixture = fixture_open();
    for (int i = 0; i < 5; i++) {
        const double angle = i == 0 ? 40 * DEGREE : 0;
        const cairn_body_handle ball =
            fixture_add(&fixture, fixture_sphere(0.05f), {i / 10.0 - sin(angle), 1 - cos(angle), 0},
                        .restitution = 1, .slippery = true);
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, ball, (cairn_body_handle){0},
                                       (cairn_position){i / 10.0, 1, 0}, (cairn_vec3){0, 0, 1}));
    }
    const double before = fixture_total(&fixture).energy;
    fixture_run(&fixture, 20);
    assert_near(fixture_total(&fixture).energy / before, 1, 0.02);
    fixture_close(&fixture);
}
