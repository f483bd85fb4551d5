#include "tests/server/physics/lab.h"

static void slide_everything(cairn_lab *lab)
{
    const cairn_shape_def shapes[] = {lab_box(1, 1, 1), lab_sphere(0.5f), lab_cylinder(0.5f, 1)};
    const uint32_t first = lab->bodies.count;
    for (size_t i = 0; i < CAIRN_COUNT_OF(shapes); i++) {
        lab_add(lab, shapes[i], {0, 0.5, 1.3 * (double)i - 1.2}, .velocity = {5, 0, 0},
                .slippery = true);
    }
    for (LAB_STEPS(lab, 4)) {
        for (uint32_t i = first; i < lab->bodies.count; i++) {
            assert_near(lab_position(lab, lab->bodies.items[i]).y, 0.5, 0.001);
        }
    }
    for (uint32_t i = first; i < lab->bodies.count; i++) {
        assert_near(lab_position(lab, lab->bodies.items[i]).x, 20, 0.01);
    }
}

Test(seams, nothing_bumps_between_flush_tiles)
{
    cairn_lab lab = lab_open();
    for (int i = 0; i < 12; i++) {
        lab_add(&lab, lab_box(2, 1, 8), {2 * i, -0.5, 0}, .type = CAIRN_BODY_STATIC);
    }
    slide_everything(&lab);
    lab_close(&lab);
}

Test(seams, nothing_trips_as_it_lands_by_one)
{
    for (int i = 0; i < 40; i++) {
        cairn_lab lab = lab_open();
        for (int tile = 0; tile < 6; tile++) {
            lab_add(&lab, lab_box(2, 1, 8), {2 * tile, -0.5, 0}, .type = CAIRN_BODY_STATIC);
        }
        const cairn_body_handle landing =
            lab_add(&lab, .at = {i * 0.05, 1, -2}, .velocity = {10, -4, 0}, .slippery = true);
        const cairn_body_handle placed =
            lab_add(&lab, .at = {i * 0.05, 0.5, 2}, .velocity = {10, 0, 0}, .slippery = true);
        lab_run(&lab, 0.4);
        assert_near(lab_state(&lab, landing).velocity.x, 10, 0.05);
        assert_near(lab_state(&lab, placed).velocity.x, 10, 0.05);
        lab_close(&lab);
    }
}

#define RAMP_SLOPE 0.0875f /* 5° */

/* A wedge that rises along x from a foot at x = 0, from z = -2 to 2. */
static void add_ramp(cairn_lab *lab)
{
    const float rise = 10 * RAMP_SLOPE;
    const cairn_vec3 wedge[] = {{0, 0, -2}, {0, 0, 2},      {10, 0, -2},
                                {10, 0, 2}, {10, rise, -2}, {10, rise, 2}};
    lab_add(lab, {CAIRN_SHAPE_HULL, .points = wedge, .point_count = CAIRN_COUNT_OF(wedge)},
            .type = CAIRN_BODY_STATIC);
}

Test(seams, a_body_that_passes_beside_a_ramp_does_not_meet_it)
{
    cairn_lab lab = lab_open_grounded();
    add_ramp(&lab);
    const cairn_body_handle puck = lab_add(&lab, lab_cylinder(0.25f, 0.3f), {-0.5, 0.15, 2.265},
                                           .velocity = {0.5f, 0, 0}, .slippery = true);
    lab_run(&lab, 2);
    assert_near(lab_state(&lab, puck).velocity.x, 0.5, 1e-4);
    lab_close(&lab);
}

Test(seams, bodies_slide_onto_a_ramp_whose_foot_lies_in_the_floor)
{
    const cairn_shape_def shapes[] = {lab_box(0.4f, 0.2f, 0.4f), lab_sphere(0.1f),
                                      lab_cylinder(0.2f, 0.2f)};
    for (int speed = 1; speed <= 16; speed += 3) {
        cairn_lab lab = lab_open_grounded();
        add_ramp(&lab);
        for (int i = 0; i < 3; i++) {
            lab_add(&lab, shapes[i], {-0.5, 0.1, i - 1.0}, .velocity = {(float)speed, 0, 0},
                    .mass = 1, .slippery = true);
        }
        const double before = lab_total(&lab).energy;
        lab_run(&lab, 0.9 / speed);
        assert_near(lab_total(&lab).energy, before, 0.02 * 3 * speed * speed / 2);
        for (uint32_t i = 2; i < lab.bodies.count; i++) {
            const cairn_position at = lab_position(&lab, lab.bodies.items[i]);
            cr_assert_gt(at.x, 0.15);
            assert_near(at.y, 0.1 + at.x * RAMP_SLOPE, 0.01);
        }
        lab_close(&lab);
    }
}

Test(seams, nothing_bumps_on_the_inner_edges_of_a_mesh)
{
    enum {
        STRIPS = 25
    };
    cairn_vec3 points[2 * STRIPS + 2];
    cairn_triangle triangles[2 * STRIPS];
    for (uint32_t i = 0; i <= STRIPS; i++) {
        points[2 * i] = (cairn_vec3){(float)i - 2, 0, -3};
        points[2 * i + 1] = (cairn_vec3){(float)i - 2, 0, 3};
    }
    for (uint32_t v = 0; v < 2 * STRIPS; v += 2) {
        triangles[v] = (cairn_triangle){v, v + 1, v + 2};
        triangles[v + 1] = (cairn_triangle){v + 1, v + 3, v + 2};
    }
    cairn_lab lab = lab_open();
    lab_add(&lab,
            {CAIRN_SHAPE_MESH, .points = points, .point_count = 2 * STRIPS + 2,
             .triangles = triangles, .triangle_count = 2 * STRIPS},
            .type = CAIRN_BODY_STATIC);
    slide_everything(&lab);
    lab_close(&lab);
}

Test(seams, a_low_kerb_still_stops_a_slab)
{
    cairn_lab lab = lab_open_grounded();
    lab_add(&lab, lab_box(2, 1, 8), {3, -0.49, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle slab =
        lab_add(&lab, lab_box(1, 0.1f, 1), {0, 0.05, 0}, .velocity = {1, 0, 0}, .slippery = true);
    lab_run(&lab, 3);
    cr_assert_lt(lab_position(&lab, slab).x, 1.51);
    lab_close(&lab);
}
