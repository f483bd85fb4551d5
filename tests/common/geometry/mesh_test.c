/* A mesh must act as the surface that its triangles make, whatever their layout. */
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

enum {
    TRIALS = 200
};

static const float MARGIN = 0.02f;
static const cairn_dvec3 UP = {0, 1, 0};

static float level(float x, float z)
{
    return 0 * x * z;
}

static float ramp(float x, float z)
{
    return cairn_max(x, 0) * 0.25f + 0 * z;
}

Test(mesh, inner_edges_of_a_floor_give_only_its_normal)
{
    cairn_random random = {11};
    cairn_shape *floor = make_terrain(32, 0.5f, level);
    const cairn_collider a = collider_at(floor, 0, 0, 0);
    for (uint32_t i = 0; i < TRIALS * CONVEX_TYPES; i++) {
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        cairn_collider b = collider_at(shape, 0.25 * cairn_random_below(&random, 4), 0, 0);
        b.pose.position.z = i % 3 == 0 ? 0 : cairn_random_between(&random, -1, 1);
        b.pose.rotation = i % 2 == 0 ? random_rotation(&random) : random_square_rotation(&random);
        b.translation =
            vec3_mul(random_direction(&random), (cairn_vec3){(float)(i % 4) / 2, 0, 0.1f});
        const double depth = cairn_random_between(&random, 0, i % 7 == 0 ? 0.05 : 0.001);
        b.pose.position.y -= depth + reference_separation_along(&a, &b, UP);
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        cr_assert(collision.count == 1, "trial %u: %u manifolds", i, collision.count);
        const cairn_vec3 normal = collision.manifolds[0].normal;
        cr_assert(normal.y > 0 && fabsf(normal.x) + fabsf(normal.z) < 2e-4f,
                  "trial %u: normal %g %g", i, normal.x, normal.z);
        cr_assert(fabs(least_separation(&collision) + depth) < (depth > 0.001 ? depth / 2 : 2e-4),
                  "trial %u: %g at depth %g", i, least_separation(&collision), depth);
        cairn_shape_release(shape);
    }
    cairn_shape_release(floor);
}

static void check_pushes_out(const cairn_collider *solid, const cairn_collider *b,
                             const cairn_collision *collision, uint32_t trial)
{
    for (uint32_t i = 0; i < collision->count; i++) {
        const cairn_manifold *manifold = &collision->manifolds[i];
        const cairn_manifold_point point = manifold->points[0];
        const cairn_vec3 ahead =
            vec3_add_scaled(point.offset, manifold->normal, 0.1f - point.separation);
        const double height = reference_height(solid, position_add(b->pose.position, ahead));
        cr_assert(height > 0 || point.separation > 0.002f,
                  "trial %u: a normal leads into the solid", trial);
    }
}

/* Outer edges and corners must push as a solid's do, and nothing may seem deeper than it is. */
Test(mesh, a_closed_one_touches_like_the_solid_it_bounds)
{
    cairn_random random = {12};
    for (uint32_t i = 0; i < TRIALS * CONVEX_TYPES; i++) {
        cairn_shape *solid = i % 2 == 0 ? random_shape(&random, CAIRN_SHAPE_HULL)
                                        : make_box_hull((cairn_vec3){1, 2, 3});
        cairn_shape_def def = cairn_shape_describe(solid);
        def.type = CAIRN_SHAPE_MESH;
        cairn_shape *mesh = make_shape(def);
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        const cairn_collider a = {mesh, {{0}, random_rotation(&random)}};
        cairn_collider b = {
            shape,
            {dvec3_from(vec3_scale(random_direction(&random), 3)), random_rotation(&random)}};
        b.pose.rotation = i % 3 == 0 ? a.pose.rotation : b.pose.rotation;
        place_at_separation(&a, &b, cairn_random_between(&random, -0.002, 0.002));
        cairn_dvec3 direction;
        const double separation = reference_separation(&a, &b, &direction);
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        const cairn_collision flipped = collide_afresh(&b, &a, MARGIN);
        cr_assert(fabs(least_separation(&collision) - separation) < 1.2e-3, "trial %u: %g, not %g",
                  i, least_separation(&collision), separation);
        cr_assert(flipped.count == collision.count, "trial %u", i);
        cr_assert(fabsf(least_separation(&flipped) - least_separation(&collision)) < 2e-4f,
                  "trial %u", i);
        check_pushes_out(&(cairn_collider){solid, a.pose}, &b, &collision, i);
        cairn_shape_release(solid);
        cairn_shape_release(mesh);
        cairn_shape_release(shape);
    }
}

