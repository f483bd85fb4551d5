/* The fast ways to a convex shape's answers give what the plain ways do, at any size. */
#include "common/geometry/convex/gjk.h"
#include "common/geometry/convex/linear_cast.h"
#include "common/math/rotation_vector.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

static cairn_convex placed(const cairn_shape *shape, cairn_pose pose)
{
    cairn_convex convex;
    cairn_convex_place(&convex, &(cairn_piece){shape, pose}, (cairn_position){0});
    return convex;
}

static cairn_shape *make_stone(cairn_random *random, uint32_t count, float radius)
{
    cairn_vec3 points[CAIRN_MAX_HULL_POINTS];
    for (uint32_t i = 0; i < count; i++) {
        points[i] = vec3_scale(random_direction(random), radius);
    }
    return make_shape(
        (cairn_shape_def){.type = CAIRN_SHAPE_HULL, .points = points, .point_count = count});
}

Test(convex, a_hulls_support_is_exact_even_along_its_faces)
{
    static const uint32_t COUNTS[] = {5, 32, 65, 400};
    static const float RADII[] = {0.1f, 1, 5000};
    cairn_random random = {61};
    for (uint32_t trial = 0; trial < 12; trial++) {
        cairn_shape *shape = make_stone(&random, COUNTS[trial % 4], RADII[trial % 3]);
        const cairn_hull *hull = shape->hull;
        for (uint32_t i = 0; i < hull->face_count; i++) {
            const cairn_dvec3 toward = dvec3_from(hull->faces[i].normal);
            double most = -INFINITY;
            for (uint32_t k = 0; k < hull->point_count; k++) {
                most = fmax(most, dvec3_dot(dvec3_from(hull->points[k]), toward));
            }
            const cairn_vec3 found = hull->points[cairn_hull_support(hull, toward)];
            cr_assert_eq(dvec3_dot(dvec3_from(found), toward), most);
        }
        cairn_shape_release(shape);
    }
}

/* Rolls b over a, a little inside it or outside. */
static void check_rolling(cairn_random *random, const cairn_shape *first, const cairn_shape *second,
                          float scale)
{
    const cairn_convex a = placed(first, (cairn_pose){{0}, random_square_rotation(random)});
    cairn_pose pose = {dvec3_from(vec3_scale(random_direction(random), 3 * scale)),
                       random_square_rotation(random)};
    const cairn_vec3 turn = vec3_scale(random_direction(random), 0.01f);
    cairn_collide_hint hint = {(uint32_t)cairn_random_next(random)};
    hint.of_a = (uint32_t)cairn_random_next(random) & 0xc0701c07;
    hint.of_b = (uint32_t)cairn_random_next(random) & 0xc0701c07;
    for (uint32_t step = 0; step < 100; step++) {
        const cairn_convex b = placed(second, pose);
        const cairn_gjk_result cold = cairn_gjk(&a, &b, (cairn_dvec3){0}, INFINITY);
        const cairn_gjk_result warm = cairn_gjk_warm_start(&a, &b, &hint, INFINITY);
        /* In an overlap it may stay on a face when the next one is a little less deep. */
        const double tolerance = 1e-6 * scale + 0.5 * fmax(-cold.separation, 0);
        cr_assert_float_eq(warm.separation, cold.separation, tolerance, "types %d, %d: %g, not %g",
                           a.type, b.type, warm.separation, cold.separation);
        cr_assert_float_eq(cairn_separation_along(&a, &b, warm.normal), warm.separation, 1e-6);
        const double gap = cairn_random_between(random, -1e-3, 1e-3) * cairn_min(scale, 1);
        pose.position = dvec3_add_scaled(pose.position, cold.normal, gap - cold.separation);
        pose.rotation = quat_integrate(pose.rotation, turn);
    }
}

Test(convex, a_warm_start_follows_a_rolling_pair)
{
    cairn_random random = {62};
    for (uint32_t i = 0; i < 4 * CONVEX_TYPES * CONVEX_TYPES; i++) {
        const float scale = i % 4 == 0 ? 0.05f : i % 4 == 1 ? 40 : 1;
        cairn_shape *a = scale == 1 ? random_shape(&random, i / 4 % CONVEX_TYPES)
                                    : make_stone(&random, 32, scale);
        cairn_shape *b = scale == 1 ? random_shape(&random, i / 4 / CONVEX_TYPES)
                                    : make_box(scale, scale, scale);
        check_rolling(&random, a, b, scale);
        cairn_shape_release(a);
        cairn_shape_release(b);
    }
}

Test(convex, a_ray_hits_where_a_cast_point_does_from_near_far_and_along_an_axis)
{
    const cairn_convex point = {.type = CAIRN_SHAPE_SPHERE};
    cairn_random random = {63};
    uint32_t hits = 0;
    for (uint32_t i = 0; i < 600 * CONVEX_TYPES; i++) {
        cairn_shape *shape = random_shape(&random, i % CONVEX_TYPES);
        const bool square = i % 2 == 0;
        const cairn_dvec3 axes[] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
        const cairn_dvec3 direction = dvec3_normalize_or(
            square ? axes[i / 6 % 3] : dvec3_from(random_direction(&random)), axes[0]);
        const double distances[] = {0.1, 3, 9000};
        const cairn_dvec3 at = dvec3_add_scaled(
            dvec3_from(vec3_scale(random_direction(&random), 0.4f)), direction, distances[i % 3]);
        const cairn_convex target = placed(
            shape, (cairn_pose){at, square ? CAIRN_QUAT_IDENTITY : random_rotation(&random)});
        cairn_linear_hit fast;
        cairn_linear_hit plain;
        const bool hit = cairn_linear_cast_point(&target, direction, 1e4, &fast);
        cr_assert_eq(hit, cairn_linear_cast(&target, &point, direction, 1e4, &plain), "trial %u",
                     i);
        if (hit) {
            hits++;
            cr_assert_eq(fast.overlapped, plain.overlapped, "trial %u", i);
            cr_assert_float_eq(fast.distance, plain.distance, 1e-3, "trial %u", i);
        }
        cairn_shape_release(shape);
    }
    cr_assert_gt(hits, 200 * CONVEX_TYPES);
}
