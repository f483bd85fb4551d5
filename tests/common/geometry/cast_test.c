#include "common/geometry/cast.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

enum {
    TRIALS = 20
};

static const cairn_position FAR_AWAY = {9000, -8000, 7000};

static cairn_position along_ray(const cairn_ray *ray, double distance)
{
    return dvec3_add_scaled(ray->origin, dvec3_from(ray->direction), distance);
}

static cairn_ray random_ray(cairn_random *random, float spread)
{
    const cairn_vec3 direction = random_direction(random);
    const cairn_vec3 aim = vec3_scale(random_direction(random), spread);
    return (cairn_ray){position_add(FAR_AWAY, vec3_add_scaled(aim, direction, -4)), direction, 8};
}

Test(cast, rays_stop_on_the_surface)
{
    cairn_random random = {31};
    uint32_t hits = 0;
    for (uint32_t i = 0; i < 10 * TRIALS * CONVEX_TYPES; i++) {
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        const cairn_collider solid = {shape, {FAR_AWAY, random_rotation(&random)}};
        const cairn_ray ray = random_ray(&random, 0.5f);
        cairn_cast_hit hit = {.distance = ray.distance};
        if (cairn_cast_ray(&(cairn_placed_shape){shape, solid.pose}, &ray, 0, &hit, NULL)) {
            hits++;
            const cairn_position above = position_add(hit.point, vec3_scale(hit.normal, 0.01f));
            cr_assert(fabs(reference_height(&solid, hit.point)) < 2e-4, "trial %u", i);
            cr_assert(fabs(reference_height(&solid, above) - 0.01) < 2e-4, "trial %u", i);
            cr_assert(dvec3_length(dvec3_sub(hit.point, along_ray(&ray, hit.distance))) < 1e-5,
                      "trial %u", i);
        }
        for (uint32_t k = 0; k < 200; k++) {
            cr_assert(reference_height(&solid, along_ray(&ray, hit.distance * (double)k / 200)) >
                          -2e-4,
                      "trial %u", i);
        }
        cairn_shape_release(shape);
    }
    cr_assert_gt(hits, 3 * TRIALS * CONVEX_TYPES);
}

static void check_hit(const cairn_collider *a, cairn_collider b, const cairn_ray *ray,
                      const cairn_cast_hit *hit, uint32_t trial)
{
    b.pose.position = along_ray(ray, hit->distance);
    cr_assert(fabs(reference_separation_along(a, &b, dvec3_from(hit->normal))) < 1e-4, "trial %u",
              trial);
    cr_assert(vec3_dot(hit->normal, ray->direction) < 0, "trial %u", trial);
    cr_assert(fabs(reference_height(a, hit->point)) < 1e-4, "trial %u: %g", trial,
              reference_height(a, hit->point));
    cr_assert(fabs(reference_height(&b, hit->point)) < 1e-4, "trial %u", trial);
}

/* A plane that touches both at a shared point, and that b is closing on, proves a first contact. */
Test(cast, shapes_stop_at_their_first_contact)
{
    cairn_random random = {32};
    uint32_t hits = 0;
    for (uint32_t i = 0; i < TRIALS * CONVEX_TYPES * CONVEX_TYPES; i++) {
        cairn_shape *first = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        cairn_shape *second =
            random_shape(&random, (cairn_shape_type)(i / CONVEX_TYPES % CONVEX_TYPES));
        const cairn_collider a = {first, {FAR_AWAY, random_rotation(&random)}};
        const cairn_collider b = {
            second, {.rotation = i % 3 == 0 ? a.pose.rotation : random_rotation(&random)}};
        const cairn_placed_shape target = {first, a.pose};
        const cairn_ray ray = random_ray(&random, 1.2f);
        cairn_cast_hit hit;
        const bool met = cairn_cast_shape(&target, second, b.pose.rotation, &ray, &hit, NULL);
        if (met) {
            hits++;
            check_hit(&a, b, &ray, &hit, i);
        }
        for (uint32_t k = 0; k < 100 && !met; k++) {
            const cairn_placed_shape moved = {second,
                                              {along_ray(&ray, 2 + k * 0.04), b.pose.rotation}};
            cr_assert(!cairn_shapes_overlap(&target, &moved, NULL), "trial %u", i);
        }
        cairn_shape_release(first);
        cairn_shape_release(second);
    }
    cr_assert_gt(hits, TRIALS * CONVEX_TYPES * CONVEX_TYPES / 5);
}

