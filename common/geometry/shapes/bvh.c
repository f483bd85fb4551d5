#include "common/geometry/shapes/bvh.h"

#include "common/containers/array.h"

#include <string.h>

enum {
    PLACE_SPLIT_DEPTH = CAIRN_BVH_MAX_DEPTH - 32
};

/* The walk is in floats, so it allows for their rounding at the size of its coordinates. */
static const float ROUNDING = 5e-7f;

typedef struct entry {
    float center[3];
    uint32_t item;
} entry;

typedef struct builder {
    const cairn_aabb *boxes;
    entry *entries;
    uint32_t leaf_size;
    CAIRN_ARRAY(cairn_bvh_node) nodes;
} builder;

/* Splits at the middle of the axis along which the centres spread most. Gives the first half's
 * size. */
static uint32_t partition(entry *entries, uint32_t count)
{
    cairn_quad low = quad_all(INFINITY);
    cairn_quad high = -low;
    for (uint32_t i = 0; i < count; i++) {
        const cairn_quad center = {entries[i].center[0], entries[i].center[1],
                                   entries[i].center[2]};
        low = quad_min(low, center);
        high = quad_max(high, center);
    }
    const uint32_t axis = quad_greatest3(high - low);
    const float middle = 0.5f * (low[axis] + high[axis]);
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        const entry moved = entries[i];
        entries[i] = entries[below];
        entries[below] = moved;
        below += moved.center[axis] < middle;
    }
    return below > 0 && below < count ? below : count / 2;
}

static cairn_aabb build_node(builder *tree, uint32_t node, uint32_t first, uint32_t count,
                             uint32_t depth)
{
    cairn_aabb box = CAIRN_AABB_EMPTY;
    if (count <= tree->leaf_size) {
        for (uint32_t i = first; i < first + count; i++) {
            box = aabb_union(box, tree->boxes[tree->entries[i].item]);
        }
        tree->nodes.items[node] = (cairn_bvh_node){box.low, first, box.high, count};
        return box;
    }
    const uint32_t half =
        depth < PLACE_SPLIT_DEPTH ? partition(tree->entries + first, count) : count / 2;
    const uint32_t child = tree->nodes.count;
    cairn_array_resize(&tree->nodes, child + 2);
    box = build_node(tree, child, first, half, depth + 1);
    box = aabb_union(box, build_node(tree, child + 1, first + half, count - half, depth + 1));
    tree->nodes.items[node] = (cairn_bvh_node){box.low, child, box.high, 0};
    return box;
}

cairn_bvh cairn_bvh_build(const cairn_aabb *boxes, uint32_t count, uint32_t leaf_size)
{
    builder tree = {boxes, cairn_allocate(count, sizeof(entry)), leaf_size};
    for (uint32_t i = 0; i < count; i++) {
        const cairn_vec3 center = aabb_center(boxes[i]);
        tree.entries[i] = (entry){{center.x, center.y, center.z}, i};
    }
    cairn_array_resize(&tree.nodes, 1);
    build_node(&tree, 0, 0, count, 0);

    const cairn_bvh bvh = {
        cairn_duplicate(tree.nodes.items, tree.nodes.count * sizeof(cairn_bvh_node)),
        cairn_allocate(count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < count; i++) {
        bvh.items[i] = tree.entries[i].item;
    }
    cairn_array_free(&tree.nodes);
    free(tree.entries);
    return bvh;
}

void cairn_bvh_free(cairn_bvh *bvh)
{
    free(bvh->nodes);
    free(bvh->items);
}

void cairn_bvh_walk_start(cairn_bvh_walk *walk, const cairn_bvh *bvh, cairn_aabb box,
                          cairn_vec3 shift, float padding)
{
    const cairn_quad move = quad_from(shift);
    const cairn_quad low = quad_from(box.low);
    const cairn_quad high = quad_from(box.high);
    const cairn_quad rounding = (quad_abs(low) + quad_abs(high) + quad_abs(move)) * ROUNDING;
    walk->fraction = 1;
    walk->clearance = INFINITY;
    walk->low = low - rounding;
    walk->high = high + rounding;
    walk->padding = quad_all(padding + 1e-6f);
    walk->inverse_shift = 1 / quad_times_sign(quad_max(quad_abs(move), quad_all(1e-20f)), move);
    walk->bvh = bvh;
    walk->next_item = walk->end_item = 0;
    walk->depth = 1;
    walk->stack[0] = 0;
}

/* Loads a corner with the index that follows it, and clears that lane. */
static inline cairn_quad load_corner(const cairn_bvh_node *node, size_t offset)
{
    cairn_quad_mask bits;
    memcpy(&bits, (const char *)node + offset, sizeof bits);
    return (cairn_quad)(bits & (cairn_quad_mask){-1, -1, -1, 0});
}

/* The fraction of the shift at which the box reaches another, or infinity. */
static inline float reach_box(cairn_bvh_walk *walk, cairn_quad low, cairn_quad high)
{
    const cairn_quad ahead = low - walk->high;
    const cairn_quad behind = high - walk->low;
    const cairn_quad one = (ahead - walk->padding) * walk->inverse_shift;
    const cairn_quad other = (behind + walk->padding) * walk->inverse_shift;
    const float enter = cairn_max(quad_max3(quad_min(one, other))[0], 0);
    const float leave = cairn_min(quad_min3(quad_max(one, other))[0], walk->fraction);
    if (enter <= leave) {
        return enter;
    }
    walk->clearance = cairn_min(walk->clearance, quad_max3(quad_max(ahead, -behind))[0]);
    return INFINITY;
}

static inline float reach_node(cairn_bvh_walk *walk, const cairn_bvh_node *node)
{
    return reach_box(walk, load_corner(node, offsetof(cairn_bvh_node, low)),
                     load_corner(node, offsetof(cairn_bvh_node, high)));
}

bool cairn_bvh_walk_reaches(cairn_bvh_walk *walk, cairn_quad low, cairn_quad high)
{
    return reach_box(walk, low, high) < INFINITY;
}

/* Goes down from a node to a leaf, and stacks the farther children. NULL if it reaches none. */
static const cairn_bvh_node *descend(cairn_bvh_walk *walk, const cairn_bvh_node *node)
{
    const cairn_bvh_node *nodes = walk->bvh->nodes;
    if (reach_node(walk, node) == INFINITY) {
        return NULL;
    }
    while (node->count == 0) {
        const float first = reach_node(walk, &nodes[node->first]);
        const float second = reach_node(walk, &nodes[node->first + 1]);
        if (cairn_min(first, second) == INFINITY) {
            return NULL;
        }
        const uint32_t nearer = second < first;
        if (cairn_max(first, second) < INFINITY) {
            walk->stack[walk->depth++] = node->first + 1 - nearer;
        }
        node = &nodes[node->first + nearer];
    }
    return node;
}

bool cairn_bvh_walk_next(cairn_bvh_walk *walk, uint32_t *item)
{
    while (walk->next_item == walk->end_item) {
        if (walk->depth == 0) {
            return false;
        }
        const cairn_bvh_node *leaf = descend(walk, &walk->bvh->nodes[walk->stack[--walk->depth]]);
        if (leaf) {
            walk->next_item = leaf->first;
            walk->end_item = leaf->first + leaf->count;
        }
    }
    *item = walk->bvh->items[walk->next_item++];
    return true;
}
