/* Spheres and capsules against each other. */
#include "common/geometry/contact/capsule_points.h"

static inline cairn_simd4 offset_between(const cairn_piece *a, const cairn_piece *b)
{
    return simd4_from(position_sub(b->pose.position, a->pose.position));
}

/* For a sphere b whose centre is at `offset` from the nearest point of a's core. */
static inline float collide_sphere(const cairn_piece *a, const cairn_piece *b, cairn_simd4 offset,
                                   const cairn_contact_query *query, cairn_manifold *manifold)
{
    const float radii = a->shape->convex_radius + b->shape->convex_radius;
    const float distance = sqrtf(simd4_dot(offset, offset)[0]);
    if (distance < CONCENTRIC_RATIO * radii) {
        return cairn_collide_convex(a, b, query, manifold);
    }
    const cairn_simd4 normal = offset / distance;
    const float separation = distance - radii;
    manifold->normal = simd4_to_vec3(normal);
    manifold->points[0] =
        (cairn_manifold_point){simd4_to_vec3(normal * -b->shape->convex_radius), separation};
    manifold->point_count = separation <= query->margin;
    return separation;
}

float cairn_collide_spheres(const cairn_piece *a, const cairn_piece *b,
                            const cairn_contact_query *query, cairn_manifold *manifold)
{
    return collide_sphere(a, b, offset_between(a, b), query, manifold);
}

/* From the nearest point of a segment about the origin. */
static inline cairn_simd4 offset_from_segment(cairn_simd4 point, cairn_simd4 axis, float half)
{
    return point -
           axis * simd4_clamp(simd4_dot(point, axis), simd4_splat(-half), simd4_splat(half));
}

float cairn_collide_capsule_sphere(const cairn_piece *a, const cairn_piece *b,
                                   const cairn_contact_query *query, cairn_manifold *manifold)
{
    const cairn_simd4 axis = simd4_y_axis(a->pose.rotation);
    return collide_sphere(a, b, offset_from_segment(offset_between(a, b), axis, a->shape->half.y),
                          query, manifold);
}

typedef struct segments {
    cairn_simd4 center; /* b's, from a's */
    cairn_simd4 axis_a, axis_b;
    float half_a, half_b;
    float cosine;
} segments;

/* The closest points of two segments (Ericson, "Real-Time Collision Detection", 5.1.9). With c
 * between the centres and w = A - B (A·B), a's parameter is s = c·w / w·w, and b's is t = s A·B -
 * c·B, each clamped. Gives t. */
static inline float nearest_along(const segments *pair)
{
    const float on_b = simd4_dot(pair->center, pair->axis_b)[0];
    /* w·w equals 1 - (A·B)², but does not cancel as the axes become parallel. */
    const cairn_simd4 across = pair->axis_a - pair->axis_b * pair->cosine;
    const float free_a =
        simd4_dot(pair->center, across)[0] / cairn_max(simd4_dot(across, across)[0], MIN_DIVISOR);
    const float along_a = cairn_clamp(free_a, -pair->half_a, pair->half_a);
    return cairn_clamp(along_a * pair->cosine - on_b, -pair->half_b, pair->half_b);
}

static inline cairn_simd4 offset_at(const segments *pair, float along)
{
    return offset_from_segment(pair->center + pair->axis_b * along, pair->axis_a, pair->half_a);
}

static void find_shared_interval(const segments *pair, cairn_simd4 normal, float radii,
                                 cairn_capsule_point ends[2])
{
    const float middle = -simd4_dot(pair->center, pair->axis_b)[0];
    const float half = pair->half_a * fabsf(pair->cosine);
    for (uint32_t i = 0; i < 2; i++) {
        const float along =
            cairn_clamp(i == 0 ? middle - half : middle + half, -pair->half_b, pair->half_b);
        const cairn_simd4 offset = offset_at(pair, along);
        const float distance = sqrtf(simd4_dot(offset, offset)[0]);
        const bool agrees = simd4_dot(offset, normal)[0] > CAPSULE_NORMAL_COSINE * distance;
        ends[i] = (cairn_capsule_point){along, agrees ? distance - radii : INFINITY};
    }
}

float cairn_collide_capsules(const cairn_piece *a, const cairn_piece *b,
                             const cairn_contact_query *query, cairn_manifold *manifold)
{
    segments pair = {offset_between(a, b), simd4_y_axis(a->pose.rotation),
                     simd4_y_axis(b->pose.rotation), a->shape->half.y, b->shape->half.y};
    pair.cosine = simd4_dot(pair.axis_a, pair.axis_b)[0];
    const float along = nearest_along(&pair);
    const cairn_simd4 offset = offset_at(&pair, along);
    const float radii = a->shape->convex_radius + b->shape->convex_radius;
    const float distance = sqrtf(simd4_dot(offset, offset)[0]);
    if (distance < CONCENTRIC_RATIO * radii) {
        return cairn_collide_convex(a, b, query, manifold);
    }
    const cairn_capsule_contact line = {pair.axis_b, offset / distance, b->shape->convex_radius};
    const cairn_capsule_point nearest = {along, distance - radii};
    manifold->normal = simd4_to_vec3(line.normal);
    manifold->point_count = 0;
    if (fabsf(pair.cosine) < CAPSULE_PARALLEL_COSINE) {
        cairn_capsule_add_point(&line, nearest, manifold);
        manifold->point_count = nearest.separation <= query->margin;
    } else if (nearest.separation <= query->margin) {
        cairn_capsule_point ends[2];
        find_shared_interval(&pair, line.normal, radii, ends);
        cairn_capsule_add_interval(&line, nearest, ends,
                                   cairn_contact_max_separation(query, manifold->normal), manifold);
    }
    return nearest.separation;
}
