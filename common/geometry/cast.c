#include "common/geometry/cast.h"

#include "common/geometry/convex/gjk.h"
#include "common/geometry/convex/linear_cast.h"

/* Metres. No two shapes are farther apart, and the BVH traversal needs a finite length. */
static const float LONGEST_CAST = 1e6f;

/* Costs, in tests of a bounding box. A hull's support mapping scans all of its points. */
enum {
    COST_OF_START = 4, /* to begin a search of one shape's pieces */
    COST_OF_RAY = 4,
    COST_OF_OVERLAP = 24,
    COST_OF_SWEEP = 48,
    HULL_POINTS_PER_COST = 16,    /* so many points add the cost of a test again */
    HULL_POINTS_PER_BOX_TEST = 8, /* to find a hull's bounds, or clip a ray to its faces */
};

static uint64_t hull_points(const cairn_shape *shape)
{
    return shape && shape->type == CAIRN_SHAPE_HULL ? shape->hull->point_count : 0;
}

/* Of running GJK on two pieces, where two primitives would cost `base`. */
static uint64_t pair_cost(uint64_t base, const cairn_shape *a, const cairn_shape *b)
{
    return base + base * (hull_points(a) + hull_points(b)) / HULL_POINTS_PER_COST;
}

/* The points that finding the shape's bounds may visit. */
static uint64_t bounds_points(const cairn_shape *shape)
{
    uint64_t points = hull_points(shape);
    if (shape && shape->type == CAIRN_SHAPE_COMPOUND &&
        shape->compound->part_count <= CAIRN_EXACT_BOUNDS_PARTS) {
        for (uint32_t i = 0; i < shape->compound->part_count; i++) {
            points += hull_points(shape->compound->parts[i].shape);
        }
    }
    return points;
}

static void start_search(cairn_piece_iterator *iterator, const cairn_placed_shape *placed,
                         const cairn_swept_bounds *region, cairn_query_budget *budget)
{
    cairn_piece_iterator_start(iterator, placed->shape, placed->pose, region);
    iterator->tree.clearance = 0;
    iterator->tree.box_tests =
        cairn_shape_is_convex(placed->shape)
            ? 0
            : (uint32_t)(bounds_points(region->shape) / HULL_POINTS_PER_BOX_TEST);
    cairn_query_spend(budget, COST_OF_START);
}

/* Pays for the boxes that it tests. False if there are no more pieces, or no more budget. */
static bool next_piece(cairn_piece_iterator *iterator, cairn_piece *piece,
                       cairn_query_budget *budget)
{
    if (budget && budget->spent <= budget->limit && budget->limit - budget->spent < UINT32_MAX) {
        iterator->tree.max_box_tests = (uint32_t)(budget->limit - budget->spent);
    }
    const bool found = cairn_query_spend(budget, 0) && cairn_piece_iterator_next(iterator, piece);
    const bool paid = cairn_query_spend(budget, iterator->tree.box_tests);
    iterator->tree.box_tests = 0;
    return found && paid;
}

/* A cast in progress, of one convex piece. */
typedef struct cast_state {
    const cairn_ray *ray;
    cairn_query_budget *budget;
    const cairn_resting_planes *resting; /* may be NULL */
    cairn_convex convex;                 /* relative to the ray's origin */
    bool skips_overlaps;
    bool found;
    cairn_linear_hit nearest; /* its distance bounds the rest of the search */
} cast_state;

/* Nothing can be nearer than a hit at the start. */
static bool is_settled(const cast_state *sweep)
{
    return sweep->found && sweep->nearest.distance <= 0;
}

static float length_of(const cairn_ray *ray)
{
    return cairn_min(ray->distance, LONGEST_CAST);
}

static float fraction_of(const cairn_ray *ray, double distance)
{
    return length_of(ray) > 0 ? (float)(distance / length_of(ray)) : 1;
}

