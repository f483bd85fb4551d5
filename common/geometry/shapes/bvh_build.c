/* Builds a BVH from the top down. */
#include "common/geometry/shapes/bvh.h"

#include "common/containers/array.h"
#include "common/geometry/tolerances.h"

enum {
    MIDPOINT_SPLIT_DEPTH = CAIRN_BVH_MAX_DEPTH - 16
};

typedef struct entry {
    float center[3];
    uint32_t item;
} entry;

typedef struct builder {
    const cairn_aabb *boxes;
    entry *entries;
    CAIRN_ARRAY(cairn_bvh_node) nodes;
    bool failed; /* memory ran out */
} builder;

/* Splits at the middle of the axis along which the centres spread most. Gives the first half's
 * size. */
static uint32_t partition(entry *entries, uint32_t count)
{
    cairn_simd4 low = simd4_splat(INFINITY);
    cairn_simd4 high = -low;
    for (uint32_t i = 0; i < count; i++) {
        const cairn_simd4 center = {entries[i].center[0], entries[i].center[1],
                                    entries[i].center[2]};
        low = simd4_min(low, center);
        high = simd4_max(high, center);
    }
    const uint32_t axis = simd4_argmax3(high - low);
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

typedef struct range {
    uint32_t first, count;
} range;

/* Splits the largest part until there are four, but leaves one that would fill a node of its own.
 * Gives their number. */
static uint32_t split_in_four(const builder *tree, range parts[4], uint32_t depth)
{
    for (uint32_t count = 1; count < 4; count++) {
        range *largest = &parts[0];
        for (uint32_t i = 1; i < count; i++) {
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        }
        if (largest->count == 1 || (largest->count <= 4 && count + largest->count > 5)) {
            return count;
        }
        const uint32_t half = depth < MIDPOINT_SPLIT_DEPTH
                                  ? partition(tree->entries + largest->first, largest->count)
                                  : largest->count / 2;
        parts[count] = (range){largest->first + half, largest->count - half};
        largest->count = half;
    }
    return 4;
}

/* The nearest line of the grid that is not above a coordinate, or with `upwards` not below it. */
static int32_t round_to_grid(float value, float origin, float cell, bool upwards)
{
    int32_t line = (int32_t)cairn_min((value - origin) / cell, CAIRN_BVH_GRID_MAX);
    while (upwards ? origin + (float)line * cell < value : origin + (float)line * cell > value) {
        line += upwards ? 1 : -1;
    }
    return line;
}

static int32_t pack_corner(const cairn_bvh_node *node, cairn_vec3 corner, bool upwards)
{
    return round_to_grid(corner.x, node->grid[0], node->grid[3], upwards) |
           round_to_grid(corner.y, node->grid[1], node->grid[3], upwards) << CAIRN_BVH_GRID_BITS |
           round_to_grid(corner.z, node->grid[2], node->grid[3], upwards)
               << 2 * CAIRN_BVH_GRID_BITS;
}

static void pack_boxes(cairn_bvh_node *node, const cairn_aabb *boxes, uint32_t count,
                       cairn_aabb bounds)
{
    const float size = simd4_max3(simd4_from(aabb_size(bounds)))[0];
    node->grid = simd4_from(bounds.low);
    node->grid[3] =
        cairn_max(size / (CAIRN_BVH_GRID_MAX - 1), BVH_PADDING); /* a line to spare, for rounding */
    for (uint32_t i = 0; i < count; i++) {
        node->low[i] = pack_corner(node, boxes[i].low, false);
        node->high[i] = pack_corner(node, boxes[i].high, true);
    }
}

static uint32_t add_node(builder *tree)
{
    tree->failed = tree->failed || !cairn_array_try_push(&tree->nodes, (cairn_bvh_node){0});
    return tree->nodes.count - 1;
}

/* Fills a node, and appends those below it, with siblings side by side. Gives their bounds. */
static cairn_aabb build_node(builder *tree, uint32_t index, range all, uint32_t depth)
{
    cairn_bvh_node node = {0};
    cairn_aabb bounds = CAIRN_AABB_EMPTY;
    if (tree->failed) {
        return bounds;
    }
    range parts[4] = {all};
    cairn_aabb boxes[4];
    const uint32_t count = split_in_four(tree, parts, depth);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t item = tree->entries[parts[i].first].item;
        node.children[i] = parts[i].count == 1 ? item | CAIRN_BVH_ITEM : add_node(tree);
    }
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = parts[i].count == 1 ? tree->boxes[node.children[i] & ~CAIRN_BVH_ITEM]
                                       : build_node(tree, node.children[i], parts[i], depth + 1);
        bounds = aabb_union(bounds, boxes[i]);
    }
    if (!tree->failed) {
        pack_boxes(&node, boxes, count, bounds);
        tree->nodes.items[index] = node;
    }
    return bounds;
}

bool cairn_bvh_build(cairn_bvh *bvh, const cairn_aabb *boxes, uint32_t count)
{
    builder tree = {boxes, calloc(count, sizeof(entry))};
    tree.failed = !tree.entries;
    for (uint32_t i = 0; tree.entries && i < count; i++) {
        const cairn_vec3 center = aabb_center(boxes[i]);
        tree.entries[i] = (entry){{center.x, center.y, center.z}, i};
    }
    const uint32_t root = add_node(&tree);
    bvh->bounds = build_node(&tree, root, (range){0, count}, 0);
    bvh->node_count = tree.nodes.count;
    free(tree.entries);
    const size_t size = sizeof(cairn_bvh_node);
    bvh->memory = tree.failed ? NULL : malloc((tree.nodes.count + 1) * size);
    if (bvh->memory) {
        char *aligned = (char *)bvh->memory + (size - (uintptr_t)bvh->memory % size);
        bvh->nodes = memcpy(aligned, tree.nodes.items, tree.nodes.count * size);
    }
    cairn_array_free(&tree.nodes);
    return bvh->memory != NULL;
}

void cairn_bvh_sort_items(cairn_bvh *bvh, void *sorted)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < bvh->node_count; i++) {
        uint32_t *children = bvh->nodes[i].children;
        for (int lane = 0; lane < 4; lane++) {
            if (children[lane] & CAIRN_BVH_ITEM) {
                const size_t old = children[lane] & ~CAIRN_BVH_ITEM;
                memcpy((char *)sorted + count * bvh->item_size,
                       (const char *)bvh->items + old * bvh->item_size, bvh->item_size);
                children[lane] = count++ | CAIRN_BVH_ITEM;
            }
        }
    }
    bvh->items = sorted;
}

void cairn_bvh_free(cairn_bvh *bvh)
{
    free(bvh->memory);
}
