/* The manifolds of bodies at rest, which a solver needs to be full and steady. */
#include "common/math/rotation_vector.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

static const float MARGIN = 0.02f;
static const double DEPTH = 5e-4;
static const cairn_quat LYING = {0.70710678f, 0, 0, 0.70710678f};

static float distance_to_nearest(const cairn_manifold *manifold, cairn_vec3 offset)
{
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        least = cairn_min(least, vec3_length(vec3_sub(manifold->points[i].offset, offset)));
    }
    return least;
}

/* b trembles on top of a. Its points must stay as many, and where they are. Releases the shapes. */
static void check_rest(cairn_shape *lower, cairn_quat lower_rotation, cairn_shape *upper,
                       cairn_quat upper_rotation, double height, uint32_t point_count)
{
    cairn_collider a = collider_at(lower, 5000, 0, -9000);
    a.pose.rotation = lower_rotation;
    cairn_random random = {7};
    cairn_collide_hint hint = {0};
    cairn_manifold first = {0};
    for (uint32_t i = 0; i < 200; i++) {
        cairn_collider b = collider_at(upper, 5000, height - DEPTH, -9000);
        b.pose.position =
            position_add(b.pose.position, vec3_scale(random_direction(&random), 1e-5f));
        b.pose.rotation =
            quat_integrate(upper_rotation, vec3_scale(random_direction(&random), 1e-5f));
        cairn_collision collision;
        cairn_collide(&a, &b, MARGIN, &hint, &collision);
        const cairn_manifold *manifold = &collision.manifolds[0];
        first = i == 0 ? *manifold : first;
        cr_assert_eq(collision.count, 1);
        cr_assert_eq(manifold->point_count, point_count, "%u points in frame %u",
                     manifold->point_count, i);
        cr_assert_lt(vec3_length(vec3_sub(manifold->normal, (cairn_vec3){0, 1, 0})), 2e-4f);
        for (uint32_t k = 0; k < point_count; k++) {
            cr_assert_float_eq(manifold->points[k].separation, -DEPTH, 3e-5);
            cr_assert_lt(distance_to_nearest(&first, manifold->points[k].offset), 1e-3f, "frame %u",
                         i);
        }
    }
    cairn_shape_release(lower);
    cairn_shape_release(upper);
}

static void check_upright(cairn_shape *lower, cairn_shape *upper, double height,
                          uint32_t point_count)
{
    check_rest(lower, CAIRN_QUAT_IDENTITY, upper, CAIRN_QUAT_IDENTITY, height, point_count);
}

Test(resting, equal_boxes)
{
    check_upright(make_box(1, 1, 1), make_box(1, 1, 1), 1, 4);
}

Test(resting, twisted_boxes)
{
    check_rest(make_box(1, 1, 1), CAIRN_QUAT_IDENTITY, make_box(1, 1, 1),
               quat_from_rotation_vector((cairn_vec3){0, 0.5f, 0}), 1, 4);
}

Test(resting, crossed_planks)
{
    check_upright(make_box(4, 1, 0.5f), make_box(0.5f, 1, 4), 1, 4);
}

Test(resting, slab_on_a_post)
{
    check_upright(make_box(0.2f, 1, 0.2f), make_box(3, 1, 3), 1, 4);
}

Test(resting, equal_hulls)
{
    check_upright(make_box_hull((cairn_vec3){1, 1, 1}), make_box_hull((cairn_vec3){1, 1, 1}), 1, 4);
}

Test(resting, equal_cylinders)
{
    check_upright(make_cylinder(0.5f, 1), make_cylinder(0.5f, 1), 1, 4);
}

Test(resting, cylinder_on_its_cap)
{
    check_upright(make_box(400, 2, 400), make_cylinder(0.5f, 1), 1.5, 4);
}

Test(resting, box_on_a_mesh)
{
    check_upright(make_box_mesh((cairn_vec3){10, 2, 10}), make_box(1, 1, 1), 1.5, 4);
}

Test(resting, cylinder_on_its_side)
{
    check_rest(make_box(400, 2, 400), CAIRN_QUAT_IDENTITY, make_cylinder(0.5f, 1), LYING, 1.5, 2);
}

Test(resting, capsule_on_its_side)
{
    check_rest(make_box(400, 2, 400), CAIRN_QUAT_IDENTITY, make_capsule(0.5f, 1), LYING, 1.5, 2);
}

Test(resting, capsule_on_a_mesh)
{
    check_rest(make_box_mesh((cairn_vec3){10, 2, 10}), CAIRN_QUAT_IDENTITY, make_capsule(0.5f, 1),
               LYING, 1.5, 2);
}

Test(resting, parallel_capsules)
{
    check_rest(make_capsule(0.5f, 2), LYING, make_capsule(0.5f, 1), LYING, 1, 2);
}

Test(resting, parallel_cylinders)
{
    check_rest(make_cylinder(0.5f, 2), LYING, make_cylinder(0.5f, 1), LYING, 1, 2);
}

Test(resting, cylinder_along_an_edge)
{
    const cairn_quat on_edge = quat_from_rotation_vector((cairn_vec3){0, 0, (float)CAIRN_PI / 4});
    check_rest(make_box(1, 1, 3), on_edge, make_cylinder(0.5f, 1), LYING, sqrt(0.5) + 0.5, 2);
    check_rest(make_box(1, 1, 3), on_edge, make_capsule(0.5f, 1), LYING, sqrt(0.5) + 0.5, 2);
}

