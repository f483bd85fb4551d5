#include "common/geometry/shapes/bvh.h"

#include "common/containers/array.h"
#include "common/geometry/tolerances.h"

#include <string.h>

enum {
    MIDPOINT_SPLIT_DEPTH = CAIRN_BVH_MAX_DEPTH - 32
};

typedef struct entry {
    float center[3];
    uint32_t item;
} entry;

typedef struct builder {
    const cairn_aabb *boxes;
    entry *entries;
    uint32_t leaf_size;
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
        depth < MIDPOINT_SPLIT_DEPTH ? partition(tree->entries + first, count) : count / 2;
    const uint32_t child = tree->nodes.count;
    tree->failed = tree->failed || !cairn_array_try_reserve(&tree->nodes, child + 2);
    if (tree->failed) {
        return box;
    }
    tree->nodes.count += 2;
    box = build_node(tree, child, first, half, depth + 1);
    box = aabb_union(box, build_node(tree, child + 1, first + half, count - half, depth + 1));
    tree->nodes.items[node] = (cairn_bvh_node){box.low, child, box.high, 0};
    return box;
}

bool cairn_bvh_build(cairn_bvh *bvh, const cairn_aabb *boxes, uint32_t count, uint32_t leaf_size)
{
    builder tree = {boxes, malloc(count * sizeof(entry)), leaf_size};
    bvh->items = malloc(count * sizeof *bvh->items);
    const bool started =
        tree.entries && bvh->items && cairn_array_try_push(&tree.nodes, (cairn_bvh_node){0});
    if (started) {
        for (uint32_t i = 0; i < count; i++) {
            const cairn_vec3 center = aabb_center(boxes[i]);
            tree.entries[i] = (entry){{center.x, center.y, center.z}, i};
        }
        build_node(&tree, 0, 0, count, 0);
        for (uint32_t i = 0; i < count; i++) {
            bvh->items[i] = tree.entries[i].item;
        }
        cairn_array_shrink(&tree.nodes);
    }
    bvh->nodes = tree.nodes.items;
    free(tree.entries);
    return started && !tree.failed;
}

void cairn_bvh_free(cairn_bvh *bvh)
{
    free(bvh->nodes);
    free(bvh->items);
}

void cairn_bvh_iterator_start(cairn_bvh_iterator *iterator, const cairn_bvh *bvh, cairn_aabb box,
                              cairn_vec3 translation, float padding)
{
    const cairn_simd4 move = simd4_from(translation);
    const cairn_simd4 low = simd4_from(box.low);
    const cairn_simd4 high = simd4_from(box.high);
    const cairn_simd4 rounding =
        (simd4_abs(low) + simd4_abs(high) + simd4_abs(move)) * BVH_RELATIVE_ERROR;
    iterator->fraction = 1;
    iterator->box_tests = 0;
    iterator->max_box_tests = UINT32_MAX;
    iterator->clearance = INFINITY;
    iterator->low = low - rounding;
    iterator->high = high + rounding;
    iterator->padding = simd4_splat(padding + BVH_PADDING);
    iterator->inverse_translation =
        1 / simd4_times_sign(simd4_max(simd4_abs(move), simd4_splat(BVH_MIN_TRANSLATION)), move);
    iterator->bvh = bvh;
    iterator->next_item = iterator->end_item = 0;
    iterator->depth = 1;
    iterator->stack[0] = 0;
}

/* Loads a corner with the index that follows it, and clears that lane. */
static inline cairn_simd4 load_corner(const cairn_bvh_node *node, size_t offset)
{
    cairn_mask4 bits;
    memcpy(&bits, (const char *)node + offset, sizeof bits);
    return (cairn_simd4)(bits & (cairn_mask4){-1, -1, -1, 0});
}

/* The slab test (Kay and Kajiya, "Ray tracing complex scenes", 1986) on the Minkowski sum of two
 * boxes: the sweep enters at the latest of its three entries, if that is before its earliest exit.
 * Gives that fraction, or infinity. */
static inline float sweep_to_box(cairn_bvh_iterator *iterator, cairn_simd4 low, cairn_simd4 high)
{
    iterator->box_tests++;
    const cairn_simd4 ahead = low - iterator->high;
    const cairn_simd4 behind = high - iterator->low;
    const cairn_simd4 one = (ahead - iterator->padding) * iterator->inverse_translation;
    const cairn_simd4 other = (behind + iterator->padding) * iterator->inverse_translation;
    const float enter = cairn_max(simd4_max3(simd4_min(one, other))[0], 0);
    const float leave = cairn_min(simd4_min3(simd4_max(one, other))[0], iterator->fraction);
    if (enter <= leave) {
        return enter;
    }
    iterator->clearance = cairn_min(iterator->clearance, simd4_max3(simd4_max(ahead, -behind))[0]);
    return INFINITY;
}

static inline float sweep_to_node(cairn_bvh_iterator *iterator, const cairn_bvh_node *node)
{
    return sweep_to_box(iterator, load_corner(node, offsetof(cairn_bvh_node, low)),
                        load_corner(node, offsetof(cairn_bvh_node, high)));
}

bool cairn_bvh_iterator_overlaps(cairn_bvh_iterator *iterator, cairn_simd4 low, cairn_simd4 high)
{
    return sweep_to_box(iterator, low, high) < INFINITY;
}

/* Goes down from a node to a leaf, and stacks the farther children. NULL if it reaches none. */
static const cairn_bvh_node *descend(cairn_bvh_iterator *iterator, const cairn_bvh_node *node)
{
    const cairn_bvh_node *nodes = iterator->bvh->nodes;
    if (sweep_to_node(iterator, node) == INFINITY) {
        return NULL;
    }
    while (node->count == 0) {
        const float first = sweep_to_node(iterator, &nodes[node->first]);
        const float second = sweep_to_node(iterator, &nodes[node->first + 1]);
        if (cairn_min(first, second) == INFINITY) {
            return NULL;
        }
        const uint32_t nearer = second < first;
        if (cairn_max(first, second) < INFINITY) {
            iterator->stack[iterator->depth++] = node->first + 1 - nearer;
        }
        node = &nodes[node->first + nearer];
    }
    return node;
}

bool cairn_bvh_iterator_next(cairn_bvh_iterator *iterator, uint32_t *item)
{
    while (iterator->next_item == iterator->end_item) {
        if (iterator->depth == 0 || iterator->box_tests > iterator->max_box_tests) {
            return false;
        }
        const cairn_bvh_node *leaf =
            descend(iterator, &iterator->bvh->nodes[iterator->stack[--iterator->depth]]);
        if (leaf) {
            iterator->next_item = leaf->first;
            iterator->end_item = leaf->first + leaf->count;
        }
    }
    *item = iterator->bvh->items[iterator->next_item++];
    return true;
}
