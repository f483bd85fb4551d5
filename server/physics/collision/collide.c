#include "server/physics/collision/collide.h"

#include "server/physics/collision/pairs/gather.h"
#include "server/physics/collision/pairs/sweep.h"

/* Compounds that were put inside each other would take time in the product of their parts. After
 * this many pairs that overlap by more than the margin, there is enough to push them apart. */
enum {
    MOST_DEEP_PAIRS = 64
};

/* A pair of shapes, of which at least one has several pieces. */
typedef struct search {
    const cairn_collider *a, *b;
    float margin;
    bool flipped; /* the caller's b is a mesh, which has to be a here */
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
        if (manifold.point_count > 0) {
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

static void collide_pieces(const cairn_collider *a, const cairn_collider *b, float margin,
                           cairn_collision *result)
{
    search pair;
    pair.flipped = b->shape->type == CAIRN_SHAPE_MESH;
    pair.a = pair.flipped ? b : a;
    pair.b = pair.flipped ? a : b;
    pair.margin = margin;
    pair.deep_pairs = 0;
    cairn_gather_start(&pair.gathering, result);
    float distance = 0; /* two meshes never collide */
    if (cairn_shape_is_convex(pair.b->shape)) {
        distance = collide_piece(&pair, &(cairn_mover){{pair.b->shape, pair.b->pose}, pair.b});
    } else if (pair.b->shape->type == CAIRN_SHAPE_COMPOUND) {
        distance = collide_parts(&pair);
    }
    result->distance = cairn_max(distance, 0);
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
