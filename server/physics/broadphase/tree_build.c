/* Rebuilds the tree from the top down, by median splits along the widest axis. */
#include "server/physics/broadphase/tree_node.h"

enum {
    FILL = 6,        /* children of a new node, at most: it has room for more before it splits */
    MAX_ROUNDS = 24, /* of a selection, since a rough cut is only slower to search */
};

/* Items that will lie under one node, or under several siblings. */
typedef struct item_range {
    cairn_tree_child *items;
    uint32_t count;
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

/* The axis along which the items' centres are spread the most. */
static cairn_vec3 widest_axis(item_range all)
{
    cairn_aabb centers = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < all.count; i++) {
        const cairn_vec3 center = aabb_center(all.items[i].box);
        centers = aabb_union(centers, (cairn_aabb){center, center});
    }
    const cairn_vec3 size = aabb_size(centers);
    if (size.x >= size.y && size.x >= size.z) {
        return (cairn_vec3){1, 0, 0};
    }
    return size.y >= size.z ? (cairn_vec3){0, 1, 0} : (cairn_vec3){0, 0, 1};
}

static float key_of(const cairn_tree_child *item, cairn_vec3 axis)
{
    return vec3_dot(vec3_add(item->box.low, item->box.high), axis);
}

/* Hoare's partition. Gives the count of the lower part, which is neither none nor all. */
static uint32_t partition(item_range all, cairn_vec3 axis)
{
    const float pivot = key_of(&all.items[(all.count - 1) / 2], axis);
    for (uint32_t low = 0, high = all.count - 1;; low++, high--) {
        while (key_of(&all.items[low], axis) < pivot) {
            low++;
        }
        while (key_of(&all.items[high], axis) > pivot) {
            high--;
        }
        if (low >= high) {
            return high + 1;
        }
        const cairn_tree_child item = all.items[low];
        all.items[low] = all.items[high];
        all.items[high] = item;
    }
}

/* Quickselect: brings the `wanted` items that are lowest along the widest axis to the front. */
static void select_lowest(item_range rest, uint32_t wanted)
{
    const cairn_vec3 axis = widest_axis(rest);
    for (int round = 0; round < MAX_ROUNDS && wanted > 0; round++) {
        const uint32_t lower = partition(rest, axis);
        if (lower > wanted) {
            rest.count = lower;
        } else {
            rest = (item_range){rest.items + lower, rest.count - lower};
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
    if (children == 1) {
        const uint32_t index = build_node(tree, all, tree->nodes.items[parent].height - 1);
        const cairn_aabb box = cairn_tree_node_box(&tree->nodes.items[index]);
        cairn_tree_attach(tree, parent, (cairn_tree_child){box, index});
        return;
    }
    const uint32_t half = children / 2;
    const uint32_t lower = (uint32_t)((uint64_t)all.count * half / children);
    select_lowest(all, lower);
    build_children(tree, parent, (item_range){all.items, lower}, half);
    build_children(tree, parent, (item_range){all.items + lower, all.count - lower},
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
        cairn_tree_attach(tree, index, all.items[i]);
    }
    return index;
}

void cairn_tree_rebuild(cairn_tree *tree, cairn_aligned_scratch *scratch)
{
    tree->insertions = 0;
    if (tree->count <= CAIRN_TREE_WIDTH) {
        return;
    }
    const item_range all = {cairn_scratch_take(scratch, tree->count, sizeof *all.items),
                            tree->count};
    gather(tree, tree->root, all.items);
    tree->nodes.count = 0;
    tree->free_nodes.count = 0;
    uint16_t height = 0;
    while (capacity(height) < all.count) {
        height++;
    }
    tree->root = build_node(tree, all, height);
}
