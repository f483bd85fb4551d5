/* Spheres and capsules against each other. */
#include "common/geometry/pairs/line.h"

/* Cores nearer than this share of the radii give no direction that floats can be trusted with. */
static const float CONCENTRIC = 1e-3f;

/* The cosine of the angle under which two capsules may touch along a line. */
static const float PARALLEL = 0.98f;

static inline cairn_quad offset_between(const cairn_piece *a, const cairn_piece *b)
{
    return quad_from(position_sub(b->pose.position, a->pose.position));
}

/* For a sphere b whose centre is at `offset` from the nearest point of a's core. */
static inline float touch_ball(const cairn_piece *a, const cairn_piece *b, cairn_quad offset,
                               const cairn_probe *probe, cairn_manifold *manifold)
{
    const float radii = a->shape->rounding + b->shape->rounding;
    const float distance = sqrtf(quad_dot(offset, offset)[0]);
    if (distance < CONCENTRIC * radii) {
        return cairn_touch_solids(a, b, probe, manifold);
    }
    const cairn_quad normal = offset / distance;
    const float gap = distance - radii;
    manifold->normal = quad_to_vec3(normal);
    manifold->points[0] = (cairn_manifold_point){quad_to_vec3(normal * -b->shape->rounding), gap};
    manifold->point_count = gap <= probe->within;
    return gap;
}

float cairn_touch_spheres(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                          cairn_manifold *manifold)
{
    return touch_ball(a, b, offset_between(a, b), probe, manifold);
}

/* From the nearest point of a segment about the origin. */
static inline cairn_quad offset_from_segment(cairn_quad point, cairn_quad axis, float half)
{
    return point - axis * quad_clamp(quad_dot(point, axis), quad_all(-half), quad_all(half));
}

float cairn_touch_capsule_sphere(const cairn_piece *a, const cairn_piece *b,
                                 const cairn_probe *probe, cairn_manifold *manifold)
{
    const cairn_quad axis = quad_y_axis(a->pose.rotation);
    return touch_ball(a, b, offset_from_segment(offset_between(a, b), axis, a->shape->half.y),
                      probe, manifold);
}

typedef struct segments {
    cairn_quad center; /* b's, from a's */
    cairn_quad axis_a, axis_b;
    float half_a, half_b;
    float cosine;
} segments;

/* How far along b its point nearest to a is. */
static inline float nearest_along(const segments *pair)
{
    const float on_b = quad_dot(pair->center, pair->axis_b)[0];
    /* This form of the lines' nearest point stays exact as they become parallel. */
    const cairn_quad across = pair->axis_a - pair->axis_b * pair->cosine;
    const float free_a =
        quad_dot(pair->center, across)[0] / cairn_max(quad_dot(across, across)[0], 1e-12f);
    const float along_a = cairn_clamp(free_a, -pair->half_a, pair->half_a);
    return cairn_clamp(along_a * pair->cosine - on_b, -pair->half_b, pair->half_b);
}

static inline cairn_quad offset_at(const segments *pair, float along)
{
    return offset_from_segment(pair->center + pair->axis_b * along, pair->axis_a, pair->half_a);
}

static void find_shared_stretch(const segments *pair, cairn_quad normal, float radii,
                                cairn_line_point ends[2])
{
    const float middle = -quad_dot(pair->center, pair->axis_b)[0];
    const float half = pair->half_a * fabsf(pair->cosine);
    for (uint32_t i = 0; i < 2; i++) {
        const float along =
            cairn_clamp(i == 0 ? middle - half : middle + half, -pair->half_b, pair->half_b);
        const cairn_quad offset = offset_at(pair, along);
        const float distance = sqrtf(quad_dot(offset, offset)[0]);
        const bool agrees = quad_dot(offset, normal)[0] > CAIRN_LINE_SAME_NORMAL * distance;
        ends[i] = (cairn_line_point){along, agrees ? distance - radii : INFINITY};
    }
}

float cairn_touch_capsules(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                           cairn_manifold *manifold)
{
    segments pair = {offset_between(a, b), quad_y_axis(a->pose.rotation),
                     quad_y_axis(b->pose.rotation), a->shape->half.y, b->shape->half.y};
    pair.cosine = quad_dot(pair.axis_a, pair.axis_b)[0];
    const float along = nearest_along(&pair);
    const cairn_quad offset = offset_at(&pair, along);
    const float radii = a->shape->rounding + b->shape->rounding;
    const float distance = sqrtf(quad_dot(offset, offset)[0]);
    if (distance < CONCENTRIC * radii) {
        return cairn_touch_solids(a, b, probe, manifold);
    }
    const cairn_line line = {pair.axis_b, offset / distance, b->shape->rounding};
    const cairn_line_point nearest = {along, distance - radii};
    manifold->normal = quad_to_vec3(line.normal);
    manifold->point_count = 0;
    if (fabsf(pair.cosine) < PARALLEL) {
        cairn_line_add(&line, nearest, manifold);
        manifold->point_count = nearest.separation <= probe->within;
    } else if (nearest.separation <= probe->within) {
        cairn_line_point ends[2];
        find_shared_stretch(&pair, line.normal, radii, ends);
        cairn_line_add_stretch(&line, nearest, ends, cairn_probe_reach(probe, manifold->normal),
                               manifold);
    }
    return nearest.separation;
}
