/* A dynamic bounding-volume hierarchy of axis-aligned boxes. Like the R-tree (Guttman, 1984) it has
 * wide nodes that split when they overflow, so it stays balanced, and SIMD tests a node's boxes. */
#pragma once

#include "common/containers/array.h"
#include "common/geometry/aabb.h"
#include "server/physics/support/scratch.h"

/* A zeroed one is empty. Items are small numbers of the caller's choice. */
typedef struct cairn_tree {
    CAIRN_ARRAY(struct cairn_tree_node) nodes;
    cairn_index_array free_nodes;
    cairn_index_array leaf_of; /* by item */
    uint32_t root;
    uint32_t count;      /* of items */
    uint64_t insertions; /* since it was last rebuilt, with the moves to another leaf */
} cairn_tree;

void cairn_tree_insert(cairn_tree *tree, uint32_t item, cairn_aabb box);
void cairn_tree_move(cairn_tree *tree, uint32_t item, cairn_aabb box);
void cairn_tree_remove(cairn_tree *tree, uint32_t item);
void cairn_tree_free(cairn_tree *tree);

/* Sorts the items into new nodes. Insertions leave nodes that overlap more and more. */
void cairn_tree_rebuild(cairn_tree *tree, cairn_aligned_scratch *scratch);

/* A quick move, for when so many move that the tree will be rebuilt. Nothing else may use it
 * before then. */
void cairn_tree_move_for_rebuild(cairn_tree *tree, uint32_t item, cairn_aabb box);

/* Appends the items that overlap `box`, and gives false if it stopped because `found` had grown to
 * `most`. Searches may run on many threads at once. */
bool cairn_tree_search(const cairn_tree *tree, cairn_aabb box, cairn_index_array *found,
                       uint32_t most);

/* A box that moves in a straight line. */
typedef struct cairn_tree_sweep {
    cairn_aabb box;
    cairn_vec3 direction; /* unit */
    float distance;
} cairn_tree_sweep;

/* Gives the distance to which the sweep should go on, or a negative one to stop it. */
typedef float cairn_tree_visitor(void *context, uint32_t item, float distance);

/* Visits the items that the sweep meets, roughly the nearest first. Gives the nodes visited. */
uint32_t cairn_tree_cast(const cairn_tree *tree, cairn_tree_sweep sweep, cairn_tree_visitor *visit,
                         void *context);
