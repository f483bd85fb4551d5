/* Inserts, moves and removes the tree's items. */
#include "server/physics/broadphase/tree_node.h"

#include "common/containers/index_map.h"
#include "server/physics/tuning.h"

enum {
    OVERFULL = CAIRN_TREE_WIDTH + 1,
    MIN_AFTER_SPLIT = 3,
    MIN_KEPT = 2, /* a node with fewer children is removed, and they are reinserted */
};

typedef cairn_tree_child child;

static void set_box(cairn_tree_node *node, uint32_t place, cairn_aabb box)
{
    node->low_x[place] = box.low.x;
    node->low_y[place] = box.low.y;
    node->low_z[place] = box.low.z;
    node->high_x[place] = box.high.x;
    node->high_y[place] = box.high.y;
    node->high_z[place] = box.high.z;
}

static float least(const cairn_tree_row row)
{
    const lanes half = lanes_min(cairn_tree_lanes(row, 0), cairn_tree_lanes(row, 4));
    return cairn_min(cairn_min(half[0], half[1]), cairn_min(half[2], half[3]));
}

static float greatest(const cairn_tree_row row)
{
    const lanes half = lanes_max(cairn_tree_lanes(row, 0), cairn_tree_lanes(row, 4));
    return cairn_max(cairn_max(half[0], half[1]), cairn_max(half[2], half[3]));
}

cairn_aabb cairn_tree_node_box(const cairn_tree_node *node)
{
    return (cairn_aabb){{least(node->low_x), least(node->low_y), least(node->low_z)},
                        {greatest(node->high_x), greatest(node->high_y), greatest(node->high_z)}};
}

static uint32_t place_of(const cairn_tree_node *node, uint32_t index)
{
    uint32_t matches = 0;
    for (int first = 0; first < CAIRN_TREE_WIDTH; first += CAIRN_LANES) {
        lanes_mask children;
        memcpy(&children, node->children + first, sizeof children);
        matches |= lanes_bits(children == (int32_t)index) << first;
    }
    return (uint32_t)__builtin_ctz(matches);
}

static void empty_node(cairn_tree_node *node)
{
    node->count = 0;
    for (uint32_t place = 0; place < CAIRN_TREE_WIDTH; place++) {
        set_box(node, place, CAIRN_AABB_EMPTY);
        node->children[place] = CAIRN_NO_INDEX;
    }
}

uint32_t cairn_tree_new_node(cairn_tree *tree, uint16_t height)
{
    cairn_tree_node node = {.parent = CAIRN_NO_INDEX, .height = height};
    empty_node(&node);
    if (tree->free_nodes.count == 0) {
        cairn_array_push(&tree->nodes, node);
        return tree->nodes.count - 1;
    }
    const uint32_t index = cairn_array_pop(&tree->free_nodes);
    tree->nodes.items[index] = node;
    return index;
}

void cairn_tree_attach(cairn_tree *tree, uint32_t parent, child added)
{
    cairn_tree_node *node = &tree->nodes.items[parent];
    set_box(node, node->count, added.box);
    node->children[node->count++] = added.index;
    if (node->height == 0) {
        tree->leaf_of.items[added.index] = parent;
    } else {
        tree->nodes.items[added.index].parent = parent;
    }
}

static void detach(cairn_tree_node *node, uint32_t index)
{
    const uint32_t place = place_of(node, index);
    const uint32_t last = --node->count;
    set_box(node, place, cairn_tree_child_box(node, last));
    node->children[place] = node->children[last];
    set_box(node, last, CAIRN_AABB_EMPTY);
    node->children[last] = CAIRN_NO_INDEX;
}

/* Corrects the boxes above a node, as far up as they change. */
static void refit(cairn_tree *tree, uint32_t index)
{
    while (index != tree->root) {
        const cairn_tree_node *node = &tree->nodes.items[index];
        cairn_tree_node *parent = &tree->nodes.items[node->parent];
        const uint32_t place = place_of(parent, index);
        const cairn_aabb before = cairn_tree_child_box(parent, place);
        const cairn_aabb now = cairn_tree_node_box(node);
        if (aabb_contains(before, now) && aabb_contains(now, before)) {
            return;
        }
        set_box(parent, place, now);
        index = node->parent;
    }
}

