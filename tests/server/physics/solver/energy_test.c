/* Energy and momentum, where joints, hard hits and slender bodies meet. */
#include "tests/server/physics/fixture.h"

static const cairn_body_handle world = {0};
static const cairn_position origin = {0};
static const cairn_vec3 z_axis = {0, 0, 1};

Test(energy, a_jointed_pair_keeps_its_angular_momentum)
{
    const cairn_joint_type types[] = {CAIRN_JOINT_FIXED, CAIRN_JOINT_BALL, CAIRN_JOINT_HINGE};
    for (size_t i = 0; i < CAIRN_COUNT_OF(types); i++) {
        physics_fixture fixture = fixture_open_weightless();
        const cairn_body_handle a =
            fixture_add(&fixture, .at = {-1, 0, 0}, .velocity = {0, -10, 0}, .spin = {0, 0, 10});
        const cairn_body_handle b =
            fixture_add(&fixture, .at = {1, 0, 0}, .velocity = {0, 10, 0}, .spin = {0, 0, 10});
        fixture_join(&fixture, fixture_joint_def(&fixture, types[i], a, b, origin, z_axis));
        const double before = fixture_total(&fixture).angular_momentum.z;
        fixture_run(&fixture, 10);
        assert_near(fixture_total(&fixture).angular_momentum.z / before, 1, 0.002);
        fixture_close(&fixture);
    }
}

Test(energy, a_wide_pendulum_keeps_its_swing)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle bob = fixture_add(&fixture, fixture_sphere(0.1f), {1, 0, 0}, .mass = 1);
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, bob, world, origin, z_axis));
    fixture_run(&fixture, 30);
    assert_near(fixture_total(&fixture).energy / G, 0, 0.01);
    fixture_close(&fixture);
}

Test(energy, a_whipping_chain_of_rods_gains_none)
{
    physics_fixture fixture = fixture_open();
    cairn_body_handle last = world;
    for (int i = 0; i < 5; i++) {
        const cairn_body_handle link =
            fixture_add(&fixture, fixture_capsule(0.03f, 0.44f), {(i + 0.5) / 2, 0, 0},
                        fixture_turn(z_axis, 90), .velocity = {0, 0, 0.2f * (float)i}, .mass = 1);
        fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_BALL, link, last,
                                                 (cairn_position){i / 2.0, 0, 0}, z_axis));
        last = link;
    }
    const double before = fixture_total(&fixture).energy;
    for (FIXTURE_STEPS(&fixture, 20)) {
        cr_assert_lt(fixture_total(&fixture).energy, before + 1);
    }
    fixture_close(&fixture);
}

Test(energy, an_elastic_rod_gains_none_between_walls)
{
    physics_fixture fixture = fixture_open_weightless();
    for (int side = -1; side <= 1; side += 2) {
        fixture_add(&fixture, fixture_box(1, 2000, 2000), {side * 2, 0, 0},
                    .type = CAIRN_BODY_STATIC, .slippery = true);
    }
    fixture_add(&fixture, fixture_capsule(0.03f, 0.3f),
                .rotation = fixture_turn((cairn_vec3){0.6f, 0, 0.8f}, 20), .velocity = {10, 0, 0},
                .spin = {3, 20, 0}, .restitution = 1);
    const double before = fixture_total(&fixture).energy;
    for (FIXTURE_STEPS(&fixture, 20)) {
        cr_assert_lt(fixture_total(&fixture).energy, 1.01 * before);
    }
    fixture_close(&fixture);
}

Test(energy, a_bounce_passes_through_a_joint)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.5f), {-3, 0, 0},
                                               .velocity = {5, 0, 0}, .mass = 1, .restitution = 1);
    const cairn_body_handle front = fixture_add(&fixture, .mass = 1);
    const cairn_body_handle back = fixture_add(&fixture, .at = {2, 0, 0}, .mass = 2);
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, front, back, origin, z_axis));
    fixture_run(&fixture, 1);
    assert_near(fixture_state(&fixture, ball).velocity.x, -2.5, 0.01);
    assert_near(fixture_state(&fixture, back).velocity.x, 2.5, 0.01);
    fixture_close(&fixture);
}

Test(energy, a_row_that_is_hit_hard_moves_off_as_one)
{
    physics_fixture fixture = fixture_open_weightless();
    fixture_add(&fixture, fixture_sphere(0.5f), {-3, 0, 0}, .velocity = {20, 0, 0}, .mass = 10000);
    for (int i = 0; i < 3; i++) {
        fixture_add(&fixture, .at = {i, 0, 0});
    }
    fixture_run(&fixture, 0.5);
    for (uint32_t i = 0; i < fixture.bodies.count; i++) {
        assert_near(fixture_state(&fixture, fixture.bodies.items[i]).velocity.x, 200.0 / 13, 0.1);
    }
    fixture_close(&fixture);
}

Test(energy, sticks_dropped_on_each_other_gain_none)
{
    physics_fixture fixture = fixture_open_grounded();
    for (int i = 0; i < 12; i++) {
        const cairn_vec3 axis = {cosf((float)i), 0, sinf((float)i)};
        fixture_add(&fixture, fixture_box(0.02f, 1, 0.02f),
                    {0.1 * sin(3 * i), 1 + 1.5 * i, 0.1 * cos(5 * i)},
                    fixture_turn(axis, 20 + 37 * i));
    }
    double least = fixture_total(&fixture).energy;
    const double leeway = least / 100;
    for (FIXTURE_STEPS(&fixture, 10)) {
        const double energy = fixture_total(&fixture).energy;
        cr_assert_lt(energy, least + leeway);
        least = fmin(least, energy);
    }
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}
