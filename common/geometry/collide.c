#include "common/geometry/collide.h"

#include "common/geometry/contact/manifold_set.h"
#include "common/geometry/contact/time_of_impact.h"

/* Interpenetrating compounds would take time in the product of their part counts. This many pairs
 * that overlap by more than the margin are enough to separate them. */
enum {
    MAX_DEEP_PAIRS = 64
};

/* Further sweeps against a mesh, each along a path deflected by the contacts found so far. */
enum {
    MAX_DEFLECTIONS = 6
};

/* A pair of shapes, of which at least one has several pieces. */
typedef struct shape_pair {
    const cairn_collider *a, *b;
    float margin;
    bool flipped;   /* the caller's b is a mesh, which has to be a here */
    bool deflected; /* b's translation has been deflected; its initial contacts are known */
    uint32_t deep_pairs;
    cairn_manifold_set manifolds;
} shape_pair;

/* The volume that a piece of `body` sweeps during the step, in the moving frame of `reference`. */
static cairn_swept_bounds region_of(const cairn_piece *piece, const cairn_collider *body,
                                    const cairn_collider *reference, float margin)
{
    const cairn_vec3 translation = vec3_sub(body->translation, reference->translation);
    const float farthest =
        vec3_length(position_sub(cairn_sweep_center(body), cairn_sweep_center(reference))) +
        body->shape->measures.outer_radius + vec3_length(translation);
    const float reference_arc = vec3_length(reference->rotation_vector) *
                                cairn_min(farthest, reference->shape->measures.outer_radius);
    return (cairn_swept_bounds){piece->shape, piece->pose, translation,
                                margin + cairn_sweep_arc(body) + reference_arc};
}

static uint16_t part_of(const cairn_swept_piece *swept)
{
    return swept->body->shape->type == CAIRN_SHAPE_COMPOUND ? (uint16_t)swept->piece.index : 0;
}

/* Adds a manifold, with its points made relative to the origin of the caller's b. */
static void add_manifold(shape_pair *pair, const cairn_swept_piece *a, const cairn_swept_piece *b,
                         cairn_manifold *manifold)
{
    const cairn_collider *second = pair->flipped ? pair->a : pair->b;
    cairn_pose from = second->pose;
    cairn_pose to = b->piece.pose;
    if (manifold->time_of_impact > 0) {
        from = cairn_sweep_pose(second, from, manifold->time_of_impact);
        to = cairn_sweep_pose(pair->b, to, manifold->time_of_impact);
    }
    const cairn_vec3 origin = position_sub(to.position, from.position);
    manifold->part_a = part_of(pair->flipped ? b : a);
    manifold->part_b = part_of(pair->flipped ? a : b);
    if (pair->flipped) {
        cairn_manifold_flip(manifold, origin);
    } else {
        for (uint32_t i = 0; i < manifold->point_count; i++) {
            manifold->points[i].offset = vec3_add(manifold->points[i].offset, origin);
        }
    }
    pair->deep_pairs += !cairn_shape_is_surface(a->piece.shape) &&
                        cairn_manifold_separation(manifold) < -pair->margin;
    cairn_manifold_set_add(&pair->manifolds, manifold);
}

static bool next_piece(const shape_pair *pair, cairn_piece_iterator *iterator,
                       cairn_swept_piece *swept)
{
    return pair->deep_pairs < MAX_DEEP_PAIRS && cairn_piece_iterator_next(iterator, &swept->piece);
}

/* Gives a lower bound on the piece's distance from a. */
static float collide_piece(shape_pair *pair, const cairn_swept_piece *b)
{
    const cairn_swept_bounds region = region_of(&b->piece, pair->b, pair->a, pair->margin);
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, pair->a->shape, pair->a->pose, &region);
    float distance = INFINITY;
    for (cairn_swept_piece a = {.body = pair->a}; next_piece(pair, &iterator, &a);) {
        cairn_collide_hint hint = {0};
        cairn_manifold manifold;
        distance = cairn_min(distance, cairn_time_of_impact(&a, b, pair->margin, &hint, &manifold));
        if (manifold.point_count > 0 && (manifold.time_of_impact > 0 || !pair->deflected)) {
            add_manifold(pair, &a, b, &manifold);
        }
    }
    return cairn_min(distance, iterator.tree.clearance);
}