Test(mesh, a_slope_is_met_before_it_is_entered)
{
    cairn_shape *ground = make_terrain(16, 1, ramp);
    cairn_shape *shapes[] = {make_sphere(0.5f), make_box(1, 1, 1), make_cylinder(0.5f, 1)};
    const cairn_vec3 slope = vec3_normalize_or((cairn_vec3){-0.25f, 1, 0}, (cairn_vec3){0});
    const cairn_collider a = collider_at(ground, 0, 0, 0);
    for (uint32_t i = 0; i < 300; i++) {
        cairn_collider b =
            collider_at(shapes[i % 3], (i % 3 == 0 ? -0.07 : -0.501) - i * 0.001, 0.4995, 0.3);
        b.translation.x = 0.5f;
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        uint32_t on_slope = 0;
        for (uint32_t k = 0; k < collision.count; k++) {
            const cairn_vec3 normal = collision.manifolds[k].normal;
            on_slope += vec3_dot(normal, slope) > 0.9999f;
            cr_assert(normal.y > 0.9999f || vec3_dot(normal, slope) > 0.9999f, "trial %u", i);
        }
        cr_assert(on_slope == 1, "trial %u", i);
    }
    for (uint32_t i = 0; i < 3; i++) {
        cairn_shape_release(shapes[i]);
    }
    cairn_shape_release(ground);
}

Test(mesh, a_crate_slides_off_a_table_without_catching_on_its_side)
{
    cairn_shape *table = make_box_mesh((cairn_vec3){2, 2, 2});
    cairn_shape *shapes[] = {make_box(1, 1, 1), make_cylinder(0.5f, 1)};
    const cairn_collider a = collider_at(table, 0, -1, 0);
    for (uint32_t i = 0; i < 800; i++) {
        cairn_collider b = collider_at(shapes[i % 2], 0.44 + i * 1e-4, 0.4995, 0.4 * (i % 5) - 0.8);
        b.translation.x = 0.05f;
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        cr_assert(collision.count == 1 && collision.manifolds[0].normal.y > 0.99999f, "trial %u",
                  i);
    }
    cairn_shape_release(table);
    cairn_shape_release(shapes[0]);
    cairn_shape_release(shapes[1]);
}

Test(mesh, both_sides_of_a_triangle_are_solid)
{
    cairn_shape *room = make_box_mesh((cairn_vec3){4, 4, 4});
    cairn_shape *crate = make_box(1, 1, 1);
    const cairn_collider a = collider_at(room, 0, 0, 0);
    const cairn_collider b = collider_at(crate, -1.5005, -1.5005, -1.5005);
    const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
    cr_assert_eq(collision.count, 3);
    cairn_vec3 sum = {0};
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert_eq(collision.manifolds[i].point_count, 4);
        sum = vec3_add(sum, collision.manifolds[i].normal);
    }
    cr_assert_lt(vec3_length(vec3_sub(sum, (cairn_vec3){1, 1, 1})), 1e-5f);
    cairn_shape_release(room);
    cairn_shape_release(crate);
}

Test(mesh, the_distance_given_is_never_too_great)
{
    cairn_random random = {13};
    cairn_shape *floor = make_terrain(32, 0.5f, level);
    cairn_shape *shape = random_shape(&random, CAIRN_SHAPE_HULL);
    const cairn_collider a = collider_at(floor, 0, 0, 0);
    for (uint32_t i = 0; i < 100; i++) {
        const cairn_collider b = {
            shape, {{0, cairn_random_between(&random, 1.2, 5), 0}, random_rotation(&random)}};
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        cr_assert_eq(collision.count, 0);
        cr_assert_float_eq(collision.distance, reference_separation_along(&a, &b, UP) - 5e-4,
                           5.1e-4);
    }
    cairn_shape_release(floor);
    cairn_shape_release(shape);
}