Test(cast, overlaps_match_the_reference)
{
    cairn_random random = {33};
    for (uint32_t i = 0; i < TRIALS * CONVEX_TYPES * CONVEX_TYPES; i++) {
        cairn_shape *first = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        cairn_shape *second =
            random_shape(&random, (cairn_shape_type)(i / CONVEX_TYPES % CONVEX_TYPES));
        const cairn_collider a = {first, {FAR_AWAY, random_rotation(&random)}};
        cairn_collider b = {second, {random_ray(&random, 0).origin, random_rotation(&random)}};
        place_at_separation(&a, &b, i % 2 == 0 ? 0.002 : -0.002);
        cairn_dvec3 direction;
        const double separation = reference_separation(&a, &b, &direction);
        const bool overlap = cairn_shapes_overlap(&(cairn_placed_shape){first, a.pose},
                                                  &(cairn_placed_shape){second, b.pose}, NULL);
        cr_assert(overlap == (separation < 0) || fabs(separation) < 1e-4,
                  "trial %u: a separation of %g", i, separation);
        cairn_shape_release(first);
        cairn_shape_release(second);
    }
}

static float hills(float x, float z)
{
    return 0.3f * sinf(x) * cosf(z);
}

Test(cast, no_ray_slips_between_triangles)
{
    cairn_shape *ground = make_terrain(16, 1, hills);
    const cairn_placed_shape target = {ground, {{0}, CAIRN_QUAT_IDENTITY}};
    for (int x = -16; x <= 16; x++) {
        for (int z = -8; z <= 8; z++) {
            const float side = z % 2 == 0 ? 1 : -1;
            const cairn_ray ray = {{x * 0.5, 5 * side, z}, {0, -side, 0}, INFINITY};
            cairn_cast_hit hit;
            cr_assert(cairn_cast_ray(&target, &ray, 0, &hit, NULL));
            cr_assert_float_eq(hit.point.y, hills((float)x / 2, (float)z),
                               x % 2 == 0 ? 1e-6 : 0.04);
            cr_assert_gt(hit.normal.y * side, 0.9f);
        }
    }
    cairn_shape_release(ground);
}

Test(cast, a_start_inside_is_ignored_by_rays_and_stops_shapes)
{
    cairn_random random = {34};
    cairn_shape *ball = make_sphere(0.05f);
    for (uint32_t type = 0; type < CONVEX_TYPES; type++) {
        cairn_shape *shape = random_shape(&random, (cairn_shape_type)type);
        const cairn_placed_shape target = {shape, {{0}, CAIRN_QUAT_IDENTITY}};
        const cairn_ray ray = {dvec3_from(cairn_shape_measure(shape)->center), {1, 0, 0}, 10};
        cairn_cast_hit hit;
        cr_assert_not(cairn_cast_ray(&target, &ray, 0, &hit, NULL));
        cr_assert_not(cairn_cast_ray(&target, &ray, 0.05f, &hit, NULL));
        cr_assert(cairn_cast_shape(&target, ball, CAIRN_QUAT_IDENTITY, &ray, &hit, NULL));
        cr_assert_eq(hit.distance, 0);
        cr_assert_float_eq(vec3_length(hit.normal), 1, 1e-6);
        cairn_shape_release(shape);
    }
    cairn_shape_release(ball);
}

Test(cast, a_shape_that_rests_on_a_floor_can_slide_or_rise)
{
    cairn_shape *floor = make_box(100, 2, 100);
    cairn_shape *crate = make_box(1, 1, 1);
    const cairn_placed_shape target = {floor, {{0, -1, 0}, CAIRN_QUAT_IDENTITY}};
    cairn_cast_hit hit;
    cr_assert_not(cairn_cast_shape(&target, crate, CAIRN_QUAT_IDENTITY,
                                   &(cairn_ray){{0, 0.5, 0}, {1, 0, 0}, 5}, &hit, NULL));
    cr_assert_not(cairn_cast_shape(&target, crate, CAIRN_QUAT_IDENTITY,
                                   &(cairn_ray){{0, 0.5, 0}, {0, 1, 0}, 5}, &hit, NULL));
    cr_assert(cairn_cast_shape(&target, crate, CAIRN_QUAT_IDENTITY,
                               &(cairn_ray){{0, 0.5, 0}, {0, -1, 0}, 5}, &hit, NULL));
    cr_assert_eq(hit.distance, 0);
    cairn_shape_release(floor);
    cairn_shape_release(crate);
}

