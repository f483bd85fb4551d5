#include "tests/server/physics/lab.h"

Test(fast_bodies, two_shots_meet_head_on)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle left =
        lab_add(&lab, lab_sphere(0.1f), {-2.5, 0, 0}, .velocity = {100, 0, 0});
    const cairn_body_handle right =
        lab_add(&lab, lab_sphere(0.1f), {2.5, 0, 0}, .velocity = {-100, 0, 0});
    lab_run(&lab, 0.5);
    assert_near(lab_position(&lab, right).x - lab_position(&lab, left).x, 0.2, 0.002);
    assert_near(lab_state(&lab, left).velocity.x, 0, 0.01);
    lab_close(&lab);
}

Test(fast_bodies, no_spinning_shot_crosses_a_thin_wall)
{
    const cairn_shape_def shots[] = {lab_sphere(0.05f), lab_capsule(0.02f, 0.5f),
                                     lab_box(0.1f, 0.02f, 0.4f), lab_cylinder(0.1f, 0.02f)};
    cairn_random random = {4};
    cairn_lab lab = lab_open_weightless();
    lab_add(&lab, lab_box(0.01f, 4000, 4000), .type = CAIRN_BODY_STATIC);
    for (int i = 0; i < 120; i++) {
        const float speed = (float)cairn_random_between(&random, 50, 1500);
        const cairn_position start = {-cairn_random_between(&random, 2, 9), 0, 10.0 * i};
        const cairn_quat rotation =
            lab_turn((cairn_vec3){0.6f, 0, 0.8f}, cairn_random_between(&random, 0, 360));
        lab_add(&lab, shots[i % 4], start, rotation, {speed, 0, 0},
                {0, speed / 10, (float)(i % 3) * 10});
    }
    for (LAB_STEPS(&lab, 0.5)) {
        for (uint32_t i = 1; i < lab.bodies.count; i++) {
            cr_assert_lt(lab_position(&lab, lab.bodies.items[i]).x, 0, "shot %u", i);
        }
    }
    lab_close(&lab);
}

Test(fast_bodies, one_struck_hard_does_not_cross_the_wall_behind_it)
{
    cairn_lab lab = lab_open_weightless();
    lab_add(&lab, lab_box(0.02f, 10, 10), {1, 0, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle struck = lab_add(&lab, lab_sphere(0.1f), .mass = 1);
    lab_add(&lab, lab_sphere(0.1f), {-1, 0, 0}, .velocity = {300, 0, 0}, .mass = 1,
            .restitution = 1);
    for (LAB_STEPS(&lab, 0.5)) {
        cr_assert_lt(lab_position(&lab, struck).x, 1);
    }
    lab_close(&lab);
}

Test(fast_bodies, a_fast_paddle_hits_a_sleeper)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle ball = lab_add(&lab, lab_sphere(0.1f), .asleep = true);
    lab_add(&lab, lab_box(0.05f, 2, 2), {-10, 0, 0}, .velocity = {200, 0, 0},
            .type = CAIRN_BODY_KINEMATIC);
    lab_run(&lab, 0.2);
    assert_near(lab_position(&lab, ball).x, 30.125, 0.01);
    lab_close(&lab);
}

Test(fast_bodies, a_near_miss_is_not_deflected)
{
    cairn_lab lab = lab_open_weightless();
    lab_add(&lab, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle shot =
        lab_add(&lab, lab_sphere(0.1f), {-7, 0.65, 0}, .velocity = {300, 0, 0});
    lab_run(&lab, 0.1);
    assert_near(lab_state(&lab, shot).velocity.x, 300, 0);
    assert_near(lab_position(&lab, shot).y, 0.65, 0);
    lab_close(&lab);
}
