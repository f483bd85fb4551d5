/* A static bounding volume hierarchy (BVH), over a mesh's triangles or a compound's parts. A node
 * has up to four children, whose boxes are tested at once. */
#pragma once

#include "common/geometry/aabb.h"
#include "common/geometry/math/simd_vec3.h"

#include <string.h>

enum {
    CAIRN_BVH_MAX_DEPTH = 36, /* 20 levels of midpoint splits, then at most 16 of quartering */
    CAIRN_BVH_STACK_SIZE = 3 * CAIRN_BVH_MAX_DEPTH + 4,
    CAIRN_BVH_MAX_PLANES = 4,
};

/* Marks a child that is an item. */
#define CAIRN_BVH_ITEM 0x80000000U

/* It fills one cache line, since a search of a large mesh mostly waits for memory. For that, the
 * children's corners are rounded outwards to a grid, with ten bits each for x, y and z. */
typedef struct cairn_bvh_node {
    cairn_mask4 low, high;
    cairn_simd4 grid;     /* its origin, and the size of a cell */
    uint32_t children[4]; /* the first places are used; zero, the root, marks the rest */
} cairn_bvh_node;

typedef struct cairn_bvh {
    cairn_aabb bounds;
    cairn_bvh_node *nodes; /* the root is first */
    void *memory;          /* in which they are aligned */
    const void *items;     /* the owner's array, which a search only prefetches */
    size_t item_size;
    uint32_t node_count;
} cairn_bvh;

enum {
    CAIRN_BVH_GRID_BITS = 10,
    CAIRN_BVH_GRID_MAX = (1 << CAIRN_BVH_GRID_BITS) - 1,
};

/* A node's `low` or `high`, in cells. */
static inline cairn_simd_vec3 cairn_bvh_unpack(cairn_mask4 packed)
{
    const cairn_mask4 x = packed & CAIRN_BVH_GRID_MAX;
    const cairn_mask4 y = (packed >> CAIRN_BVH_GRID_BITS) & CAIRN_BVH_GRID_MAX;
    const cairn_mask4 z = packed >> 2 * CAIRN_BVH_GRID_BITS;
    return (cairn_simd_vec3){__builtin_convertvector(x, cairn_simd4),
                             __builtin_convertvector(y, cairn_simd4),
                             __builtin_convertvector(z, cairn_simd4)};
}

/* The same in metres. */
static inline cairn_simd_vec3 cairn_bvh_corners(const cairn_bvh_node *node, cairn_mask4 packed)
{
    const cairn_simd_vec3 cells = cairn_bvh_unpack(packed);
    const cairn_simd4 grid = node->grid;
    return (cairn_simd_vec3){grid[0] + cells.x * grid[3], grid[1] + cells.y * grid[3],
                             grid[2] + cells.z * grid[3]};
}

static inline cairn_mask4 cairn_bvh_used_lanes(const cairn_bvh_node *node)
{
    cairn_mask4 children;
    memcpy(&children, node->children, sizeof children);
    return children != 0;
}

/* Over at least one box. False if memory ran out. Free it in either case. */
bool cairn_bvh_build(cairn_bvh *bvh, const cairn_aabb *boxes, uint32_t count);
void cairn_bvh_free(cairn_bvh *bvh);

/* Copies the items to a new array in the order of their nodes, and numbers them by that. */
void cairn_bvh_sort_items(cairn_bvh *bvh, void *sorted);

/* A half-space that a search leaves out: all that is lower than `reach` along a unit normal. */
typedef struct cairn_bvh_plane {
    cairn_vec3 normal;
    float reach;
    float low; /* the least height of what is searched for, which gives the clearance */
} cairn_bvh_plane;

/* Finds the items that a box may come within `padding` of as it moves by `translation`. */
typedef struct cairn_bvh_iterator {
    float fraction; /* of the sweep to search; the caller may lower it */
    /* A lower bound on the unmoved box's distance from all that was culled. A caller with no use
     * for it saves time by zeroing it. */
    float clearance;
    uint32_t box_tests;     /* so far, where a node counts as two; the caller may reset it */
    uint32_t max_box_tests; /* the search ends beyond this many; the caller may lower it */
    cairn_simd4 low, high, padding, inverse_translation;
    cairn_simd4 swept_low, swept_high;
    bool is_short; /* the sweep, so that the box around it will do */
    const cairn_bvh *bvh;
    uint32_t next_item, end_item; /* for a triangle source with a hierarchy of its own */
    uint32_t plane_count, next_plane;
    cairn_bvh_plane planes[CAIRN_BVH_MAX_PLANES];
    uint32_t depth;
    uint32_t stack[CAIRN_BVH_STACK_SIZE];
    float entries[CAIRN_BVH_STACK_SIZE]; /* the fraction at which the sweep enters each */
} cairn_bvh_iterator;

void cairn_bvh_iterator_start(cairn_bvh_iterator *iterator, const cairn_bvh *bvh, cairn_aabb box,
                              cairn_vec3 translation, float padding);

/* On a long sweep it gives nearer items first, roughly. False when there are no more. */
bool cairn_bvh_iterator_next(cairn_bvh_iterator *iterator, uint32_t *item);

/* Leaves a half-space out of the rest of the search. It may replace the oldest. */
void cairn_bvh_iterator_exclude(cairn_bvh_iterator *iterator, cairn_bvh_plane plane);

/* Whether a triangle is wholly in one of those half-spaces. */
bool cairn_bvh_iterator_excludes(cairn_bvh_iterator *iterator, const cairn_vec3 corners[3]);

/* Tests a box that is not in the BVH. */
bool cairn_bvh_iterator_overlaps(cairn_bvh_iterator *iterator, cairn_simd4 low, cairn_simd4 high);

/* Four boxes of a hierarchy that is computed rather than stored. */
typedef struct cairn_bvh_boxes {
    cairn_simd_vec3 low, high;
    uint32_t codes[4]; /* the owner's own; zero marks a lane that is not used */
} cairn_bvh_boxes;

/* Stacks the codes of those that the sweep meets, with the nearest on top. */
void cairn_bvh_iterator_push(cairn_bvh_iterator *iterator, const cairn_bvh_boxes *boxes);

/* Takes the top code that the sweep still reaches. False when there are no more. */
bool cairn_bvh_iterator_pop(cairn_bvh_iterator *iterator, uint32_t *code);
