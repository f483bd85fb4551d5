#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    GRID = 56
};

/* Sums over the cells of a grid whose middles are inside any of the parts. */
static cairn_shape_measures integrate(const cairn_collider *parts, uint32_t count, cairn_aabb box)
{
    const cairn_vec3 cell = vec3_scale(aabb_size(box), 1.0f / GRID);
    cairn_random random = {1};
    double cells = 0;
    cairn_dvec3 sum = {0};
    cairn_dmat3 products = {0};
    for (uint32_t i = 0; i < GRID * GRID * GRID; i++) {
        const uint32_t index[3] = {i % GRID, i / GRID % GRID, i / GRID / GRID};
        cairn_dvec3 p = dvec3_from(box.low);
        p.x += cell.x * (index[0] + cairn_random_between(&random, 0, 1));
        p.y += cell.y * (index[1] + cairn_random_between(&random, 0, 1));
        p.z += cell.z * (index[2] + cairn_random_between(&random, 0, 1));
        for (uint32_t k = 0; k < count; k++) {
            if (reference_height(&parts[k], p) < 0) {
                cells++;
                sum = dvec3_add(sum, p);
                products = (cairn_dmat3){dvec3_add_scaled(products.x, p, p.x),
                                         dvec3_add_scaled(products.y, p, p.y),
                                         dvec3_add_scaled(products.z, p, p.z)};
            }
        }
    }
    const cairn_dvec3 center = dvec3_scale(sum, 1 / cells);
    const cairn_vec3 x =
        dvec3_round(dvec3_add_scaled(dvec3_scale(products.x, 1 / cells), center, -center.x));
    const cairn_vec3 y =
        dvec3_round(dvec3_add_scaled(dvec3_scale(products.y, 1 / cells), center, -center.y));
    const cairn_vec3 z =
        dvec3_round(dvec3_add_scaled(dvec3_scale(products.z, 1 / cells), center, -center.z));
    return (cairn_shape_measures){
        .volume = (float)cells * cell.x * cell.y * cell.z,
        .center = dvec3_round(center),
        .inertia = {{y.y + z.z, -x.y, -x.z}, {-x.y, x.x + z.z, -y.z}, {-x.z, -y.z, x.x + y.y}}};
}

static void check_measures(const cairn_shape *shape, const cairn_collider *parts, uint32_t count)
{
    const cairn_shape_measures *given = cairn_shape_measure(shape);
    const cairn_shape_measures summed =
        integrate(parts, count, aabb_grow(cairn_shape_bounds(shape, CAIRN_QUAT_IDENTITY), 0.02f));
    const float allowed = 0.005f * (summed.inertia.x.x + summed.inertia.y.y + summed.inertia.z.z);
    cr_assert_float_eq(given->volume, summed.volume, 0.01 * summed.volume);
    cr_assert_lt(vec3_length(vec3_sub(given->center, summed.center)), 0.005f);
    cr_assert_lt(vec3_length(vec3_sub(given->inertia.x, summed.inertia.x)), allowed);
    cr_assert_lt(vec3_length(vec3_sub(given->inertia.y, summed.inertia.y)), allowed);
    cr_assert_lt(vec3_length(vec3_sub(given->inertia.z, summed.inertia.z)), allowed);
}

Test(shape, mass_matches_a_sum_over_a_grid)
{
    cairn_random random = {41};
    for (uint32_t type = 0; type < CONVEX_TYPES; type++) {
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)type);
        const cairn_collider solid = collider_at(shape, 0, 0, 0);
        check_measures(shape, &solid, 1);
        cairn_shape_release(shape);
    }
}

Test(shape, a_compound_has_the_mass_of_its_turned_parts)
{
    cairn_random random = {42};
    cairn_shape_child children[3];
    cairn_collider parts[3];
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_transform place = {random_direction(&random), random_rotation(&random)};
        children[i] = (cairn_shape_child){random_shape(&random, (cairn_shape_type)(i + 1)), place};
        parts[i] =
            (cairn_collider){children[i].shape, {dvec3_from(place.position), place.rotation}};
    }
    cairn_shape *compound =
        make_shape((cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = children, .child_count = 3});
    check_measures(compound, parts, 3);
    for (uint32_t i = 0; i < 3; i++) {
        cairn_shape_release(children[i].shape);
    }
    cairn_shape_release(compound);
}

Test(shape, a_compound_rolls_on_its_largest_round_part)
{
    const cairn_shape_child children[] = {{make_sphere(0.5f), {{-1, 0, 0}, CAIRN_QUAT_IDENTITY}},
                                          {make_sphere(0.25f), {{1, 0, 0}, CAIRN_QUAT_IDENTITY}}};
    cairn_shape *compound =
        make_shape((cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = children, .child_count = 2});
    cr_assert_eq(cairn_shape_measure(compound)->rolling_radius, 0.5f);
    cairn_shape_release(children[0].shape);
    cairn_shape_release(children[1].shape);
    cairn_shape_release(compound);
}

Test(shape, bounds_and_radii_hold_the_shape)
{
    cairn_random random = {43};
    cairn_shape *dot = make_sphere(0.001f);
    const cairn_collider origin = collider_at(dot, 0, 0, 0);
    for (uint32_t i = 0; i < 40 * CONVEX_TYPES; i++) {
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        const cairn_collider solid = {shape, {{0}, random_rotation(&random)}};
        const cairn_aabb box = cairn_shape_bounds(shape, solid.pose.rotation);
        cr_assert_float_eq(
            box.low.x, reference_separation_along(&origin, &solid, (cairn_dvec3){1, 0, 0}) + 0.001,
            1e-5);
        cr_assert_float_eq(
            -box.high.y,
            reference_separation_along(&origin, &solid, (cairn_dvec3){0, -1, 0}) + 0.001, 1e-5);
        const cairn_shape_measures *measures = cairn_shape_measure(shape);
        const cairn_position center =
            dvec3_from(quat_rotate(solid.pose.rotation, measures->center));
        const cairn_vec3 way = random_direction(&random);
        cr_assert_lt(
            reference_height(&solid, position_add(center, vec3_scale(way, measures->inner_radius))),
            1e-4);
        cr_assert_gt(
            reference_height(&solid, position_add(center, vec3_scale(way, measures->outer_radius))),
            -1e-4);
        cairn_shape_release(shape);
    }
    cairn_shape_release(dot);
}

