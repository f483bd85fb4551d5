#include "tests/server/physics/lab.h"

Test(bounce, a_flat_landing_makes_no_spin)
{
    cairn_lab lab = lab_open_grounded();
    const cairn_body_handle crate = lab_add(&lab, .at = {0, 3, 0}, .restitution = 0.4f);
    for (LAB_STEPS(&lab, 3)) {
        const cairn_body_state state = lab_state(&lab, crate);
        assert_near(vec3_length(state.angular_velocity), 0, 1e-4);
        assert_near(hypot(state.pose.position.x, state.pose.position.z), 0, 1e-5);
    }
    assert_near(lab_position(&lab, crate).y, 0.5, 0.001);
    lab_close(&lab);
}

static double highest_in(cairn_lab *lab, cairn_body_handle body, double seconds)
{
    double highest = 0;
    for (LAB_STEPS(lab, seconds)) {
        highest = fmax(highest, lab_position(lab, body).y - 0.5);
    }
    return highest;
}

Test(bounce, its_height_goes_with_the_square_of_the_restitution)
{
    for (int tenths = 3; tenths <= 9; tenths += 3) {
        cairn_lab lab = lab_open_grounded();
        const cairn_body_handle ball =
            lab_add(&lab, lab_sphere(0.5f), {0, 5.5, 0}, .restitution = (float)tenths / 10);
        lab_run(&lab, 1.05);
        assert_near(highest_in(&lab, ball, 2), 5 * tenths * tenths / 100.0, 0.01);
        lab_close(&lab);
    }
}

Test(bounce, a_perfect_one_neither_gains_nor_loses_height)
{
    const cairn_shape_def shapes[] = {lab_sphere(0.5f), lab_box(1, 1, 1)};
    for (size_t i = 0; i < CAIRN_COUNT_OF(shapes); i++) {
        cairn_lab lab = lab_open_grounded();
        const cairn_body_handle body = lab_add(&lab, shapes[i], {0, 5.5, 0}, .restitution = 1);
        assert_near(highest_in(&lab, body, 17), 5, 0.01);
        assert_near(highest_in(&lab, body, 3), 5, 0.01);
        lab_close(&lab);
    }
}

Test(bounce, nothing_bounces_below_a_metre_a_second)
{
    cairn_lab lab = lab_open_weightless();
    lab_add_ground(&lab);
    const cairn_body_handle slow =
        lab_add(&lab, lab_sphere(0.5f), {0, 1, 0}, .velocity = {0, -0.9f, 0}, .restitution = 1);
    const cairn_body_handle fast =
        lab_add(&lab, lab_sphere(0.5f), {5, 1, 0}, .velocity = {0, -1.1f, 0}, .restitution = 1);
    lab_run(&lab, 1);
    assert_near(lab_state(&lab, slow).velocity.y, 0, 1e-4);
    assert_near(lab_state(&lab, fast).velocity.y, 1.1, 1e-4);
    lab_close(&lab);
}

Test(bounce, it_passes_along_a_row_as_in_newtons_cradle)
{
    cairn_lab lab = lab_open_weightless();
    lab_add(&lab, lab_sphere(0.5f), {-3, 0, 0}, .velocity = {4, 0, 0}, .restitution = 1);
    for (int i = 0; i < 6; i++) {
        lab_add(&lab, lab_sphere(0.5f), {i, 0, 0}, .restitution = 1);
    }
    lab_run(&lab, 2);
    for (uint32_t i = 0; i < lab.bodies.count; i++) {
        assert_near(lab_state(&lab, lab.bodies.items[i]).velocity.x, i == 6 ? 4 : 0, 0.001);
    }
    assert_near(lab_position(&lab, lab.bodies.items[6]).x, 5 + 4 * 1.5, 0.002);
    lab_close(&lab);
}

Test(bounce, a_ball_bounces_off_a_crate_that_stands_on_the_ground)
{
    cairn_lab lab = lab_open_grounded();
    lab_add(&lab, .at = {0, 0.5, 0});
    const cairn_body_handle ball =
        lab_add(&lab, lab_sphere(0.5f), {0, 6.5, 0}, .restitution = 0.8f);
    lab_run(&lab, 1.05);
    assert_near(highest_in(&lab, ball, 1.5), 1 + 5 * 0.64, 0.1);
    lab_close(&lab);
}