static bool is_behind_resting_plane(const cast_state *sweep, const cairn_convex *obstacle)
{
    for (uint32_t i = 0; sweep->resting && i < sweep->resting->count; i++) {
        const struct cairn_resting_plane *plane = &sweep->resting->planes[i];
        if (cairn_separation_along(obstacle, &sweep->convex, dvec3_from(plane->normal)) >=
            -plane->depth) {
            return true;
        }
    }
    return false;
}

/* Rules out what the rest of the cast stays above, along an axis on which it missed a piece. */
static void exclude_under(const cast_state *sweep, cairn_piece_iterator *iterator,
                          cairn_dvec3 normal)
{
    const double descent = dvec3_dot(dvec3_from(sweep->ray->direction), normal);
    const double low = cairn_dmin(descent, 0) * sweep->nearest.distance -
                       cairn_convex_height(&sweep->convex, dvec3_negate(normal));
    cairn_piece_iterator_exclude(iterator, sweep->ray->origin, normal, low, low);
}

static void cast_against(cast_state *sweep, const cairn_placed_shape *target,
                         cairn_swept_bounds region)
{
    const float length = length_of(sweep->ray);
    const cairn_dvec3 direction = dvec3_from(sweep->ray->direction);
    region.translation = vec3_scale(sweep->ray->direction, length);
    cairn_piece_iterator iterator;
    start_search(&iterator, target, &region, sweep->budget);
    if (sweep->found && length > 0) {
        iterator.tree.fraction = (float)(sweep->nearest.distance / length);
    }
    for (cairn_piece piece; !is_settled(sweep) && next_piece(&iterator, &piece, sweep->budget);) {
        cairn_query_spend(sweep->budget, pair_cost(COST_OF_SWEEP, region.shape, piece.shape));
        cairn_convex obstacle;
        cairn_convex_place(&obstacle, &piece, sweep->ray->origin);
        if (is_behind_resting_plane(sweep, &obstacle)) {
            continue;
        }
        const double limit = sweep->nearest.distance;
        cairn_linear_hit candidate;
        const bool was_hit =
            cairn_linear_cast(&obstacle, &sweep->convex, direction, limit, &candidate);
        if (was_hit && !(candidate.overlapped && sweep->skips_overlaps) &&
            (!sweep->found || candidate.distance < limit)) {
            sweep->found = true;
            sweep->nearest = candidate;
            iterator.tree.fraction = fraction_of(sweep->ray, candidate.distance);
        } else if (!was_hit && cairn_piece_iterator_wants_axis(&iterator)) {
            exclude_under(sweep, &iterator, candidate.normal);
        }
    }
}

static bool write_hit(const cairn_ray *ray, const cairn_linear_hit *found, cairn_cast_hit *hit)
{
    *hit = (cairn_cast_hit){(float)found->distance, dvec3_add(ray->origin, found->point),
                            dvec3_round(found->normal)};
    return true;
}

/* Replaces `nearest` if the piece is hit no later. */
static bool cast_point_at_piece(const cairn_piece *piece, const cairn_ray *ray,
                                cairn_linear_hit *nearest, cairn_query_budget *budget)
{
    cairn_query_spend(budget, COST_OF_RAY + hull_points(piece->shape) / HULL_POINTS_PER_BOX_TEST);
    cairn_convex obstacle;
    cairn_convex_place(&obstacle, piece, ray->origin);
    cairn_linear_hit hit;
    if (!cairn_linear_cast_point(&obstacle, dvec3_from(ray->direction), nearest->distance, &hit) ||
        hit.overlapped) {
        return false;
    }
    *nearest = hit;
    return true;
}

