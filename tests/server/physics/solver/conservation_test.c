#include "tests/server/physics/fixture.h"

enum {
    SEEDS = 8
};

Test(conservation, collisions_keep_momentum)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        physics_fixture fixture = fixture_open_weightless();
        fixture_add_jumble(&fixture, &(cairn_random){seed}, 27, (cairn_position){0, -1.6, 0},
                           (float)seed / SEEDS);
        const fixture_totals before = fixture_total(&fixture);
        fixture_run(&fixture, 2);
        const fixture_totals after = fixture_total(&fixture);
        cr_assert_lt(after.energy, 0.95 * before.energy, "seed %lu: nothing collided", seed);
        assert_near(vec3_length(vec3_sub(after.momentum, before.momentum)) / before.mass, 0, 1e-5);
        assert_near(vec3_length(vec3_sub(after.angular_momentum, before.angular_momentum)) /
                        before.mass,
                    0, 0.01);
        fixture_close(&fixture);
    }
}

Test(conservation, a_falling_heap_never_gains_energy)
{
    const double tolerance = G * 0.001; /* J/kg: all of it lifted by a millimetre */
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        physics_fixture fixture = fixture_open_grounded();
        fixture_add_jumble(&fixture, &(cairn_random){seed}, 27, (cairn_position){0, 2, 0},
                           (float)seed / SEEDS);
        double least = INFINITY;
        for (FIXTURE_STEPS(&fixture, 4)) {
            const fixture_totals now = fixture_total(&fixture);
            cr_assert_leq(now.energy / now.mass, least + tolerance, "seed %lu: %g J/kg after %g",
                          seed, now.energy / now.mass, least);
            least = fmin(least, now.energy / now.mass);
        }
        fixture_close(&fixture);
    }
}

Test(conservation, a_tumbling_body_flips_and_keeps_its_energy_and_momentum)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle book =
        fixture_add(&fixture, fixture_box(0.2f, 1, 2), .spin = {0.01f, 5, 0.01f}, .mass = 1);
    const fixture_totals before = fixture_total(&fixture);
    float lowest = 1;
    for (FIXTURE_STEPS(&fixture, 20)) {
        lowest = cairn_min(
            lowest,
            quat_rotate(fixture_state(&fixture, book).pose.rotation, (cairn_vec3){0, 1, 0}).y);
    }
    const fixture_totals after = fixture_total(&fixture);
    assert_near(lowest, -1, 0.01);
    assert_near(after.energy / before.energy, 1, 0.001);
    assert_near(vec3_length(vec3_sub(after.angular_momentum, before.angular_momentum)), 0, 0.002);
    fixture_close(&fixture);
}

Test(conservation, damping_is_a_rate_per_second)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle crate =
        fixture_add(&fixture, .velocity = {1, 0, 0}, .spin = {0, 2, 0}, .damping = 0.5f);
    fixture_run(&fixture, 2);
    assert_near(fixture_state(&fixture, crate).velocity.x, exp(-1), 0.001);
    assert_near(fixture_state(&fixture, crate).angular_velocity.y, 2 * exp(-1), 0.002);
    fixture_close(&fixture);
}

Test(conservation, a_thrown_stick_keeps_its_angular_momentum_alone_or_jointed)
{
    for (int sticks = 1; sticks <= 3; sticks++) {
        physics_fixture fixture = fixture_open_weightless();
        for (int i = 0; i < sticks; i++) {
            const cairn_body_handle stick = fixture_add(
                &fixture, fixture_box(0.3f, 0.03f, 0.03f), {0.3 * i, 0, 0},
                .velocity = {0, 0, -1.8f * (float)i}, .spin = {60, 6, 0}, .sensor = true);
            if (i > 0) {
                fixture_join(&fixture,
                             fixture_joint_def(
                                 &fixture, i == 1 ? CAIRN_JOINT_FIXED : CAIRN_JOINT_BALL, stick,
                                 fixture.bodies.items[i - 1],
                                 (cairn_position){0.3 * i - 0.15, 0, 0}, (cairn_vec3){1, 0, 0}));
            }
        }
        const fixture_totals before = fixture_total(&fixture);
        fixture_run(&fixture, 10);
        const fixture_totals after = fixture_total(&fixture);
        assert_near(vec3_length(vec3_sub(after.angular_momentum, before.angular_momentum)) /
                        vec3_length(before.angular_momentum),
                    0, 0.01);
        assert_near(after.energy / before.energy, 1, 0.02);
        fixture_close(&fixture);
    }
}
