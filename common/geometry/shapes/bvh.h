/* A static bounding volume hierarchy (BVH), over a mesh's triangles or a compound's parts. */
#pragma once

#include "common/geometry/aabb.h"
#include "common/geometry/math/simd4.h"

enum {
    CAIRN_BVH_MAX_DEPTH = 72 /* 40 levels of midpoint splits, then at most 32 of halving */
};

typedef struct cairn_bvh_node {
    cairn_vec3 low;
    uint32_t first; /* a leaf's place in `items`, or the first of two adjacent children */
    cairn_vec3 high;
    uint32_t count; /* of a leaf's items; zero for a branch */
} cairn_bvh_node;

typedef struct cairn_bvh {
    cairn_bvh_node *nodes; /* the root is first */
    uint32_t *items;
} cairn_bvh;

/* Over at least one box. False if memory ran out. Free it in either case. */
bool cairn_bvh_build(cairn_bvh *bvh, const cairn_aabb *boxes, uint32_t count, uint32_t leaf_size);
void cairn_bvh_free(cairn_bvh *bvh);

static inline cairn_aabb cairn_bvh_bounds(const cairn_bvh *bvh)
{
    return (cairn_aabb){bvh->nodes[0].low, bvh->nodes[0].high};
}

/* Finds the items that a box may come within `padding` of as it moves by `translation`. */
typedef struct cairn_bvh_iterator {
    float fraction;     /* of the sweep to search; the caller may lower it */
    float clearance;    /* a lower bound on the unmoved box's distance from all that was culled */
    uint32_t box_tests; /* so far; the caller may reset it */
    uint32_t max_box_tests; /* the search ends beyond this many; the caller may lower it */
    cairn_simd4 low, high, padding, inverse_translation;
    const cairn_bvh *bvh;
    uint32_t next_item, end_item;
    uint32_t depth;
    uint32_t stack[CAIRN_BVH_MAX_DEPTH + 1];
} cairn_bvh_iterator;

void cairn_bvh_iterator_start(cairn_bvh_iterator *iterator, const cairn_bvh *bvh, cairn_aabb box,
                              cairn_vec3 translation, float padding);

/* Gives nearer items first, roughly. False when there are no more. */
bool cairn_bvh_iterator_next(cairn_bvh_iterator *iterator, uint32_t *item);

/* Tests one item's own bounds, since a leaf may hold several. */
bool cairn_bvh_iterator_overlaps(cairn_bvh_iterator *iterator, cairn_simd4 low, cairn_simd4 high);
