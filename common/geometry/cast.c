#include "common/geometry/cast.h"

#include "common/geometry/convex/gap.h"
#include "common/geometry/convex/path.h"

/* Metres. No two shapes in the world are farther apart, and the walk's floats need a finite path.
 */
static const float LONGEST_CAST = 1e6f;

/* Metres. Shapes that are this near overlap, so that those which just touch always do. */
static const double TOUCHING = 1e-7;

/* Metres. The least by which a core stops short. */
static const float CORE_CLEARANCE = 5e-4f;

/* One convex piece, or a point, on its way along a ray. */
typedef struct cast {
    const cairn_ray *ray;
    cairn_solid solid; /* from the ray's origin */
    bool is_point;
    bool skips_overlaps;
    bool found;
    cairn_path_end nearest; /* its distance is how far is still worth going */
} cast;

static float length_of(const cairn_ray *ray)
{
    return cairn_min(ray->distance, LONGEST_CAST);
}

static void cast_through(cast *path, const cairn_placed_shape *target, cairn_region region)
{
    const float length = length_of(path->ray);
    const cairn_dvec3 direction = dvec3_from(path->ray->direction);
    region.shift = vec3_scale(path->ray->direction, length);
    cairn_piece_walk walk;
    cairn_piece_walk_start(&walk, target->shape, target->pose, &region);
    for (cairn_piece piece; cairn_piece_walk_next(&walk, &piece);) {
        cairn_solid obstacle;
        cairn_solid_place(&obstacle, &piece, path->ray->origin);
        const double limit = path->nearest.distance;
        cairn_path_end end;
        const bool met = path->is_point
                             ? cairn_path_of_point(&obstacle, direction, limit, &end)
                             : cairn_path_of_solid(&obstacle, &path->solid, direction, limit, &end);
        if (met && !(end.overlapped && path->skips_overlaps) &&
            (!path->found || end.distance < limit)) {
            path->found = true;
            path->nearest = end;
            walk.tree.fraction = length > 0 ? (float)(end.distance / length) : 1;
        }
    }
}

static bool report(const cast *path, cairn_cast_hit *hit)
{
    if (path->found) {
        *hit = (cairn_cast_hit){(float)path->nearest.distance,
                                dvec3_add(path->ray->origin, path->nearest.point),
                                dvec3_round(path->nearest.normal)};
    }
    return path->found;
}

bool cairn_cast_ray(const cairn_placed_shape *target, const cairn_ray *ray, float radius,
                    cairn_cast_hit *hit)
{
    cast path = {.ray = ray,
                 .solid = {.type = CAIRN_SHAPE_SPHERE, .rounding = radius},
                 .is_point = radius == 0,
                 .skips_overlaps = true,
                 .nearest.distance = length_of(ray)};
    cast_through(&path, target,
                 (cairn_region){.pose = {ray->origin, CAIRN_QUAT_IDENTITY}, .padding = radius});
    return report(&path, hit);
}

bool cairn_cast_shape(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray, cairn_cast_hit *hit)
{
    cast path = {.ray = ray, .nearest.distance = length_of(ray)};
    const cairn_region region = {target->shape, target->pose,
                                 vec3_scale(ray->direction, -length_of(ray))};
    cairn_piece_walk walk;
    cairn_piece_walk_start(&walk, shape, (cairn_pose){ray->origin, rotation}, &region);
    for (cairn_piece piece; cairn_piece_walk_next(&walk, &piece);) {
        cairn_solid_place(&path.solid, &piece, ray->origin);
        cast_through(&path, target, (cairn_region){piece.shape, piece.pose});
    }
    return report(&path, hit);
}

/* `arm` goes from the ray's origin to the core. */
static float cast_one_core(const cairn_placed_shape *target, const cairn_ray *ray, cairn_vec3 arm,
                           float radius)
{
    const cairn_ray path = {position_add(ray->origin, arm), ray->direction, ray->distance};
    cairn_cast_hit hit;
    /* Where even the core starts in the target, its centre must still not cross it. */
    if (!cairn_cast_ray(target, &path, radius, &hit) && !cairn_cast_ray(target, &path, 0, &hit)) {
        return ray->distance;
    }
    /* A part that starts across a surface from the rest of its shape is only coming back. */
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
        const cairn_part *part = &shape->compound->parts[i];
        const cairn_shape_measures *own = &part->shape->measures;
        const cairn_vec3 center = transform_point(part->placement, own->center);
        const cairn_vec3 arm = quat_rotate(rotation, vec3_sub(center, whole->center));
        distance = cairn_min(distance, cast_one_core(target, ray, arm, own->inner_radius / 2));
    }
    return distance;
}

static bool overlaps_piece(const cairn_placed_shape *target, const cairn_piece *piece)
{
    cairn_solid solid;
    cairn_solid_place(&solid, piece, piece->pose.position);
    cairn_piece_walk walk;
    cairn_piece_walk_start(&walk, target->shape, target->pose,
                           &(cairn_region){piece->shape, piece->pose});
    for (cairn_piece other; cairn_piece_walk_next(&walk, &other);) {
        cairn_solid obstacle;
        cairn_solid_place(&obstacle, &other, piece->pose.position);
        if (cairn_gap_find(&obstacle, &solid, (cairn_dvec3){0}, TOUCHING).separation <= TOUCHING) {
            return true;
        }
    }
    return false;
}

bool cairn_shapes_overlap(const cairn_placed_shape *a, const cairn_placed_shape *b)
{
    const cairn_placed_shape *target = b->shape->type == CAIRN_SHAPE_MESH ? b : a;
    const cairn_placed_shape *other = target == a ? b : a;
    cairn_piece_walk walk;
    cairn_piece_walk_start(&walk, other->shape, other->pose,
                           &(cairn_region){target->shape, target->pose});
    for (cairn_piece piece; cairn_piece_walk_next(&walk, &piece);) {
        if (overlaps_piece(target, &piece)) {
            return true;
        }
    }
    return false;
}
