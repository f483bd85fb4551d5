#include "common/geometry/collide.h"

#include "common/geometry/contact/manifold_set.h"
#include "common/geometry/contact/surface.h"
#include "common/geometry/contact/time_of_impact.h"

/* Interpenetrating compounds would take time in the product of their part counts. This many pairs
 * of parts that are deep in each other are enough to separate them. */
enum {
    MAX_DEEP_PAIRS = 64
};

/* A surface, and a shape whose pieces are each collided with it. */
typedef struct shape_pair {
    cairn_surface surface;
    cairn_swept_piece moving;
    float margin;
    bool flipped; /* the surface is the caller's b */
    uint32_t deep_pairs;
    cairn_manifold_set manifolds;
} shape_pair;

static uint16_t part_of(const cairn_collider *body, const cairn_piece *piece)
{
    return body->shape->type == CAIRN_SHAPE_COMPOUND ? (uint16_t)piece->index : 0;
}

/* From the origin of the caller's b to that of the moving piece, at a fraction of the step. */
static cairn_vec3 piece_origin(const shape_pair *pair, float fraction)
{
    const cairn_collider *second = pair->flipped ? pair->surface.own : pair->moving.body;
    cairn_pose from = second->pose;
    cairn_pose to = pair->moving.piece.pose;
    if (fraction > 0 && (pair->flipped || second->shape != pair->moving.piece.shape)) {
        from = cairn_sweep_pose(second, from, fraction);
        to = cairn_sweep_pose(pair->moving.body, to, fraction);
    }
    return position_sub(to.position, from.position);
}

static bool is_deep(const shape_pair *pair, const cairn_piece *piece, float separation)
{
    const float thinner = cairn_min(piece->shape->measures.inner_radius,
                                    pair->moving.piece.shape->measures.inner_radius);
    return !cairn_shape_is_surface(piece->shape) &&
           -separation > cairn_min(pair->margin, cairn_max(thinner / 4, SEAM_WIDTH));
}

static bool add_manifold(void *context, const cairn_piece *piece, cairn_manifold *manifold)
{
    shape_pair *pair = context;
    const cairn_vec3 origin = piece_origin(pair, manifold->time_of_impact);
    const uint16_t fixed_part = part_of(pair->surface.own, piece);
    const uint16_t moving_part = part_of(pair->moving.body, &pair->moving.piece);
    manifold->part_a = pair->flipped ? moving_part : fixed_part;
    manifold->part_b = pair->flipped ? fixed_part : moving_part;
    if (pair->flipped) {
        cairn_manifold_flip(manifold, origin);
    } else {
        for (uint32_t i = 0; i < manifold->point_count; i++) {
            manifold->points[i].offset = vec3_add(manifold->points[i].offset, origin);
        }
    }
    pair->deep_pairs += is_deep(pair, piece, cairn_manifold_separation(manifold));
    cairn_manifold_set_add(&pair->manifolds, manifold);
    return pair->deep_pairs < MAX_DEEP_PAIRS;
}

/* The volume that `body` sweeps during the step, in the moving frame of `reference`. */
static cairn_swept_bounds region_of(const cairn_collider *body, const cairn_collider *reference,
                                    float margin)
{
    const cairn_vec3 translation = vec3_sub(body->translation, reference->translation);
    return (cairn_swept_bounds){body->shape, body->pose, translation,
                                margin + cairn_sweep_arc(body) + cairn_sweep_arc(reference)};
}

/* Gives a lower bound on the distance. Two meshes never collide. */
static float collide_pieces(shape_pair *pair, cairn_collide_hint *hint)
{
    const cairn_collider *body = pair->moving.body;
    if (cairn_shape_is_surface(body->shape)) {
        return 0;
    }
    const cairn_swept_bounds region = region_of(pair->surface.own, body, pair->margin);
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, body->shape, body->pose, &region);
    float distance = INFINITY;
    while (pair->deep_pairs < MAX_DEEP_PAIRS &&
           cairn_piece_iterator_next(&iterator, &pair->moving.piece)) {
        distance = cairn_collide_surface(&pair->surface, &pair->moving, pair->margin, hint,
                                         (cairn_manifold_sink){add_manifold, pair}, distance);
    }
    return cairn_min(distance, iterator.tree.clearance);
}

