/* Searches that are narrowed by separating axes: a large shape's box holds a whole hillside. */
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

static float hillside(float x, float z)
{
    return 0.2f * x + 0.3f * sinf(0.7f * x) * cosf(0.9f * z);
}

static cairn_shape *make_large_shape(uint32_t kind, float size)
{
    return kind % 3 == 0   ? make_box(size, 1, size)
           : kind % 3 == 1 ? make_cylinder(size / 2, 1)
                           : make_sphere(size);
}

/* Along the slope, and that far over its mean plane. */
static cairn_placed_shape place_over(const cairn_shape *shape, uint32_t kind, float size,
                                     float height)
{
    const cairn_quat tilt = quat_from_axis_angle((cairn_vec3){0, 0, 1}, atanf(0.2f));
    const cairn_vec3 up = {0, height + (kind % 3 == 2 ? size : 0.5f), 0};
    return (cairn_placed_shape){shape, {dvec3_from(quat_rotate(tilt, up)), tilt}};
}

typedef struct answers {
    float separation;
    float cast; /* INFINITY for a miss */
} answers;

static float cast_distance(const cairn_placed_shape *target, const cairn_placed_shape *shape,
                           cairn_vec3 direction, cairn_query_budget *budget)
{
    const cairn_ray ray = {shape->pose.position, direction, 1};
    cairn_cast_hit hit;
    return cairn_cast_resting_shape(&(cairn_resting_planes){0}, target, shape->shape,
                                    shape->pose.rotation, &ray, &hit, budget)
               ? hit.distance
               : INFINITY;
}

static answers ask_each_triangle(const cairn_shape *mesh, const cairn_placed_shape *shape,
                                 cairn_vec3 direction)
{
    const cairn_shape_def whole = cairn_shape_describe(mesh);
    answers best = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < whole.triangle_count; i++) {
        const cairn_triangle t = whole.triangles[i];
        const cairn_vec3 corners[] = {whole.points[t.a], whole.points[t.b], whole.points[t.c]};
        cairn_shape *one = make_shape((cairn_shape_def){.type = CAIRN_SHAPE_MESH,
                                                        .points = corners,
                                                        .point_count = 3,
                                                        .triangles = &(cairn_triangle){0, 1, 2},
                                                        .triangle_count = 1});
        const cairn_placed_shape target = {one, {.rotation = CAIRN_QUAT_IDENTITY}};
        best.separation = fminf(best.separation, cairn_shapes_separation(&target, shape, 10));
        best.cast = fminf(best.cast, cast_distance(&target, shape, direction, NULL));
        cairn_shape_release(one);
    }
    return best;
}

Test(exclusion, changes_no_answer)
{
    cairn_random random = {23};
    cairn_shape *mesh = make_terrain(12, 1, hillside);
    const cairn_placed_shape hill = {mesh, {.rotation = CAIRN_QUAT_IDENTITY}};
    for (uint32_t trial = 0; trial < 60; trial++) {
        cairn_shape *shape = make_large_shape(trial, 10);
        const cairn_placed_shape over =
            place_over(shape, trial, 10, (float)cairn_random_between(&random, 0.1, 0.5));
        const cairn_vec3 direction = random_direction(&random);
        const answers expected = ask_each_triangle(mesh, &over, direction);
        const float bound = cairn_shapes_separation(&hill, &over, 0);
        cr_assert_eq(bound < 0, expected.separation < 0, "trial %u", trial);
        cr_assert_leq(bound, fmaxf(expected.separation, 0) + 1e-4f, "trial %u", trial);
        cr_assert_eq(cairn_shapes_overlap(&hill, &over, NULL), expected.separation < 0);
        cr_assert_eq(cast_distance(&hill, &over, direction, NULL), expected.cast, "trial %u",
                     trial);
        cairn_shape_release(shape);
    }
    cairn_shape_release(mesh);
}

Test(exclusion, leaves_less_to_pay_than_a_box_test_for_each_triangle)
{
    cairn_shape *mesh = make_terrain(100, 1, hillside);
    const cairn_placed_shape hill = {mesh, {.rotation = CAIRN_QUAT_IDENTITY}};
    for (uint32_t kind = 0; kind < 3; kind++) {
        cairn_shape *shape = make_large_shape(kind, 100);
        const cairn_placed_shape over = place_over(shape, kind, 100, 0.4f);
        cairn_query_budget budgets[] = {{0, UINT64_MAX}, {0, UINT64_MAX}};
        cr_assert(!cairn_shapes_overlap(&hill, &over, &budgets[0]));
        cr_assert_eq(cast_distance(&hill, &over, (cairn_vec3){0, 0, 1}, &budgets[1]), INFINITY);
        cr_assert_lt(budgets[0].spent, 20000);
        cr_assert_lt(budgets[1].spent, 20000);
        cairn_shape_release(shape);
    }
    cairn_shape_release(mesh);
}