/* Turns the ray into the surface's frame, which is less to turn than its triangles. */
static bool cast_point_at_surface(cairn_piece_iterator *iterator, const cairn_ray *ray,
                                  cairn_linear_hit *nearest, cairn_query_budget *budget)
{
    const cairn_triangle_source *source = iterator->whole.shape->source;
    const cairn_dvec3 start = dmat3_apply_transposed(
        &iterator->axes, dvec3_sub(ray->origin, iterator->whole.pose.position));
    const cairn_dvec3 direction =
        dmat3_apply_transposed(&iterator->axes, dvec3_from(ray->direction));
    bool found = false;
    for (cairn_piece piece;
         !(found && nearest->distance <= 0) && next_piece(iterator, &piece, budget);) {
        cairn_query_spend(budget, COST_OF_RAY);
        const cairn_source_triangle triangle = source->ops->triangle(source, piece.index);
        const cairn_dvec3 corners[3] = {dvec3_sub(dvec3_from(triangle.vertices[0]), start),
                                        dvec3_sub(dvec3_from(triangle.vertices[1]), start),
                                        dvec3_sub(dvec3_from(triangle.vertices[2]), start)};
        if (cairn_ray_cast_triangle(corners, direction, nearest->distance, nearest)) {
            found = true;
            iterator->tree.fraction = fraction_of(ray, nearest->distance);
        }
    }
    nearest->point = dvec3_scale(dvec3_from(ray->direction), nearest->distance);
    nearest->normal = dmat3_apply(&iterator->axes, nearest->normal);
    return found;
}

static bool cast_point(const cairn_placed_shape *target, const cairn_ray *ray, cairn_cast_hit *hit,
                       cairn_query_budget *budget)
{
    const float length = length_of(ray);
    cairn_linear_hit nearest = {.distance = length};
    if (cairn_shape_is_convex(target->shape)) {
        return cast_point_at_piece(&(cairn_piece){target->shape, target->pose}, ray, &nearest,
                                   budget) &&
               write_hit(ray, &nearest, hit);
    }
    const cairn_swept_bounds region = {.pose = {ray->origin, CAIRN_QUAT_IDENTITY},
                                       .translation = vec3_scale(ray->direction, length)};
    cairn_piece_iterator iterator;
    start_search(&iterator, target, &region, budget);
    if (cairn_shape_is_surface(target->shape)) {
        return cast_point_at_surface(&iterator, ray, &nearest, budget) &&
               write_hit(ray, &nearest, hit);
    }
    bool found = false;
    for (cairn_piece piece;
         !(found && nearest.distance <= 0) && next_piece(&iterator, &piece, budget);) {
        if (cast_point_at_piece(&piece, ray, &nearest, budget)) {
            found = true;
            iterator.tree.fraction = fraction_of(ray, nearest.distance);
        }
    }
    return found && write_hit(ray, &nearest, hit);
}

bool cairn_cast_ray(const cairn_placed_shape *target, const cairn_ray *ray, float radius,
                    cairn_cast_hit *hit, cairn_query_budget *budget)
{
    if (radius == 0) {
        return cast_point(target, ray, hit, budget);
    }
    cast_state sweep = {.ray = ray,
                        .budget = budget,
                        .convex = {.type = CAIRN_SHAPE_SPHERE, .convex_radius = radius},
                        .skips_overlaps = true,
                        .nearest.distance = length_of(ray)};
    cast_against(
        &sweep, target,
        (cairn_swept_bounds){.pose = {ray->origin, CAIRN_QUAT_IDENTITY}, .padding = radius});
    return sweep.found && write_hit(ray, &sweep.nearest, hit);
}

static void keep_plane(cairn_resting_planes *resting, struct cairn_resting_plane plane)
{
    for (uint32_t i = 0; i < resting->count; i++) {
        struct cairn_resting_plane *kept = &resting->planes[i];
        if (vec3_length(vec3_sub(kept->normal, plane.normal)) < RESTING_SINE) {
            kept->depth = cairn_max(kept->depth, plane.depth);
            return;
        }
    }
    if (resting->count < CAIRN_MAX_RESTING_PLANES) {
        resting->planes[resting->count++] = plane;
    }
}

/* A triangle's own plane is tried first, since its edges have normals that the surface has not.
 * False if the two overlap by more than a resting shape does. */
