#include "tests/server/physics/fixture.h"

static void slide_everything(physics_fixture *fixture)
{
    const cairn_shape_def shapes[] = {fixture_box(1, 1, 1), fixture_sphere(0.5f),
                                      fixture_cylinder(0.5f, 1)};
    const uint32_t first = fixture->bodies.count;
    for (size_t i = 0; i < CAIRN_COUNT_OF(shapes); i++) {
        fixture_add(fixture, shapes[i], {0, 0.5, 1.3 * (double)i - 1.2}, .velocity = {5, 0, 0},
                    .slippery = true);
    }
    for (FIXTURE_STEPS(fixture, 4)) {
        for (uint32_t i = first; i < fixture->bodies.count; i++) {
            assert_near(fixture_position(fixture, fixture->bodies.items[i]).y, 0.5, 0.001);
        }
    }
    for (uint32_t i = first; i < fixture->bodies.count; i++) {
        assert_near(fixture_position(fixture, fixture->bodies.items[i]).x, 20, 0.01);
    }
}

Test(seams, nothing_bumps_between_flush_tiles)
{
    physics_fixture fixture = fixture_open();
    for (int i = 0; i < 12; i++) {
        fixture_add(&fixture, fixture_box(2, 1, 8), {2 * i, -0.5, 0}, .type = CAIRN_BODY_STATIC);
    }
    slide_everything(&fixture);
    fixture_close(&fixture);
}

Test(seams, nothing_trips_as_it_lands_by_one)
{
    for (int i = 0; i < 40; i++) {
        physics_fixture fixture = fixture_open();
        for (int tile = 0; tile < 6; tile++) {
            fixture_add(&fixture, fixture_box(2, 1, 8), {2 * tile, -0.5, 0},
                        .type = CAIRN_BODY_STATIC);
        }
        const cairn_body_handle landing = fixture_add(&fixture, .at = {i * 0.05, 1, -2},
                                                      .velocity = {10, -4, 0}, .slippery = true);
        const cairn_body_handle placed = fixture_add(&fixture, .at = {i * 0.05, 0.5, 2},
                                                     .velocity = {10, 0, 0}, .slippery = true);
        fixture_run(&fixture, 0.4);
        assert_near(fixture_state(&fixture, landing).velocity.x, 10, 0.05);
        assert_near(fixture_state(&fixture, placed).velocity.x, 10, 0.05);
        fixture_close(&fixture);
    }
}

#define RAMP_SLOPE 0.0875f /* 5° */

/* A wedge that rises along x from a foot at x = 0, from z = -2 to 2. */
static void add_ramp(physics_fixture *fixture)
{
    const float rise = 10 * RAMP_SLOPE;
    const cairn_vec3 wedge[] = {{0, 0, -2}, {0, 0, 2},      {10, 0, -2},
                                {10, 0, 2}, {10, rise, -2}, {10, rise, 2}};
    fixture_add(fixture, {CAIRN_SHAPE_HULL, .points = wedge, .point_count = CAIRN_COUNT_OF(wedge)},
                .type = CAIRN_BODY_STATIC);
}

Test(seams, a_body_that_passes_beside_a_ramp_does_not_meet_it)
{
    physics_fixture fixture = fixture_open_grounded();
    add_ramp(&fixture);
    const cairn_body_handle puck =
        fixture_add(&fixture, fixture_cylinder(0.25f, 0.3f), {-0.5, 0.15, 2.265},
                    .velocity = {0.5f, 0, 0}, .slippery = true);
    fixture_run(&fixture, 2);
    assert_near(fixture_state(&fixture, puck).velocity.x, 0.5, 1e-4);
    fixture_close(&fixture);
}

Test(seams, bodies_slide_onto_a_ramp_whose_foot_lies_in_the_floor)
{
    const cairn_shape_def shapes[] = {fixture_box(0.4f, 0.2f, 0.4f), fixture_sphere(0.1f),
                                      fixture_cylinder(0.2f, 0.2f)};
    for (int speed = 1; speed <= 16; speed += 3) {
        physics_fixture fixture = fixture_open_grounded();
        add_ramp(&fixture);
        for (int i = 0; i < 3; i++) {
            fixture_add(&fixture, shapes[i], {-0.5, 0.1, i - 1.0}, .velocity = {(float)speed, 0, 0},
                        .mass = 1, .slippery = true);
        }
        const double before = fixture_total(&fixture).energy;
        fixture_run(&fixture, 0.9 / speed);
        assert_near(fixture_total(&fixture).energy, before, 0.02 * 3 * speed * speed / 2);
        for (uint32_t i = 2; i < fixture.bodies.count; i++) {
            const cairn_position at = fixture_position(&fixture, fixture.bodies.items[i]);
            cr_assert_gt(at.x, 0.15);
            assert_near(at.y, 0.1 + at.x * RAMP_SLOPE, 0.01);
        }
        fixture_close(&fixture);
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
    physics_fixture fixture = fixture_open();
    fixture_add(&fixture,
                {CAIRN_SHAPE_MESH, .points = points, .point_count = 2 * STRIPS + 2,
                 .triangles = triangles, .triangle_count = 2 * STRIPS},
                .type = CAIRN_BODY_STATIC);
    slide_everything(&fixture);
    fixture_close(&fixture);
}

Test(seams, a_low_kerb_still_stops_a_slab)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add(&fixture, fixture_box(2, 1, 8), {3, -0.49, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle slab = fixture_add(&fixture, fixture_box(1, 0.1f, 1), {0, 0.05, 0},
                                               .velocity = {1, 0, 0}, .slippery = true);
    fixture_run(&fixture, 3);
    cr_assert_lt(fixture_position(&fixture, slab).x, 1.51);
    fixture_close(&fixture);
}
