#include "common/geometry/collide.h"

#include "common/geometry/pairs/gather.h"
#include "common/geometry/pairs/sweep.h"

/* Compounds that were put inside each other would take time in the product of their parts. After
 * this many pairs that overlap by more than the margin, there is enough to push them apart. */
enum {
    MOST_DEEP_PAIRS = 64
};

/* Further searches of a mesh, along a path that its contacts have bent. */
enum {
    MOST_DEFLECTIONS = 6
};

/* Metres. A path that its contacts bend by less than this needs no second look. */
static const float LEAST_DEFLECTION = 1e-3f;

/* A pair of shapes, of which at least one has several pieces. */
typedef struct search {
    const cairn_collider *a, *b;
    float margin;
    bool flipped;   /* the caller's b is a mesh, which has to be a here */
    bool deflected; /* b's shift is no longer the caller's, and what it touches now is known */
    uint32_t deep_pairs;
    cairn_gathering gathering;
} search;

/* Where a piece of `body` may be during the step, as `viewer` sees it. */
static cairn_region region_of(const cairn_piece *piece, const cairn_collider *body,
                              const cairn_collider *viewer, float margin)
{
    const cairn_vec3 shift = vec3_sub(body->shift, viewer->shift);
    const float farthest =
        vec3_length(position_sub(cairn_sweep_center(body), cairn_sweep_center(viewer))) +
        body->shape->measures.outer_radius + vec3_length(shift);
    const float viewer_swing =
        vec3_length(viewer->turn) * cairn_min(farthest, viewer->shape->measures.outer_radius);
    return (cairn_region){piece->shape, piece->pose, shift,
                          margin + cairn_sweep_swing(body) + viewer_swing};
}

static uint16_t part_of(const cairn_mover *mover)
{
    return mover->body->shape->type == CAIRN_SHAPE_COMPOUND ? (uint16_t)mover->piece.index : 0;
}

