/* Every pair of convex shapes, against the brute-force reference. */
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum {
    TRIALS = 60
};

static const float MARGIN = 0.02f;

/* Metres: the slack with which faces are preferred to edges. */
static const double TOLERANCE = 5e-4;

typedef struct trial {
    cairn_collider a, b;
    char name[64];
} trial;

/* A capsule's points are its core's, moved along the normal: on a tilted one that is inside it. */
static double off_surface(const cairn_collider *collider, cairn_position point, bool is_only_point)
{
    const double height = reference_height(collider, point);
    return cairn_shape_describe(collider->shape).type == CAIRN_SHAPE_CAPSULE && !is_only_point
               ? height
               : fabs(height);
}

static void check_points(const trial *pair, const cairn_manifold *manifold, double tolerance)
{
    const float radii = cairn_shape_measure(pair->a.shape)->rolling_radius +
                        cairn_shape_measure(pair->b.shape)->rolling_radius;
    const bool single = manifold->point_count == 1;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const cairn_manifold_point point = manifold->points[i];
        const cairn_position on_b = position_add(pair->b.pose.position, point.offset);
        const cairn_position on_a =
            position_add(on_b, vec3_scale(manifold->normal, -point.separation));
        const double off_a = off_surface(&pair->a, on_a, single);
        const double off_b = off_surface(&pair->b, on_b, single);
        /* A further point has a normal of its own, which may differ a little. */
        const double allowed = tolerance + (single ? 0 : 0.015 + 0.15 * fabsf(point.separation)) +
                               (single ? 0.02 : 0.2) * radii;
        cr_assert(off_a < allowed && off_b < allowed,
                  "%s: point %u of %u is %g off a and %g off b at %g", pair->name, i,
                  manifold->point_count, off_a, off_b, point.separation);
    }
}

static void check_pair(const trial *pair, double separation, cairn_collide_hint *hint)
{
    cairn_collision collision;
    cairn_collide(&pair->a, &pair->b, MARGIN, hint, &collision);
    if (collision.count == 0) {
        cr_assert(separation > MARGIN - TOLERANCE, "%s: no manifold at a separation of %g",
                  pair->name, separation);
        cr_assert(collision.distance > MARGIN && collision.distance < separation + TOLERANCE,
                  "%s: distance %g at a separation of %g", pair->name, collision.distance,
                  separation);
        return;
    }
    const cairn_manifold *manifold = &collision.manifolds[0];
    const double along =
        reference_separation_along(&pair->a, &pair->b, dvec3_from(manifold->normal));
    const double least = least_separation(&collision);
    /* Boxes that are apart take the best of fifteen axes, which a corner's is not among. */
    const double tolerance = TOLERANCE + (separation > 0 ? 0.7 * separation : -0.05 * separation);
    cr_assert(collision.count == 1 && manifold->point_count >= 1 && manifold->point_count <= 4);
    cr_assert(fabsf(vec3_length(manifold->normal) - 1) < 1e-5f, "%s: no unit normal", pair->name);
    cr_assert(along > separation - tolerance, "%s: the normal parts them by %g, not %g", pair->name,
              along, separation);
    cr_assert(fabs(least - along) < tolerance, "%s: separation %g, not %g", pair->name, least,
              along);
    check_points(pair, manifold, tolerance);
}

static void try_all_pairs(uint64_t seed, void (*arrange)(cairn_random *, trial *))
{
    cairn_random random = {seed};
    for (uint32_t i = 0; i < TRIALS * CONVEX_TYPES * CONVEX_TYPES; i++) {
        const uint32_t type_a = i % CONVEX_TYPES;
        const uint32_t type_b = i / CONVEX_TYPES % CONVEX_TYPES;
        cairn_shape *a = random_shape(&random, (cairn_shape_type)type_a);
        cairn_shape *b = random_shape(&random, (cairn_shape_type)type_b);
        trial pair = {collider_at(a, 9000, -7000, 5000), collider_at(b, 9000, -7000, 5000)};
        snprintf(pair.name, sizeof pair.name, "types %u and %u, trial %u", type_a, type_b, i);
        arrange(&random, &pair);
        cairn_dvec3 direction;
        const double separation = reference_separation(&pair.a, &pair.b, &direction);
        /* First from any hint at all, then from the one that the answer leaves. */
        cairn_collide_hint hint = {i % 2 == 0 ? 0 : (uint32_t)cairn_random_next(&random)};
        check_pair(&pair, separation, &hint);
        check_pair(&pair, separation, &hint);
        cairn_shape_release(a);
        cairn_shape_release(b);
    }
}

static void arrange_anyhow(cairn_random *random, trial *pair)
{
    pair->a.pose.rotation = random_rotation(random);
    pair->b.pose.rotation = random_rotation(random);
    const float distance = (float)cairn_random_between(random, 0, 1.6);
    pair->b.pose.position =
        position_add(pair->b.pose.position, vec3_scale(random_direction(random), distance));
}

static void arrange_in_contact(cairn_random *random, trial *pair)
{
    arrange_anyhow(random, pair);
    place_at_separation(&pair->a, &pair->b, cairn_random_between(random, -0.005, 0.005));
}

/* Coincident centres, parallel axes and flush faces. */
static void arrange_squarely(cairn_random *random, trial *pair)
{
    pair->a.pose.rotation = random_square_rotation(random);
    pair->b.pose.rotation = random_square_rotation(random);
    pair->b.pose.position.x += 0.4 * cairn_random_below(random, 3);
    pair->b.pose.position.y += 0.4 * cairn_random_below(random, 3);
}

static void arrange_nearly_squarely(cairn_random *random, trial *pair)
{
    arrange_squarely(random, pair);
    const float angle = powf(10, (float)cairn_random_between(random, -7, -1));
    const cairn_quat tilt = quat_from_axis_angle(random_direction(random), angle);
    pair->b.pose.rotation = quat_mul(tilt, pair->b.pose.rotation);
    place_at_separation(&pair->a, &pair->b, cairn_random_between(random, -0.001, 0));
}

Test(manifold, matches_the_reference_at_any_depth)
{
    try_all_pairs(1, arrange_anyhow);
}

Test(manifold, matches_the_reference_in_contact)
{
    try_all_pairs(2, arrange_in_contact);
}

Test(manifold, matches_the_reference_in_degenerate_poses)
{
    try_all_pairs(3, arrange_squarely);
}

Test(manifold, matches_the_reference_in_nearly_degenerate_poses)
{
    try_all_pairs(4, arrange_nearly_squarely);
}