CAIRN_INLINE lanes half_areas(lanes x, lanes y, lanes z)
{
    return x * y + y * z + z * x;
}

/* By the surface area heuristic: cost = area(child ∪ box) - (1 - penalty) × area(child). */
static uint32_t cheapest_child(const cairn_tree_node *node, cairn_aabb box)
{
    cairn_tree_row costs;
    for (int first = 0; first < CAIRN_TREE_WIDTH; first += CAIRN_LANES) {
        const lanes low_x = cairn_tree_lanes(node->low_x, first);
        const lanes low_y = cairn_tree_lanes(node->low_y, first);
        const lanes low_z = cairn_tree_lanes(node->low_z, first);
        const lanes high_x = cairn_tree_lanes(node->high_x, first);
        const lanes high_y = cairn_tree_lanes(node->high_y, first);
        const lanes high_z = cairn_tree_lanes(node->high_z, first);
        const lanes before = half_areas(high_x - low_x, high_y - low_y, high_z - low_z);
        const lanes after = half_areas(
            lanes_max(high_x, lanes_all(box.high.x)) - lanes_min(low_x, lanes_all(box.low.x)),
            lanes_max(high_y, lanes_all(box.high.y)) - lanes_min(low_y, lanes_all(box.low.y)),
            lanes_max(high_z, lanes_all(box.high.z)) - lanes_min(low_z, lanes_all(box.low.z)));
        const lanes cost = lanes_select(
            low_x <= high_x, after - (1 - CAIRN_TREE_SIZE_PENALTY) * before, lanes_all(INFINITY));
        memcpy(costs + first, &cost, sizeof cost);
    }
    const float lowest = least(costs);
    const uint32_t matches = lanes_bits(cairn_tree_lanes(costs, 0) == lowest) |
                             lanes_bits(cairn_tree_lanes(costs, 4) == lowest) << 4;
    return node->children[__builtin_ctz(matches)];
}

static void sort_along(child children[OVERFULL], cairn_vec3 axis)
{
    float keys[OVERFULL];
    for (int i = 0; i < OVERFULL; i++) {
        const child moving = children[i];
        const float key = vec3_dot(aabb_center(moving.box), axis);
        int place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            children[place] = children[place - 1];
        }
        keys[place] = key;
        children[place] = moving;
    }
}

typedef struct cut {
    child children[OVERFULL];
    int first_count;
    float area;
} cut;

/* Improves `best` with the cuts of the children in their present order. */
static void try_cuts(const child children[OVERFULL], cut *best)
{
    float area_from[OVERFULL];
    cairn_aabb box = CAIRN_AABB_EMPTY;
    for (int i = OVERFULL - 1; i >= 0; i--) {
        box = aabb_union(box, children[i].box);
        area_from[i] = aabb_half_area(box);
    }
    box = CAIRN_AABB_EMPTY;
    for (int count = 1; count <= OVERFULL - MIN_AFTER_SPLIT; count++) {
        box = aabb_union(box, children[count - 1].box);
        const float area = aabb_half_area(box) + area_from[count];
        if (count >= MIN_AFTER_SPLIT && area < best->area) {
            memcpy(best->children, children, sizeof best->children);
            best->first_count = count;
            best->area = area;
        }
    }
}

/* Splits a full node's children, and one more, between it and a new sibling, which it returns. It
 * takes the cut along any axis with the least total surface area. */
static child split(cairn_tree *tree, uint32_t index, child added)
{
    const uint32_t sibling = cairn_tree_new_node(tree, tree->nodes.items[index].height);
    cairn_tree_node *node = &tree->nodes.items[index];
    child children[OVERFULL] = {[CAIRN_TREE_WIDTH] = added};
    for (uint32_t place = 0; place < CAIRN_TREE_WIDTH; place++) {
        children[place] = (child){cairn_tree_child_box(node, place), node->children[place]};
    }
    const cairn_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    cut best = {.area = INFINITY};
    for (size_t i = 0; i < CAIRN_COUNT_OF(axes); i++) {
        sort_along(children, axes[i]);
        try_cuts(children, &best);
    }
    empty_node(node);
    for (int i = 0; i < OVERFULL; i++) {
        cairn_tree_attach(tree, i < best.first_count ? index : sibling, best.children[i]);
    }
    return (child){cairn_tree_node_box(&tree->nodes.items[sibling]), sibling};
}