Test(resting, a_rolling_cylinder_touches_right_under_its_axis)
{
    cairn_shape *floor = make_box(400, 2, 400);
    cairn_shape *drum = make_cylinder(0.5f, 1);
    const cairn_collider a = collider_at(floor, 0, -1, 0);
    for (uint32_t i = 0; i < 700; i++) {
        cairn_collider b = collider_at(drum, i * 0.005, 0.5, 0);
        b.pose.rotation = quat_integrate(LYING, (cairn_vec3){0, 0, (float)i * -0.01f});
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        cr_assert_eq(collision.manifolds[0].point_count, 2);
        for (uint32_t k = 0; k < 2; k++) {
            cr_assert_float_eq(collision.manifolds[0].points[k].offset.x, 0, 1e-6);
            cr_assert_float_eq(collision.manifolds[0].points[k].separation, 0, 1e-6);
        }
    }
    cairn_shape_release(floor);
    cairn_shape_release(drum);
}

Test(resting, the_far_end_of_a_huge_tilted_floor_is_as_exact_as_its_middle)
{
    cairn_random random = {8};
    cairn_shape *floor = make_box(20000, 2, 20000);
    for (uint32_t i = 0; i < 10 * CONVEX_TYPES; i++) {
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        const cairn_collider a = {floor, {{0}, random_rotation(&random)}};
        const cairn_dmat3 axes = dmat3_from_quat(a.pose.rotation);
        cairn_collider b = {
            shape, {dmat3_apply(&axes, (cairn_dvec3){9000, 0, -8000}), random_rotation(&random)}};
        b.pose.position = dvec3_add_scaled(b.pose.position, axes.y,
                                           -DEPTH - reference_separation_along(&a, &b, axes.y));
        const cairn_collision one_way = collide_afresh(&a, &b, MARGIN);
        const cairn_collision other_way = collide_afresh(&b, &a, MARGIN);
        cr_assert_float_eq(least_separation(&one_way), -DEPTH, 2e-6);
        cr_assert_float_eq(least_separation(&other_way), -DEPTH, 2e-6);
        cr_assert_lt(dvec3_length(dvec3_sub(dvec3_from(one_way.manifolds[0].normal), axes.y)),
                     1e-6);
        cairn_shape_release(shape);
    }
    cairn_shape_release(floor);
}

/* Small balls at these places, as one shape. */
static cairn_collision collide_balls(const cairn_collider *a, const cairn_vec3 *places,
                                     uint32_t count)
{
    cairn_shape *ball = make_sphere(0.1f);
    cairn_shape_child balls[2 * CAIRN_MAX_MANIFOLDS];
    for (uint32_t i = 0; i < count; i++) {
        balls[i] = (cairn_shape_child){ball, {places[i], CAIRN_QUAT_IDENTITY}};
    }
    cairn_shape *all = make_shape(
        (cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = balls, .child_count = count});
    const cairn_collider b = collider_at(all, 0, 0, 0);
    const cairn_collision collision = collide_afresh(a, &b, MARGIN);
    cairn_shape_release(ball);
    cairn_shape_release(all);
    return collision;
}

/* A row of them on a floor, each a little higher than the last. */
static cairn_collision collide_row(uint32_t count)
{
    cairn_vec3 places[2 * CAIRN_MAX_MANIFOLDS];
    for (uint32_t i = 0; i < count; i++) {
        places[i] = (cairn_vec3){(float)i, 0.1f + (float)i * 1e-4f, 0};
    }
    cairn_shape *floor = make_box(200, 2, 200);
    const cairn_collider a = collider_at(floor, 0, -1, 0);
    const cairn_collision collision = collide_balls(&a, places, count);
    cairn_shape_release(floor);
    return collision;
}

Test(resting, each_part_of_a_compound_has_its_own_manifold)
{
    const cairn_collision collision = collide_row(CAIRN_MAX_MANIFOLDS);
    cr_assert_eq(collision.count, CAIRN_MAX_MANIFOLDS);
    for (uint32_t i = 0; i < collision.count; i++) {
        const cairn_manifold *manifold = &collision.manifolds[i];
        cr_assert_float_eq(manifold->points[0].offset.x, manifold->part_b, 1e-5);
        cr_assert_float_eq(manifold->points[0].separation, manifold->part_b * 1e-4, 1e-6);
    }
}

Test(resting, too_many_parts_share_a_manifold_that_spans_them)
{
    const cairn_collision collision = collide_row(60);
    cr_assert_eq(collision.count, 1);
    cr_assert_eq(collision.manifolds[0].part_b, 0);
    cr_assert_lt(distance_to_nearest(&collision.manifolds[0], (cairn_vec3){0}), 0.01f);
    cr_assert_lt(distance_to_nearest(&collision.manifolds[0], (cairn_vec3){59, 0, 0}), 0.01f);
}

Test(resting, of_too_many_normals_the_deepest_are_kept)
{
    enum {
        BALLS = 50
    };
    cairn_random random = {9};
    cairn_vec3 places[BALLS];
    for (uint32_t i = 0; i < BALLS; i++) {
        places[i] = vec3_scale(random_direction(&random), 1.1f + (float)i * 1e-4f);
    }
    cairn_shape *core = make_sphere(1);
    const cairn_collider a = collider_at(core, 0, 0, 0);
    const cairn_collision collision = collide_balls(&a, places, BALLS);
    cr_assert_eq(collision.count, CAIRN_MAX_MANIFOLDS);
    for (uint32_t i = 0; i < collision.count; i++) {
        cr_assert_lt(collision.manifolds[i].part_b, CAIRN_MAX_MANIFOLDS);
    }
    cairn_shape_release(core);
}
