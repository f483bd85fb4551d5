/* Nothing is pushed through a static surface, here one of 2 cm whose top is at y = 0. */
#include "tests/server/physics/fixture.h"

enum {
    SHAPES = 4
};

static cairn_shape_def shape_of(int index)
{
    const cairn_shape_def shapes[SHAPES] = {fixture_sphere(0.5f), fixture_box(1, 1, 1),
                                            fixture_capsule(0.2f, 0.6f), fixture_cylinder(0.5f, 1)};
    return shapes[index];
}

static physics_fixture open_on_sheet(fixture_variation variation)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_add(&fixture, fixture_box(100, 0.02f, 100), {0, -0.01, 0}, .type = CAIRN_BODY_STATIC);
    return fixture;
}

static void expect_all_to_stay_above(physics_fixture *fixture, uint32_t first, double seconds)
{
    for (FIXTURE_STEPS(fixture, seconds)) {
        for (uint32_t i = first; i < fixture->bodies.count; i++) {
            cr_assert_gt(fixture_position(fixture, fixture->bodies.items[i]).y, 0.1);
        }
    }
    fixture_close(fixture);
}

InvariantTest(overlap, not_by_bodies_at_one_point)
{
    for (int i = 0; i < SHAPES; i++) {
        physics_fixture fixture = open_on_sheet(variation);
        for (int n = 0; n < 12; n++) {
            fixture_add(&fixture, shape_of(i), {0, 0.5, 0});
        }
        expect_all_to_stay_above(&fixture, 1, 1.5);
    }
}

InvariantTest(overlap, not_by_a_kinematic_press)
{
    for (int i = 0; i < SHAPES; i++) {
        physics_fixture fixture = open_on_sheet(variation);
        fixture_add(&fixture, fixture_box(4, 1, 4), {0, 1.6, 0}, .velocity = {0, -0.5f, 0},
                    .type = CAIRN_BODY_KINEMATIC);
        fixture_add(&fixture, shape_of(i), {0, 0.5, 0});
        expect_all_to_stay_above(&fixture, 2, 4);
    }
}

InvariantTest(overlap, not_by_a_static_block_that_buries_a_body)
{
    for (int i = 0; i < SHAPES; i++) {
        physics_fixture fixture = open_on_sheet(variation);
        fixture_add(&fixture, fixture_box(8, 8, 8), {0, 4, 0}, .type = CAIRN_BODY_STATIC);
        fixture_add(&fixture, shape_of(i), {0, 0.5, 0});
        expect_all_to_stay_above(&fixture, 2, 2);
    }
}