static void raise_root(cairn_tree *tree)
{
    const uint32_t old_root = tree->root;
    tree->root = cairn_tree_new_node(tree, (uint16_t)(tree->nodes.items[old_root].height + 1));
    cairn_tree_attach(tree, tree->root,
                      (child){cairn_tree_node_box(&tree->nodes.items[old_root]), old_root});
}

/* Descends to the cheapest node of this height, adds the child, and splits full nodes upwards. */
static void insert(cairn_tree *tree, child added, uint16_t height)
{
    uint32_t index = tree->root;
    while (tree->nodes.items[index].height > height) {
        index = cheapest_child(&tree->nodes.items[index], added.box);
    }
    while (tree->nodes.items[index].count == CAIRN_TREE_WIDTH) {
        if (index == tree->root) {
            raise_root(tree);
        }
        added = split(tree, index, added);
        refit(tree, index);
        index = tree->nodes.items[index].parent;
    }
    cairn_tree_attach(tree, index, added);
    refit(tree, index);
}

/* Takes a child out of a node. A node left with one child goes too, and the child moves. */
static void take_out(cairn_tree *tree, uint32_t index, uint32_t child_index)
{
    cairn_tree_node *node = &tree->nodes.items[index];
    detach(node, child_index);
    if (index == tree->root || node->count >= MIN_KEPT) {
        refit(tree, index);
        return;
    }
    const child orphan = {cairn_tree_child_box(node, 0), node->children[0]};
    const uint16_t height = node->height;
    cairn_array_push(&tree->free_nodes, index);
    take_out(tree, node->parent, index);
    insert(tree, orphan, height);
}

void cairn_tree_insert(cairn_tree *tree, uint32_t item, cairn_aabb box)
{
    if (tree->nodes.count == 0) {
        tree->root = cairn_tree_new_node(tree, 0);
    }
    if (item >= tree->leaf_of.count) {
        cairn_array_resize(&tree->leaf_of, item + 1);
    }
    insert(tree, (child){box, item}, 0);
    tree->count++;
    tree->insertions++;
}

void cairn_tree_remove(cairn_tree *tree, uint32_t item)
{
    take_out(tree, tree->leaf_of.items[item], item);
    tree->count--;
    const cairn_tree_node *root = &tree->nodes.items[tree->root];
    if (root->height > 0 && root->count == 1) {
        cairn_array_push(&tree->free_nodes, tree->root);
        tree->root = root->children[0];
    }
}

void cairn_tree_move(cairn_tree *tree, uint32_t item, cairn_aabb box)
{
    const uint32_t index = tree->leaf_of.items[item];
    cairn_tree_node *leaf = &tree->nodes.items[index];
    const uint32_t place = place_of(leaf, item);
    set_box(leaf, place, CAIRN_AABB_EMPTY);
    const cairn_aabb others = cairn_tree_node_box(leaf);
    const cairn_vec3 leeway = vec3_scale(aabb_size(box), CAIRN_TREE_REFIT_FRACTION);
    const cairn_aabb core = {vec3_add(box.low, leeway), vec3_sub(box.high, leeway)};
    set_box(leaf, place, box);
    if (aabb_overlaps(others, core)) {
        refit(tree, index);
    } else {
        cairn_tree_remove(tree, item);
        cairn_tree_insert(tree, item, box);
    }
}

void cairn_tree_move_for_rebuild(cairn_tree *tree, uint32_t item, cairn_aabb box)
{
    cairn_tree_node *leaf = &tree->nodes.items[tree->leaf_of.items[item]];
    set_box(leaf, place_of(leaf, item), box);
}

void cairn_tree_free(cairn_tree *tree)
{
    cairn_array_free(&tree->nodes);
    cairn_array_free(&tree->free_nodes);
    cairn_array_free(&tree->leaf_of);
}
