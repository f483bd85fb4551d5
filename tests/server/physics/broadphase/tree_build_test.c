#include "server/physics/broadphase/tree_node.h"

#include "tests/server/physics/fixture.h"

enum {
    SIDE = 60
};

static cairn_aabb cell(uint32_t item)
{
    const uint32_t row = item / SIDE % SIDE;
    const uint32_t layer = item / (SIDE * SIDE);
    const cairn_vec3 center = {(float)(item % SIDE), (float)layer, (float)row};
    return aabb_grow((cairn_aabb){center, center}, 0.4f);
}

static cairn_aabb one_spot(uint32_t item)
{
    (void)item;
    return cell(0);
}

static cairn_tree rebuilt(uint32_t count, cairn_aabb (*box_of)(uint32_t item))
{
    cairn_tree tree = {0};
    cairn_aligned_scratch scratch = {0};
    for (uint32_t item = 0; item < count; item++) {
        cairn_tree_insert(&tree, item, box_of(item));
    }
    cairn_tree_rebuild(&tree, &scratch);
    free(scratch.memory);
    return tree;
}

static uint32_t count_found(const cairn_tree *tree, cairn_aabb box)
{
    cairn_index_array found = {0};
    cairn_tree_search(tree, box, &found, UINT32_MAX);
    const uint32_t count = found.count;
    cairn_array_free(&found);
    return count;
}

static uint32_t count_visits(const cairn_tree *tree, uint32_t index, cairn_aabb box)
{
    const cairn_tree_node *node = &tree->nodes.items[index];
    uint32_t visits = 1;
    for (uint32_t place = 0; place < node->count && node->height > 0; place++) {
        if (aabb_overlaps(box, cairn_tree_child_box(node, place))) {
            visits += count_visits(tree, node->children[place], box);
        }
    }
    return visits;
}

Test(tree_build, every_item_can_be_found_and_removed_at_any_size)
{
    for (uint32_t count = 0; count <= 220; count++) {
        cairn_tree tree = rebuilt(count, cell);
        for (uint32_t item = 0; item < count; item++) {
            cr_assert_eq(count_found(&tree, cell(item)), 1, "%u of %u", item, count);
            cairn_tree_remove(&tree, item);
            cr_assert_eq(count_found(&tree, cell(item)), 0, "%u of %u", item, count);
        }
        cairn_tree_free(&tree);
    }
}

Test(tree_build, items_in_one_spot_are_all_kept)
{
    cairn_tree tree = rebuilt(5000, one_spot);
    cr_assert_eq(count_found(&tree, cell(0)), 5000);
    cairn_tree_free(&tree);
}

Test(tree_build, a_search_in_a_grid_visits_under_two_nodes_a_level)
{
    const uint32_t count = SIDE * SIDE * 5;
    cairn_tree tree = rebuilt(count, cell);
    uint32_t visits = 0;
    for (uint32_t item = 0; item < count; item++) {
        visits += count_visits(&tree, tree.root, cell(item));
    }
    const uint32_t levels = tree.nodes.items[tree.root].height + 1U;
    cr_assert_lt(visits, 2 * levels * count);
    cairn_tree_free(&tree);
}