static bool add_resting_plane(cairn_resting_planes *resting, const cairn_convex *obstacle,
                              const cairn_convex *convex, cairn_vec3 direction, float skin)
{
    const cairn_gjk_result closest = cairn_gjk(obstacle, convex, (cairn_dvec3){0}, skin);
    const cairn_dvec3 normals[] = {
        obstacle->type != CAIRN_CONVEX_TRIANGLE
            ? closest.normal
            : dvec3_facing(cairn_convex_triangle_normal(obstacle),
                           dvec3_sub(cairn_convex_center(convex), cairn_convex_center(obstacle))),
        closest.normal};
    for (size_t i = 0; i < 2 && closest.separation <= skin; i++) {
        const float depth = (float)-cairn_separation_along(obstacle, convex, normals[i]);
        const cairn_vec3 normal = dvec3_round(normals[i]);
        if (depth <= skin && vec3_dot(normal, direction) >= -RESTING_SINE) {
            const float allowed = cairn_max(depth, 0) + RESTING_ALLOWANCE * skin;
            keep_plane(resting, (struct cairn_resting_plane){normal, allowed});
            break;
        }
    }
    return closest.separation >= -skin;
}

void cairn_resting_planes_add(cairn_resting_planes *resting, const cairn_placed_shape *target,
                              const cairn_shape *shape, cairn_quat rotation, const cairn_ray *ray,
                              cairn_query_budget *budget)
{
    const float skin = cairn_min(RESTING_FRACTION * shape->measures.outer_radius, RESTING_DISTANCE);
    cairn_piece_iterator own;
    start_search(&own, &(cairn_placed_shape){shape, {ray->origin, rotation}},
                 &(cairn_swept_bounds){target->shape, target->pose, .padding = skin}, budget);
    for (cairn_piece piece; next_piece(&own, &piece, budget);) {
        cairn_convex convex;
        cairn_convex_place(&convex, &piece, ray->origin);
        cairn_piece_iterator near;
        start_search(&near, target, &(cairn_swept_bounds){piece.shape, piece.pose, .padding = skin},
                     budget);
        for (cairn_piece other; next_piece(&near, &other, budget);) {
            cairn_query_spend(budget, pair_cost(COST_OF_OVERLAP, piece.shape, other.shape));
            cairn_convex obstacle;
            cairn_convex_place(&obstacle, &other, ray->origin);
            if (!add_resting_plane(resting, &obstacle, &convex, ray->direction, skin)) {
                return; /* the cast ends where it starts */
            }
        }
    }
}

bool cairn_cast_shape(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray, cairn_cast_hit *hit,
                      cairn_query_budget *budget)
{
    cairn_resting_planes resting = {0};
    if (!cairn_cast_resting_shape(&resting, target, shape, rotation, ray, hit, budget)) {
        return false;
    }
    cairn_resting_planes_add(&resting, target, shape, rotation, ray, budget);
    return resting.count == 0 ||
           cairn_cast_resting_shape(&resting, target, shape, rotation, ray, hit, budget);
}

bool cairn_cast_resting_shape(const cairn_resting_planes *resting, const cairn_placed_shape *target,
                              const cairn_shape *shape, cairn_quat rotation, const cairn_ray *ray,
                              cairn_cast_hit *hit, cairn_query_budget *budget)
{
    cast_state sweep = {
        .ray = ray, .budget = budget, .resting = resting, .nearest.distance = length_of(ray)};
    const cairn_swept_bounds region = {target->shape, target->pose,
                                       vec3_scale(ray->direction, -length_of(ray))};
    cairn_piece_iterator iterator;
    start_search(&iterator, &(cairn_placed_shape){shape, {ray->origin, rotation}}, &region, budget);
    for (cairn_piece piece; !is_settled(&sweep) && next_piece(&iterator, &piece, budget);) {
        cairn_convex_place(&sweep.convex, &piece, ray->origin);
        cast_against(&sweep, target, (cairn_swept_bounds){piece.shape, piece.pose});
    }
    return sweep.found && write_hit(ray, &sweep.nearest, hit);
}