static float collide_parts(shape_pair *pair)
{
    const cairn_piece whole = {pair->a->shape, pair->a->pose};
    const cairn_swept_bounds region = region_of(&whole, pair->a, pair->b, pair->margin);
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, pair->b->shape, pair->b->pose, &region);
    float distance = INFINITY;
    for (cairn_swept_piece b = {.body = pair->b}; next_piece(pair, &iterator, &b);) {
        distance = cairn_min(distance, collide_piece(pair, &b));
    }
    return cairn_min(distance, iterator.tree.clearance);
}

/* Two meshes never collide. */
static float collide_whole(shape_pair *pair)
{
    if (cairn_shape_is_convex(pair->b->shape)) {
        return collide_piece(pair, &(cairn_swept_piece){{pair->b->shape, pair->b->pose}, pair->b});
    }
    return pair->b->shape->type == CAIRN_SHAPE_COMPOUND ? collide_parts(pair) : 0;
}

/* The displacement that the manifolds found so far add to a translation of b, to keep it out of a:
 * one Gauss-Seidel pass of d += n max(0, -(s + (t + d)·n)). Penetration counts only up to
 * `depth`. */
static cairn_vec3 find_deflection(const shape_pair *pair, cairn_vec3 translation, float depth)
{
    const cairn_collision *found = pair->manifolds.result;
    cairn_vec3 deflection = {0};
    for (uint32_t i = 0; i < found->count; i++) {
        const cairn_vec3 outward = vec3_scale(found->manifolds[i].normal, pair->flipped ? -1 : 1);
        const float left = cairn_max(pair->manifolds.patches[i].least, -depth) +
                           vec3_dot(vec3_add(translation, deflection), outward);
        deflection = vec3_add_scaled(deflection, outward, cairn_max(-left, 0));
    }
    return deflection;
}

/* A fast body's straight path passes under a concave slope, and hits only its foot. So the sweep is
 * repeated, from the surface to where the contacts so far would leave the body. */
static void sweep_deflected(shape_pair *pair)
{
    const cairn_collider *given = pair->b;
    const float inner_radius = given->shape->measures.inner_radius;
    const cairn_vec3 depenetration = find_deflection(pair, (cairn_vec3){0}, inner_radius);
    cairn_collider sliding = *given;
    sliding.pose.position = position_add(given->pose.position, depenetration);
    pair->b = &sliding;
    pair->deflected = true;
    for (uint32_t i = 0; i < MAX_DEFLECTIONS; i++) {
        const cairn_vec3 translation = vec3_sub(sliding.translation, pair->a->translation);
        const cairn_vec3 deflection = find_deflection(pair, translation, 0);
        const float deflected_by =
            vec3_length(deflection) + (i == 0 ? vec3_length(depenetration) : 0);
        const float remaining = vec3_length(vec3_add(translation, deflection));
        if (deflected_by < MIN_DEFLECTION ||
            remaining < cairn_max(deflected_by, cairn_max(inner_radius, pair->margin))) {
            break;
        }
        sliding.translation = vec3_add(sliding.translation, deflection);
        collide_whole(pair);
    }
    pair->b = given;
}

static void collide_composite(const cairn_collider *a, const cairn_collider *b, float margin,
                              cairn_collision *result)
{
    shape_pair pair;
    pair.flipped = cairn_shape_is_surface(b->shape);
    pair.a = pair.flipped ? b : a;
    pair.b = pair.flipped ? a : b;
    pair.margin = margin;
    pair.deflected = false;
    pair.deep_pairs = 0;
    cairn_manifold_set_start(&pair.manifolds, result);
    result->distance = cairn_max(collide_whole(&pair), 0);
    if (cairn_shape_is_surface(pair.a->shape)) {
        sweep_deflected(&pair);
    }
    cairn_manifold_set_finish(&pair.manifolds);
}

void cairn_collide(const cairn_collider *a, const cairn_collider *b, float margin,
                   cairn_collide_hint *hint, cairn_collision *result)
{
    if (!cairn_shape_is_convex(a->shape) || !cairn_shape_is_convex(b->shape)) {
        collide_composite(a, b, margin, result);
        return;
    }
    const cairn_swept_piece first = {{a->shape, a->pose}, a};
    const cairn_swept_piece second = {{b->shape, b->pose}, b};
    cairn_manifold *manifold = &result->manifolds[0];
    result->distance = cairn_time_of_impact(&first, &second, margin, hint, manifold);
    result->count = manifold->point_count > 0;
    manifold->part_a = manifold->part_b = 0;
}
