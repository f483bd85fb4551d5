/* The invariants of the broad phase: its trees are well formed, each body lies within its box, and
 * boxes that overlap have a pair. */
#include "server/physics/broadphase/tree_node.h"
#include "server/physics/validate/validate.h"

typedef struct tree_walk {
    const cairn_physics *physics;
    const cairn_tree *tree;
    uint32_t nodes, items; /* met so far */
} tree_walk;

static bool boxes_equal(cairn_aabb a, cairn_aabb b)
{
    return aabb_contains(a, b) && aabb_contains(b, a);
}

static bool validate_item(tree_walk *walk, uint32_t leaf, cairn_tree_child item, cairn_error *error)
{
    const cairn_broadphase *broadphase = &walk->physics->broadphase;
    REQUIRE(cairn_body_is_live(walk->physics, item.index) &&
                item.index < walk->tree->leaf_of.count &&
                walk->tree->leaf_of.items[item.index] == leaf,
            "tree: body %u does not belong in leaf %u", item.index, leaf);
    const cairn_proxy *proxy = &broadphase->proxies.items[item.index];
    REQUIRE(boxes_equal(item.box, proxy->box) &&
                proxy->is_static == (walk->tree == &broadphase->static_tree),
            "tree: body %u differs from its proxy", item.index);
    walk->items++;
    return true;
}

static bool validate_node(tree_walk *walk, uint32_t index, cairn_error *error)
{
    const cairn_tree *tree = walk->tree;
    const cairn_tree_node *node = &tree->nodes.items[index];
    REQUIRE(node->count <= CAIRN_TREE_WIDTH && (node->count > 0 || index == tree->root),
            "tree: node %u has %u children", index, node->count);
    walk->nodes++;
    for (uint32_t i = 0; i < node->count; i++) {
        const cairn_tree_child child = {cairn_tree_child_box(node, i), node->children[i]};
        if (node->height == 0) {
            if (!validate_item(walk, index, child, error)) {
                return false;
            }
            continue;
        }
        REQUIRE(child.index < tree->nodes.count, "tree: node %u has a child that is no node",
                index);
        const cairn_tree_node *below = &tree->nodes.items[child.index];
        REQUIRE(below->parent == index && below->height + 1 == node->height,
                "tree: node %u has the wrong parent or height", child.index);
        REQUIRE(boxes_equal(child.box, cairn_tree_node_box(below)),
                "tree: the box of node %u does not fit it", child.index);
        if (!validate_node(walk, child.index, error)) {
            return false;
        }
    }
    return true;
}

static bool validate_tree(const cairn_physics *physics, const cairn_tree *tree, cairn_error *error)
{
    tree_walk walk = {physics, tree};
    if (tree->nodes.count > 0 && !validate_node(&walk, tree->root, error)) {
        return false;
    }
    REQUIRE(walk.items == tree->count && walk.nodes + tree->free_nodes.count == tree->nodes.count,
            "tree: its counts do not match its %u items in %u nodes", walk.items, walk.nodes);
    return true;
}

/* `hits` is scratch memory. */
static bool validate_proxy(const cairn_physics *physics, uint32_t slot, cairn_index_array *hits,
                           cairn_error *error)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    const cairn_pose pose = cairn_body_pose(body);
    const cairn_aabb shape = cairn_shape_bounds(body->properties.shape, pose.rotation);
    REQUIRE(aabb_contains(proxies[slot].box, aabb_shift(shape, position_to_vec3(pose.position))),
            "body %u: sticks out of its box", slot);
    hits->count = 0;
    if (!proxies[slot].moved) { /* one that awaits a search may lack pairs */
        cairn_tree_search(&physics->broadphase.moving_tree, proxies[slot].box, hits, UINT32_MAX);
    }
    for (uint32_t i = 0; i < hits->count; i++) {
        const uint32_t other = hits->items[i];
        REQUIRE(other == slot || proxies[other].moved ||
                    !cairn_proxies_match(&proxies[slot], &proxies[other]) ||
                    cairn_pair_find(physics, slot, other) != CAIRN_NO_INDEX,
                "body %u: its box overlaps that of body %u, but they have no pair", slot, other);
    }
    return true;
}

bool cairn_validate_broadphase(const cairn_physics *physics, cairn_error *error)
{
    const cairn_broadphase *broadphase = &physics->broadphase;
    REQUIRE(broadphase->static_tree.count + broadphase->moving_tree.count == physics->stats.bodies,
            "tree: does not have one item for each body");
    bool valid = validate_tree(physics, &broadphase->static_tree, error) &&
                 validate_tree(physics, &broadphase->moving_tree, error);
    cairn_index_array hits = {0};
    for (cairn_body_handle body = {0}; valid && cairn_physics_next_body(physics, &body);) {
        valid = validate_proxy(physics, body.slot, &hits, error);
    }
    cairn_array_free(&hits);
    return valid;
}