/* Whether a ball's path plainly misses the target: by its bounding sphere, or a box's face. */
static bool stays_clear(const cairn_placed_shape *target, const cairn_ray *ray, float radius)
{
    const cairn_shape *shape = target->shape;
    const cairn_quat rotation = target->pose.rotation;
    const cairn_vec3 offset = position_sub(ray->origin, target->pose.position);
    const cairn_vec3 start = vec3_sub(quat_unrotate(rotation, offset), shape->measures.center);
    const cairn_vec3 direction = quat_unrotate(rotation, ray->direction);
    const float reach = radius + CORE_CLEARANCE +
                        CORNER_ROUNDING * (shape->measures.outer_radius + 2 * ray->distance);
    if (shape->type == CAIRN_SHAPE_BOX) {
        const cairn_simd4 from = simd4_from(start);
        const cairn_simd4 to = from + simd4_from(direction) * ray->distance;
        const cairn_simd4 nearest = simd4_max(simd4_min(from, to), -simd4_max(from, to));
        if (simd4_max3(nearest - simd4_from(shape->half))[0] > reach) {
            return true;
        }
    }
    const float along = cairn_clamp(-vec3_dot(start, direction), 0, ray->distance);
    return vec3_length(vec3_add_scaled(start, direction, along)) >
           shape->measures.outer_radius + reach;
}

/* `arm` goes from the ray's origin to the core. */
static float cast_one_core(const cairn_placed_shape *target, const cairn_ray *ray, cairn_vec3 arm,
                           float radius)
{
    const cairn_ray from_core = {position_add(ray->origin, arm), ray->direction, ray->distance};
    cairn_cast_hit hit;
    /* Where even the core starts in the target, its centre must still not cross it. */
    if (stays_clear(target, &from_core, radius) ||
        (!cairn_cast_ray(target, &from_core, radius, &hit, NULL) &&
         !cairn_cast_ray(target, &from_core, 0, &hit, NULL))) {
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
    if (stays_clear(target, ray, whole->outer_radius)) {
        return distance;
    }
    for (uint32_t i = 0; i < shape->compound->part_count; i++) {
        const cairn_compound_part *part = &shape->compound->parts[i];
        const cairn_shape_measures *own = &part->shape->measures;
        const cairn_vec3 center = transform_point(part->placement, own->center);
        const cairn_vec3 arm = quat_rotate(rotation, vec3_sub(center, whole->center));
        distance = cairn_min(distance, cast_one_core(target, ray, arm, own->inner_radius / 2));
    }
    return distance;
}

static bool overlaps_piece(const cairn_placed_shape *target, const cairn_piece *piece,
                           cairn_query_budget *budget)
{
    cairn_convex convex;
    cairn_convex_place(&convex, piece, piece->pose.position);
    cairn_piece_iterator iterator;
    start_search(&iterator, target, &(cairn_swept_bounds){piece->shape, piece->pose}, budget);
    for (cairn_piece other; next_piece(&iterator, &other, budget);) {
        cairn_query_spend(budget, pair_cost(COST_OF_OVERLAP, piece->shape, other.shape));
        cairn_convex obstacle;
        cairn_convex_place(&obstacle, &other, piece->pose.position);
        const cairn_gjk_result closest =
            cairn_gjk(&obstacle, &convex, (cairn_dvec3){0}, OVERLAP_DISTANCE);
        if (closest.separation <= OVERLAP_DISTANCE) {
            return true;
        }
        if (cairn_piece_iterator_wants_axis(&iterator)) {
            const double low = -cairn_convex_height(&convex, dvec3_negate(closest.normal));
            cairn_piece_iterator_exclude(&iterator, piece->pose.position, closest.normal, low, low);
        }
    }
    return false;
}

bool cairn_shapes_overlap(const cairn_placed_shape *a, const cairn_placed_shape *b,
                          cairn_query_budget *budget)
{
    const cairn_placed_shape *target = cairn_shape_is_surface(b->shape) ? b : a;
    const cairn_placed_shape *other = target == a ? b : a;
    cairn_piece_iterator iterator;
    start_search(&iterator, other, &(cairn_swept_bounds){target->shape, target->pose}, budget);
    for (cairn_piece piece; next_piece(&iterator, &piece, budget);) {
        if (overlaps_piece(target, &piece, budget)) {
            return true;
        }
    }
    return false;
}