/* Measures the points from the origin of the caller's b. */
static void add_manifold(search *pair, const cairn_mover *a, const cairn_mover *b,
                         cairn_manifold *manifold)
{
    const cairn_collider *second = pair->flipped ? pair->a : pair->b;
    cairn_pose from = second->pose;
    cairn_pose to = b->piece.pose;
    if (manifold->arrival > 0) {
        from = cairn_sweep_pose(second, from, manifold->arrival);
        to = cairn_sweep_pose(pair->b, to, manifold->arrival);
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
    pair->deep_pairs +=
        a->piece.shape->type != CAIRN_SHAPE_MESH && cairn_manifold_gap(manifold) < -pair->margin;
    cairn_gather_add(&pair->gathering, manifold);
}

static bool next_piece(const search *pair, cairn_piece_walk *walk, cairn_mover *mover)
{
    return pair->deep_pairs < MOST_DEEP_PAIRS && cairn_piece_walk_next(walk, &mover->piece);
}

/* Gives a lower bound on the piece's distance from a. */
static float collide_piece(search *pair, const cairn_mover *b)
{
    const cairn_region region = region_of(&b->piece, pair->b, pair->a, pair->margin);
    cairn_piece_walk walk;
    cairn_piece_walk_start(&walk, pair->a->shape, pair->a->pose, &region);
    float distance = INFINITY;
    for (cairn_mover a = {.body = pair->a}; next_piece(pair, &walk, &a);) {
        cairn_collide_hint hint = {0};
        cairn_manifold manifold;
        distance = cairn_min(distance, cairn_sweep_pieces(&a, b, pair->margin, &hint, &manifold));
        if (manifold.point_count > 0 && (manifold.arrival > 0 || !pair->deflected)) {
            add_manifold(pair, &a, b, &manifold);
        }
    }
    return cairn_min(distance, walk.tree.clearance);
}

static float collide_parts(search *pair)
{
    const cairn_piece whole = {pair->a->shape, pair->a->pose};
    const cairn_region region = region_of(&whole, pair->a, pair->b, pair->margin);
    cairn_piece_walk walk;
    cairn_piece_walk_start(&walk, pair->b->shape, pair->b->pose, &region);
    float distance = INFINITY;
    for (cairn_mover b = {.body = pair->b}; next_piece(pair, &walk, &b);) {
        distance = cairn_min(distance, collide_piece(pair, &b));
    }
    return cairn_min(distance, walk.tree.clearance);
}

/* Two meshes never collide. */
static float collide_whole(search *pair)
{
    if (cairn_shape_is_convex(pair->b->shape)) {
        return collide_piece(pair, &(cairn_mover){{pair->b->shape, pair->b->pose}, pair->b});
    }
    return pair->b->shape->type == CAIRN_SHAPE_COMPOUND ? collide_parts(pair) : 0;
}

/* What the manifolds found so far would add to a shift of b, to keep it out of a. Overlaps count
 * only up to `depth`. */
static cairn_vec3 find_deflection(const search *pair, cairn_vec3 shift, float depth)
{
    const cairn_collision *found = pair->gathering.result;
    cairn_vec3 deflection = {0};
    for (uint32_t i = 0; i < found->count; i++) {
        const cairn_vec3 outward = vec3_scale(found->manifolds[i].normal, pair->flipped ? -1 : 1);
        const float left = cairn_max(pair->gathering.patches[i].least, -depth) +
                           vec3_dot(vec3_add(shift, deflection), outward);
        deflection = vec3_add_scaled(deflection, outward, cairn_max(-left, 0));
    }
    return deflection;
}

/* A fast body's straight path goes under a slope that curves up, and meets only its foot. So the
 * search is made again, from the surface to where the contacts so far would leave the body. */
static void follow_slope(search *pair)
{
    const cairn_collider *given = pair->b;
    const float inner_radius = given->shape->measures.inner_radius;
    const cairn_vec3 lift = find_deflection(pair, (cairn_vec3){0}, inner_radius);
    cairn_collider sliding = *given;
    sliding.pose.position = position_add(given->pose.position, lift);
    pair->b = &sliding;
    pair->deflected = true;
    for (uint32_t i = 0; i < MOST_DEFLECTIONS; i++) {
        const cairn_vec3 shift = vec3_sub(sliding.shift, pair->a->shift);
        const cairn_vec3 deflection = find_deflection(pair, shift, 0);
        const float bend = vec3_length(deflection) + (i == 0 ? vec3_length(lift) : 0);
        const float onward = vec3_length(vec3_add(shift, deflection));
        if (bend < LEAST_DEFLECTION ||
            onward < cairn_max(bend, cairn_max(inner_radius, pair->margin))) {
            break;
        }
        sliding.shift = vec3_add(sliding.shift, deflection);
        collide_whole(pair);
    }
    pair->b = given;
}

static void collide_pieces(const cairn_collider *a, const cairn_collider *b, float margin,
                           cairn_collision *result)
{
    search pair;
    pair.flipped = b->shape->type == CAIRN_SHAPE_MESH;
    pair.a = pair.flipped ? b : a;
    pair.b = pair.flipped ? a : b;
    pair.margin = margin;
    pair.deflected = false;
    pair.deep_pairs = 0;
    cairn_gather_start(&pair.gathering, result);
    result->distance = cairn_max(collide_whole(&pair), 0);
    if (pair.a->shape->type == CAIRN_SHAPE_MESH) {
        follow_slope(&pair);
    }
    cairn_gather_finish(&pair.gathering);
}

void cairn_collide(const cairn_collider *a, const cairn_collider *b, float margin,
                   cairn_collide_hint *hint, cairn_collision *result)
{
    if (!cairn_shape_is_convex(a->shape) || !cairn_shape_is_convex(b->shape)) {
        collide_pieces(a, b, margin, result);
        return;
    }
    const cairn_mover first = {{a->shape, a->pose}, a};
    const cairn_mover second = {{b->shape, b->pose}, b};
    cairn_manifold *manifold = &result->manifolds[0];
    result->distance = cairn_sweep_pieces(&first, &second, margin, hint, manifold);
    result->count = manifold->point_count > 0;
    manifold->part_a = manifold->part_b = 0;
}
