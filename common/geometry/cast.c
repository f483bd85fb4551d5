#include "common/geometry/cast.h"

#include "common/geometry/convex/gjk.h"
#include "common/geometry/convex/linear_cast.h"

/* Metres. No two shapes are farther apart, and the BVH traversal needs a finite length. */
static const float LONGEST_CAST = 1e6f;

/* A cast in progress, of one convex piece or a point. */
typedef struct cast_state {
    const cairn_ray *ray;
    cairn_convex convex; /* relative to the ray's origin */
    bool is_point;
    bool skips_overlaps;
    bool found;
    cairn_linear_hit nearest; /* its distance bounds the rest of the search */
} cast_state;

static float length_of(const cairn_ray *ray)
{
    return cairn_min(ray->distance, LONGEST_CAST);
}

static void cast_against(cast_state *sweep, const cairn_placed_shape *target,
                         cairn_swept_bounds region)
{
    const float length = length_of(sweep->ray);
    const cairn_dvec3 direction = dvec3_from(sweep->ray->direction);
    region.translation = vec3_scale(sweep->ray->direction, length);
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, target->shape, target->pose, &region);
    for (cairn_piece piece; cairn_piece_iterator_next(&iterator, &piece);) {
        cairn_convex obstacle;
        cairn_convex_place(&obstacle, &piece, sweep->ray->origin);
        const double limit = sweep->nearest.distance;
        cairn_linear_hit candidate;
        const bool was_hit =
            sweep->is_point
                ? cairn_linear_cast_point(&obstacle, direction, limit, &candidate)
                : cairn_linear_cast(&obstacle, &sweep->convex, direction, limit, &candidate);
        if (was_hit && !(candidate.overlapped && sweep->skips_overlaps) &&
            (!sweep->found || candidate.distance < limit)) {
            sweep->found = true;
            sweep->nearest = candidate;
            iterator.tree.fraction = length > 0 ? (float)(candidate.distance / length) : 1;
        }
    }
}

static bool write_hit(const cast_state *sweep, cairn_cast_hit *hit)
{
    if (sweep->found) {
        *hit = (cairn_cast_hit){(float)sweep->nearest.distance,
                                dvec3_add(sweep->ray->origin, sweep->nearest.point),
                                dvec3_round(sweep->nearest.normal)};
    }
    return sweep->found;
}

bool cairn_cast_ray(const cairn_placed_shape *target, const cairn_ray *ray, float radius,
                    cairn_cast_hit *hit)
{
    cast_state sweep = {.ray = ray,
                        .convex = {.type = CAIRN_SHAPE_SPHERE, .convex_radius = radius},
                        .is_point = radius == 0,
                        .skips_overlaps = true,
                        .nearest.distance = length_of(ray)};
    cast_against(
        &sweep, target,
        (cairn_swept_bounds){.pose = {ray->origin, CAIRN_QUAT_IDENTITY}, .padding = radius});
    return write_hit(&sweep, hit);
}

bool cairn_cast_shape(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray, cairn_cast_hit *hit)
{
    cast_state sweep = {.ray = ray, .nearest.distance = length_of(ray)};
    const cairn_swept_bounds region = {target->shape, target->pose,
                                       vec3_scale(ray->direction, -length_of(ray))};
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, shape, (cairn_pose){ray->origin, rotation}, &region);
    for (cairn_piece piece; cairn_piece_iterator_next(&iterator, &piece);) {
        cairn_convex_place(&sweep.convex, &piece, ray->origin);
        cast_against(&sweep, target, (cairn_swept_bounds){piece.shape, piece.pose});
    }
    return write_hit(&sweep, hit);
}

/* `arm` goes from the ray's origin to the core. */
static float cast_one_core(const cairn_placed_shape *target, const cairn_ray *ray, cairn_vec3 arm,
                           float radius)
{
    const cairn_ray from_core = {position_add(ray->origin, arm), ray->direction, ray->distance};
    cairn_cast_hit hit;
    /* Where even the core starts in the target, its centre must still not cross it. */
    if (!cairn_cast_ray(target, &from_core, radius, &hit) &&
        !cairn_cast_ray(target, &from_core, 0, &hit)) {
        return ray->distance;
    }
    /* The part starts behind a surface and is returning to the side that its shape is on. */
    if (vec3_dot(position_sub(ray->origin, hit.point), hit.normal) < 0) {
        return ray->distance;
    }
    return cairn_max(hit.distance - cairn_max(radius, CORE_CLEARANCE), 0);
}

float cairn_cast_core(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray)
{
    const cairn_shape_measures *whole = &shape->measures;
    if (whole->inner_radius > 0 || shape->type != CAIRN_SHAPE_COMPOUND) {
        return cast_one_core(target, ray, (cairn_vec3){0}, whole->inner_radius / 2);
    }
    float distance = ray->distance;
    for (uint32_t i = 0; i < shape->compound->part_count; i++) {
        const cairn_compound_part *part = &shape->compound->parts[i];
        const cairn_shape_measures *own = &part->shape->measures;
        const cairn_vec3 center = transform_point(part->placement, own->center);
        const cairn_vec3 arm = quat_rotate(rotation, vec3_sub(center, whole->center));
        distance = cairn_min(distance, cast_one_core(target, ray, arm, own->inner_radius / 2));
    }
    return distance;
}

static bool overlaps_piece(const cairn_placed_shape *target, const cairn_piece *piece)
{
    cairn_convex convex;
    cairn_convex_place(&convex, piece, piece->pose.position);
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, target->shape, target->pose,
                               &(cairn_swept_bounds){piece->shape, piece->pose});
    for (cairn_piece other; cairn_piece_iterator_next(&iterator, &other);) {
        cairn_convex obstacle;
        cairn_convex_place(&obstacle, &other, piece->pose.position);
        if (cairn_gjk(&obstacle, &convex, (cairn_dvec3){0}, OVERLAP_DISTANCE).separation <=
            OVERLAP_DISTANCE) {
            return true;
        }
    }
    return false;
}

bool cairn_shapes_overlap(const cairn_placed_shape *a, const cairn_placed_shape *b)
{
    const cairn_placed_shape *target = cairn_shape_is_surface(b->shape) ? b : a;
    const cairn_placed_shape *other = target == a ? b : a;
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, other->shape, other->pose,
                               &(cairn_swept_bounds){target->shape, target->pose});
    for (cairn_piece piece; cairn_piece_iterator_next(&iterator, &piece);) {
        if (overlaps_piece(target, &piece)) {
            return true;
        }
    }
    return false;
}
