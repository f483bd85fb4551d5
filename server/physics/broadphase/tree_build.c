/* Rebuilds the tree from the top down, by median splits along the widest axis. */
#include "server/physics/broadphase/tree_node.h"

enum {
    FILL = 6, /* children of a new node, at most: it has room for more before it splits */
    AXIS_SAMPLES = 64,
    MAX_ROUNDS = 24, /* of a selection, since a rough cut is only slower to search */
};

/* What is sorted: half the size of a child, and one load for SIMD. */
typedef struct entry {
    float center[3]; /* twice that */
    uint32_t place;  /* in `children` */
} entry;

/* Items that will lie under one node, or under several siblings. */
typedef struct item_range {
    entry *items;
    uint32_t count;
    const cairn_tree_child *children;
} item_range;

static cairn_tree_child *gather(const cairn_tree *tree, uint32_t index, cairn_tree_child *out)
{
    const cairn_tree_node *node = &tree->nodes.items[index];
    for (uint32_t place = 0; place < node->count; place++) {
        if (node->height > 0) {
            out = gather(tree, node->children[place], out);
        } else {
            *out++ = (cairn_tree_child){cairn_tree_child_box(node, place), node->children[place]};
        }
    }
    return out;
}

/* The axis along which the items' centres are spread the most, judged from a sample. */
static uint32_t widest_axis(item_range all)
{
    lanes low = lanes_all(INFINITY);
    lanes high = -low;
    const uint32_t stride = (all.count / AXIS_SAMPLES) | 1;
    for (uint32_t i = 0; i < all.count; i += stride) {
        lanes_mask bits;
        memcpy(&bits, &all.items[i], sizeof bits);
        const lanes center = (lanes)(bits & (lanes_mask){-1, -1, -1, 0});
        low = lanes_min(low, center);
        high = lanes_max(high, center);
    }
    const lanes size = high - low;
    return size[2] > cairn_max(size[0], size[1]) ? 2 : size[1] > size[0];
}

/* Lomuto's partition, with no branch. Gives the count of those below the bound. */
static uint32_t partition(item_range all, uint32_t axis, float bound)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const bool is_below = all.items[i].center[axis] < bound;
        const entry moved = all.items[i];
        all.items[i] = all.items[below];
        all.items[below] = moved;
        below += is_below;
    }
    return below;
}

static float median_of_three(item_range all, uint32_t axis)
{
    const float a = all.items[all.count / 4].center[axis];
    const float b = all.items[all.count / 2].center[axis];
    const float c = all.items[all.count - 1 - all.count / 4].center[axis];
    return cairn_max(cairn_min(a, b), cairn_min(cairn_max(a, b), c));
}

/* Quickselect: brings the `wanted` items that are lowest along the widest axis to the front. */
static void select_lowest(item_range rest, uint32_t wanted)
{
    const uint32_t axis = widest_axis(rest);
    for (int round = 0; round < MAX_ROUNDS && wanted > 0; round++) {
        const float pivot = median_of_three(rest, axis);
        uint32_t lower = partition(rest, axis, pivot);
        if (lower == 0) { /* the pivot is the least, so take its equals */
            lower = partition(rest, axis, nextafterf(pivot, INFINITY));
            if (lower >= wanted) {
                return;
            }
        }
        if (lower > wanted) {
            rest.count = lower;
        } else {
            rest.items += lower;
            rest.count -= lower;
            wanted -= lower;
        }
    }
}

/* The items that fit under a new node. */
static uint64_t capacity(uint16_t height)
{
    return height == 0 ? FILL : FILL * capacity(height - 1);
}

static uint32_t build_node(cairn_tree *tree, item_range all, uint16_t height);

/* Shares the items evenly among that many new children of `parent`. */
static void build_children(cairn_tree *tree, uint32_t parent, item_range all, uint32_t children)
{
    if (children <= 1) {
        const uint32_t index = build_node(tree, all, tree->nodes.items[parent].height - 1);
        const cairn_aabb box = cairn_tree_node_box(&tree->nodes.items[index]);
        cairn_tree_attach(tree, parent, (cairn_tree_child){box, index});
        return;
    }
    const uint32_t half = children / 2;
    const uint32_t lower = (uint32_t)((uint64_t)all.count * half / children);
    select_lowest(all, lower);
    build_children(tree, parent, (item_range){all.items, lower, all.children}, half);
    build_children(tree, parent, (item_range){all.items + lower, all.count - lower, all.children},
                   children - half);
}

static uint32_t build_node(cairn_tree *tree, item_range all, uint16_t height)
{
    const uint32_t index = cairn_tree_new_node(tree, height);
    if (height > 0) {
        const uint64_t each = capacity(height - 1);
        build_children(tree, index, all, (uint32_t)((all.count + each - 1) / each));
        return index;
    }
    for (uint32_t i = 0; i < all.count; i++) {
        cairn_tree_attach(tree, index, all.children[all.items[i].place]);
    }
    return index;
}

void cairn_tree_rebuild(cairn_tree *tree, cairn_aligned_scratch *scratch)
{
    tree->insertions = 0;
    if (tree->count == 0) {
        return;
    }
    entry *entries =
        cairn_scratch_take(scratch, tree->count, sizeof(entry) + sizeof(cairn_tree_child));
    cairn_tree_child *children = (cairn_tree_child *)(entries + tree->count);
    gather(tree, tree->root, children);
    for (uint32_t i = 0; i < tree->count; i++) {
        const cairn_vec3 sum = vec3_add(children[i].box.low, children[i].box.high);
        entries[i] = (entry){{sum.x, sum.y, sum.z}, i};
    }
    const item_range all = {entries, tree->count, children};
    tree->nodes.count = 0;
    tree->free_nodes.count = 0;
    uint16_t height = 0;
    while (capacity(height) < all.count) {
        height++;
    }
    tree->root = build_node(tree, all, height);
}