void cairn_collide_among(const cairn_collider *a, const cairn_collider *b,
                         const cairn_neighbours *neighbours, float margin, cairn_collide_hint *hint,
                         cairn_collision *result)
{
    shape_pair pair;
    pair.flipped = neighbours->count > 0 ? neighbours->are_of_b : cairn_shape_is_surface(b->shape);
    pair.surface = (cairn_surface){pair.flipped ? b : a, neighbours->shapes, neighbours->count};
    pair.moving = (cairn_swept_piece){.body = pair.flipped ? a : b};
    pair.margin = margin;
    pair.deep_pairs = 0;
    cairn_manifold_set_start(&pair.manifolds, result);
    result->distance = cairn_max(collide_pieces(&pair, hint), 0);
    cairn_manifold_set_finish(&pair.manifolds);
}

/* Whether the bounding spheres of fast bodies pass each other by. If so, sets their distance. */
static bool spheres_miss(const cairn_collider *a, const cairn_collider *b, float margin,
                         float *distance)
{
    const cairn_vec3 translation = vec3_sub(b->translation, a->translation);
    const float square = vec3_length_squared(translation);
    if (square < margin * margin) {
        return false;
    }
    const float radii = a->shape->measures.outer_radius + b->shape->measures.outer_radius;
    const cairn_vec3 between = position_sub(cairn_sweep_center(b), cairn_sweep_center(a));
    const float nearest = cairn_clamp(-vec3_dot(between, translation) / square, 0, 1);
    *distance = vec3_length(between) - radii;
    return vec3_length(vec3_add_scaled(between, translation, nearest)) > radii + margin;
}

void cairn_collide(const cairn_collider *a, const cairn_collider *b, float margin,
                   cairn_collide_hint *hint, cairn_collision *result)
{
    if (spheres_miss(a, b, margin, &result->distance)) {
        result->count = 0;
        return;
    }
    if (!cairn_shape_is_convex(a->shape) || !cairn_shape_is_convex(b->shape)) {
        cairn_collide_among(a, b, &(cairn_neighbours){0}, margin, hint, result);
        return;
    }
    const cairn_swept_piece first = {{a->shape, a->pose}, a};
    const cairn_swept_piece second = {{b->shape, b->pose}, b};
    const cairn_contact_query query = {margin, margin + cairn_sweep_arc(a) + cairn_sweep_arc(b),
                                       vec3_sub(b->translation, a->translation), hint};
    cairn_manifold *manifold = &result->manifolds[0];
    const float separation = cairn_collide_pieces(&first.piece, &second.piece, &query, manifold);
    result->distance = cairn_sweep_manifold(&first, &second, &query, separation, manifold);
    result->count = manifold->point_count > 0;
    manifold->part_a = manifold->part_b = 0;
}

/* Rules out what lies more than `clearance` under a piece along a separating axis. */
static void exclude_under(cairn_piece_iterator *iterator, const cairn_piece *piece,
                          cairn_vec3 normal, float clearance)
{
    cairn_convex convex;
    cairn_convex_place(&convex, piece, piece->pose.position);
    const double low = -cairn_convex_height(&convex, dvec3_from(vec3_negate(normal)));
    cairn_piece_iterator_exclude(iterator, piece->pose.position, dvec3_from(normal),
                                 low - clearance, low);
}

static float piece_separation(const cairn_placed_shape *target, const cairn_piece *piece,
                              const cairn_contact_query *query, float enough)
{
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(
        &iterator, target->shape, target->pose,
        &(cairn_swept_bounds){piece->shape, piece->pose, .padding = query->margin});
    float least = INFINITY;
    for (cairn_piece other; least >= enough && cairn_piece_iterator_next(&iterator, &other);) {
        cairn_manifold manifold;
        const float separation = cairn_collide_pieces(&other, piece, query, &manifold);
        least = cairn_min(least, manifold.point_count > 0 ? cairn_manifold_separation(&manifold)
                                                          : cairn_max(separation, 0));
        if (cairn_piece_iterator_wants_axis(&iterator)) {
            exclude_under(&iterator, piece, manifold.normal, cairn_max(query->margin, least / 2));
        }
    }
    return cairn_min(least, iterator.tree.clearance);
}

float cairn_shapes_separation(const cairn_placed_shape *a, const cairn_placed_shape *b,
                              float enough)
{
    const cairn_placed_shape *target = cairn_shape_is_surface(b->shape) ? b : a;
    const cairn_placed_shape *other = target == a ? b : a;
    const float margin = cairn_max(enough, 0);
    const cairn_contact_query query = {margin, margin, .hint = &(cairn_collide_hint){0}};
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(
        &iterator, other->shape, other->pose,
        &(cairn_swept_bounds){target->shape, target->pose, .padding = margin});
    float least = INFINITY;
    for (cairn_piece piece; least >= enough && cairn_piece_iterator_next(&iterator, &piece);) {
        least = cairn_min(least, piece_separation(target, &piece, &query, enough));
    }
    return cairn_min(least, iterator.tree.clearance);
}
