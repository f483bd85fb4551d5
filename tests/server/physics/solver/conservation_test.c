#include "tests/server/physics/lab.h"

enum {
    SEEDS = 8
};

Test(conservation, collisions_keep_momentum)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        cairn_lab lab = lab_open_weightless();
        lab_add_jumble(&lab, &(cairn_random){seed}, 27, (cairn_position){0, -1.6, 0},
                       (float)seed / SEEDS);
        const lab_totals before = lab_total(&lab);
        lab_run(&lab, 2);
        const lab_totals after = lab_total(&lab);
        cr_assert_lt(after.energy, 0.95 * before.energy, "seed %lu: nothing collided", seed);
        assert_near(vec3_length(vec3_sub(after.momentum, before.momentum)) / before.mass, 0, 1e-5);
        assert_near(vec3_length(vec3_sub(after.angular_momentum, before.angular_momentum)) /
                        before.mass,
                    0, 0.01);
        lab_close(&lab);
    }
}

Test(conservation, a_falling_heap_never_gains_energy)
{
    const double tolerance = G * 0.001; /* J/kg: all of it lifted by a millimetre */
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        cairn_lab lab = lab_open_grounded();
        lab_add_jumble(&lab, &(cairn_random){seed}, 27, (cairn_position){0, 2, 0},
                       (float)seed / SEEDS);
        double least = INFINITY;
        for (LAB_STEPS(&lab, 4)) {
            const lab_totals now = lab_total(&lab);
            cr_assert_leq(now.energy / now.mass, least + tolerance, "seed %lu: %g J/kg after %g",
                          seed, now.energy / now.mass, least);
            least = fmin(least, now.energy / now.mass);
        }
        lab_close(&lab);
    }
}

Test(conservation, a_tumbling_body_flips_and_keeps_its_energy_and_momentum)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle book =
        lab_add(&lab, lab_box(0.2f, 1, 2), .spin = {0.01f, 5, 0.01f}, .mass = 1);
    const lab_totals before = lab_total(&lab);
    float lowest = 1;
    for (LAB_STEPS(&lab, 20)) {
        lowest = cairn_min(
            lowest, quat_rotate(lab_state(&lab, book).pose.rotation, (cairn_vec3){0, 1, 0}).y);
    }
    const lab_totals after = lab_total(&lab);
    assert_near(lowest, -1, 0.01);
    assert_near(after.energy / before.energy, 1, 0.001);
    assert_near(vec3_length(vec3_sub(after.angular_momentum, before.angular_momentum)), 0, 0.002);
    lab_close(&lab);
}

Test(conservation, damping_is_a_rate_per_second)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle crate =
        lab_add(&lab, .velocity = {1, 0, 0}, .spin = {0, 2, 0}, .damping = 0.5f);
    lab_run(&lab, 2);
    assert_near(lab_state(&lab, crate).velocity.x, exp(-1), 0.001);
    assert_near(lab_state(&lab, crate).angular_velocity.y, 2 * exp(-1), 0.002);
    lab_close(&lab);
}
