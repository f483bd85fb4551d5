/* Energy and momentum, where joints, hard hits and slender bodies meet. */
#include "tests/server/physics/lab.h"

static const cairn_body_handle world = {0};
static const cairn_position origin = {0};
static const cairn_vec3 z_axis = {0, 0, 1};

Test(energy, a_jointed_pair_keeps_its_angular_momentum)
{
    const cairn_joint_type types[] = {CAIRN_JOINT_FIXED, CAIRN_JOINT_BALL, CAIRN_JOINT_HINGE};
    for (size_t i = 0; i < CAIRN_COUNT_OF(types); i++) {
        cairn_lab lab = lab_open_weightless();
        const cairn_body_handle a =
            lab_add(&lab, .at = {-1, 0, 0}, .velocity = {0, -10, 0}, .spin = {0, 0, 10});
        const cairn_body_handle b =
            lab_add(&lab, .at = {1, 0, 0}, .velocity = {0, 10, 0}, .spin = {0, 0, 10});
        lab_join(&lab, lab_joint_def(&lab, types[i], a, b, origin, z_axis));
        const double before = lab_total(&lab).angular_momentum.z;
        lab_run(&lab, 10);
        assert_near(lab_total(&lab).angular_momentum.z / before, 1, 0.002);
        lab_close(&lab);
    }
}

Test(energy, a_wide_pendulum_keeps_its_swing)
{
    cairn_lab lab = lab_open();
    const cairn_body_handle bob = lab_add(&lab, lab_sphere(0.1f), {1, 0, 0}, .mass = 1);
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_HINGE, bob, world, origin, z_axis));
    lab_run(&lab, 30);
    assert_near(lab_total(&lab).energy / G, 0, 0.01);
    lab_close(&lab);
}

Test(energy, a_whipping_chain_of_rods_gains_none)
{
    cairn_lab lab = lab_open();
    cairn_body_handle last = world;
    for (int i = 0; i < 5; i++) {
        const cairn_body_handle link =
            lab_add(&lab, lab_capsule(0.03f, 0.44f), {(i + 0.5) / 2, 0, 0}, lab_turn(z_axis, 90),
                    .velocity = {0, 0, 0.2f * (float)i}, .mass = 1);
        lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_BALL, link, last,
                                     (cairn_position){i / 2.0, 0, 0}, z_axis));
        last = link;
    }
    const double before = lab_total(&lab).energy;
    for (LAB_STEPS(&lab, 20)) {
        cr_assert_lt(lab_total(&lab).energy, before + 1);
    }
    lab_close(&lab);
}

Test(energy, an_elastic_rod_gains_none_between_walls)
{
    cairn_lab lab = lab_open_weightless();
    for (int side = -1; side <= 1; side += 2) {
        lab_add(&lab, lab_box(1, 2000, 2000), {side * 2, 0, 0}, .type = CAIRN_BODY_STATIC,
                .slippery = true);
    }
    lab_add(&lab, lab_capsule(0.03f, 0.3f), .rotation = lab_turn((cairn_vec3){0.6f, 0, 0.8f}, 20),
            .velocity = {10, 0, 0}, .spin = {3, 20, 0}, .restitution = 1);
    const double before = lab_total(&lab).energy;
    for (LAB_STEPS(&lab, 20)) {
        cr_assert_lt(lab_total(&lab).energy, 1.01 * before);
    }
    lab_close(&lab);
}

Test(energy, a_bounce_passes_through_a_joint)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle ball = lab_add(&lab, lab_sphere(0.5f), {-3, 0, 0},
                                           .velocity = {5, 0, 0}, .mass = 1, .restitution = 1);
    const cairn_body_handle front = lab_add(&lab, .mass = 1);
    const cairn_body_handle back = lab_add(&lab, .at = {2, 0, 0}, .mass = 2);
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_FIXED, front, back, origin, z_axis));
    lab_run(&lab, 1);
    assert_near(lab_state(&lab, ball).velocity.x, -2.5, 0.01);
    assert_near(lab_state(&lab, back).velocity.x, 2.5, 0.01);
    lab_close(&lab);
}

Test(energy, a_row_that_is_hit_hard_moves_off_as_one)
{
    cairn_lab lab = lab_open_weightless();
    lab_add(&lab, lab_sphere(0.5f), {-3, 0, 0}, .velocity = {20, 0, 0}, .mass = 10000);
    for (int i = 0; i < 3; i++) {
        lab_add(&lab, .at = {i, 0, 0});
    }
    lab_run(&lab, 0.5);
    for (uint32_t i = 0; i < lab.bodies.count; i++) {
        assert_near(lab_state(&lab, lab.bodies.items[i]).velocity.x, 200.0 / 13, 0.1);
    }
    lab_close(&lab);
}

Test(energy, sticks_dropped_on_each_other_gain_none)
{
    cairn_lab lab = lab_open_grounded();
    for (int i = 0; i < 12; i++) {
        const cairn_vec3 axis = {cosf((float)i), 0, sinf((float)i)};
        lab_add(&lab, lab_box(0.02f, 1, 0.02f), {0.1 * sin(3 * i), 1 + 1.5 * i, 0.1 * cos(5 * i)},
                lab_turn(axis, 20 + 37 * i));
    }
    double least = lab_total(&lab).energy;
    const double leeway = least / 100;
    for (LAB_STEPS(&lab, 6)) {
        const double energy = lab_total(&lab).energy;
        cr_assert_lt(energy, least + leeway);
        least = fmin(least, energy);
    }
    cr_assert_eq(lab_awake(&lab), 0);
    lab_close(&lab);
}