Test(shape, a_hull_keeps_only_its_corners_and_survives_being_described)
{
    enum {
        POINTS = 5 * 5 * 5
    };
    cairn_vec3 points[POINTS];
    for (uint32_t i = 0; i < POINTS; i++) {
        const uint32_t index[3] = {i % 5, i / 5 % 5, i / 25};
        points[i] = (cairn_vec3){(float)index[0], (float)index[1], (float)index[2]};
    }
    cairn_shape *hull =
        make_shape((cairn_shape_def){CAIRN_SHAPE_HULL, .points = points, .point_count = POINTS});
    cairn_shape *again = make_shape(cairn_shape_describe(hull));
    cr_assert_eq(cairn_shape_describe(hull).point_count, 8);
    cr_assert_float_eq(cairn_shape_measure(hull)->volume, 64, 1e-4);
    cr_assert_arr_eq(cairn_shape_measure(hull), cairn_shape_measure(again),
                     sizeof(cairn_shape_measures));
    cairn_shape_release(hull);
    cairn_shape_release(again);
}

static void check_refused(cairn_shape_def def, const char *start)
{
    cairn_error error;
    cr_assert_null(cairn_shape_create(&def, &error), "%s", start);
    cr_assert_eq(strncmp(error.message, start, strlen(start)), 0, "%s", error.message);
}

Test(shape, bad_sizes_are_refused_by_name)
{
    const float bad[] = {0, -1, 1e-4f, 1e9f, INFINITY, NAN};
    for (uint32_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        check_refused((cairn_shape_def){CAIRN_SHAPE_SPHERE, .radius = bad[i]}, "radius: ");
        check_refused((cairn_shape_def){CAIRN_SHAPE_CAPSULE, bad[i], 1}, "radius: ");
        check_refused((cairn_shape_def){CAIRN_SHAPE_CAPSULE, 1, bad[i]}, "length: ");
        check_refused((cairn_shape_def){CAIRN_SHAPE_CYLINDER, bad[i], 1}, "radius: ");
        check_refused((cairn_shape_def){CAIRN_SHAPE_CYLINDER, 1, bad[i]}, "length: ");
        check_refused((cairn_shape_def){CAIRN_SHAPE_BOX, .size = {1, 1, bad[i]}}, "size: ");
    }
}

Test(shape, bad_hulls_are_refused_by_name)
{
    const cairn_vec3 sets[][4] = {{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}},
                                  {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 1e-5f, 1}},
                                  {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}},
                                  {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}},
                                  {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, NAN, 0}}};
    for (uint32_t i = 0; i < 5; i++) {
        check_refused((cairn_shape_def){CAIRN_SHAPE_HULL, .points = sets[i], .point_count = 4},
                      i < 4 ? "points: " : "points[3]: ");
    }
    check_refused((cairn_shape_def){CAIRN_SHAPE_HULL, .points = sets[0], .point_count = 3},
                  "points: ");
}

Test(shape, bad_meshes_and_compounds_are_refused_by_name)
{
    const cairn_vec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
    cairn_shape_def mesh = {CAIRN_SHAPE_MESH, .points = vertices, .point_count = 3};
    check_refused(mesh, "triangles: ");
    mesh.triangle_count = 1;
    mesh.triangles = &(cairn_triangle){0, 1, 2};
    check_refused(mesh, "triangles: ");
    mesh.triangles = &(cairn_triangle){0, 1, 3};
    check_refused(mesh, "triangles[0]: ");

    cairn_shape_child child = {make_box_mesh((cairn_vec3){1, 1, 1}), {{0}, CAIRN_QUAT_IDENTITY}};
    const cairn_shape_def compound = {CAIRN_SHAPE_COMPOUND, .children = &child, .child_count = 1};
    check_refused((cairn_shape_def){CAIRN_SHAPE_COMPOUND}, "children: ");
    check_refused(compound, "children[0].shape: ");
    cairn_shape_release(child.shape);
    child = (cairn_shape_child){make_sphere(1)};
    check_refused(compound, "children[0].rotation: ");
    cairn_shape_release(child.shape);
}

/* A modelled rod has several rings of points, whose nearly straight lines make slivers. */
Test(shape, a_hull_with_sliver_triangles_is_not_taken_for_flat)
{
    cairn_random random = {5};
    for (uint32_t trial = 0; trial < 50; trial++) {
        cairn_vec3 points[64];
        for (uint32_t i = 0; i < 64; i++) {
            const float angle = (float)(i % 16) * (float)CAIRN_PI / 8;
            const uint32_t ring = i / 16;
            const cairn_vec3 exact = {0.013f * cosf(angle), 0.013f * sinf(angle),
                                      0.07f * (float)ring};
            points[i] = vec3_add_scaled(exact, random_direction(&random), 2e-8f);
        }
        cairn_shape *rod =
            make_shape((cairn_shape_def){CAIRN_SHAPE_HULL, .points = points, .point_count = 64});
        cr_assert_float_eq(cairn_shape_measure(rod)->volume,
                           8 * 0.013 * 0.013 * sin(CAIRN_PI / 8) * 0.21, 1e-7);
        cairn_shape_release(rod);
    }
}