Test(cast, compounds_are_hit_on_their_nearest_part_and_not_between)
{
    cairn_shape *ball = make_sphere(0.5f);
    const cairn_shape_child ends[] = {{ball, {{2, 0, 0}, CAIRN_QUAT_IDENTITY}},
                                      {ball, {{-2, 0, 0}, CAIRN_QUAT_IDENTITY}}};
    cairn_shape *pair =
        make_shape((cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = ends, .child_count = 2});
    const cairn_placed_shape target = {pair, {{0}, CAIRN_QUAT_IDENTITY}};
    const cairn_ray lengthwise = {{-10, 0, 0}, {1, 0, 0}, 100};
    cairn_cast_hit hit;
    cr_assert(cairn_cast_ray(&target, &lengthwise, 0.25f, &hit, NULL));
    cr_assert_float_eq(hit.distance, 7.25, 1e-5);
    cr_assert(cairn_cast_shape(&target, pair, CAIRN_QUAT_IDENTITY, &lengthwise, &hit, NULL));
    cr_assert_float_eq(hit.distance, 5, 1e-5);
    cr_assert_not(cairn_cast_ray(&target, &(cairn_ray){{-10, 0, 0}, {1, 0, 0}, 7}, 0, &hit, NULL));
    cr_assert_not(cairn_cast_ray(&target, &(cairn_ray){{0, 5, 0}, {0, -1, 0}, 100}, 1, &hit, NULL));
    cr_assert_not(cairn_shapes_overlap(&target, &(cairn_placed_shape){ball, target.pose}, NULL));
    cairn_shape_release(ball);
    cairn_shape_release(pair);
}

Test(cast, a_mesh_has_no_inside)
{
    cairn_shape *room = make_box_mesh((cairn_vec3){4, 4, 4});
    cairn_shape *ball = make_sphere(0.5f);
    const cairn_placed_shape walls = {room, {{0}, CAIRN_QUAT_IDENTITY}};
    cr_assert_not(cairn_shapes_overlap(&walls, &(cairn_placed_shape){ball, walls.pose}, NULL));
    cr_assert(cairn_shapes_overlap(&(cairn_placed_shape){ball, {{1.6, 0, 0}, CAIRN_QUAT_IDENTITY}},
                                   &walls, NULL));
    cairn_cast_hit hit;
    cr_assert(cairn_cast_shape(&walls, ball, CAIRN_QUAT_IDENTITY, &(cairn_ray){{0}, {0, 0, 1}, 9},
                               &hit, NULL));
    cr_assert_float_eq(hit.distance, 1.5, 1e-5);
    cr_assert_float_eq(hit.normal.z, -1, 1e-6);
    cairn_shape_release(room);
    cairn_shape_release(ball);
}

static float flat(float x, float z)
{
    return 0 * x * z;
}

Test(cast, a_query_pays_for_what_it_visits_and_stops_at_its_budget)
{
    cairn_shape *floor = make_terrain(200, 1, flat);
    cairn_shape *ball = make_sphere(1000); /* its bounds sweep the whole floor, but it misses */
    const cairn_placed_shape target = {floor, {{0}, CAIRN_QUAT_IDENTITY}};
    const cairn_ray slide = {{-2000, 850, 850}, {1, 0, 0}, 4000};
    cairn_cast_hit hit;
    cairn_query_budget ample = {.limit = UINT64_MAX};
    cr_assert_not(cairn_cast_shape(&target, ball, CAIRN_QUAT_IDENTITY, &slide, &hit, &ample));
    cr_assert_gt(ample.spent, 80000, "each triangle costs something");

    cairn_query_budget tight = {.limit = 1000};
    cairn_cast_shape(&target, ball, CAIRN_QUAT_IDENTITY, &slide, &hit, &tight);
    cr_assert(tight.spent > 1000 && tight.spent < 1200, "%d", (int)tight.spent);

    tight.spent = 0;
    cr_assert(cairn_cast_ray(&target, &(cairn_ray){{3, 9, 4}, {0, -1, 0}, 20}, 0, &hit, &tight));
    cr_assert_leq(tight.spent, tight.limit);
    cairn_shape_release(ball);
    cairn_shape_release(floor);
}
