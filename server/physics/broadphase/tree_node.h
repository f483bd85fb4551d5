/* The nodes of a cairn_tree, for the code that builds, changes and searches it. */
#pragma once

#include "server/physics/broadphase/tree.h"
#include "server/physics/support/lanes.h"

enum {
    CAIRN_TREE_WIDTH = 8
};

/* One coordinate of each child's box. */
typedef float cairn_tree_row[CAIRN_TREE_WIDTH];

typedef struct cairn_tree_node {
    cairn_tree_row low_x, low_y, low_z, high_x, high_y, high_z; /* empty boxes beyond `count` */
    uint32_t children[CAIRN_TREE_WIDTH];                        /* a leaf's are items */
    uint32_t parent;
    uint16_t count;
    uint16_t height; /* zero for a leaf */
} cairn_tree_node;

typedef struct cairn_tree_child {
    cairn_aabb box;
    uint32_t index; /* of a node, or an item */
} cairn_tree_child;

/* An empty one with no parent. It may move the other nodes. */
uint32_t cairn_tree_new_node(cairn_tree *tree, uint16_t height);

/* The parent must have room. The boxes above it are left as they were. */
void cairn_tree_attach(cairn_tree *tree, uint32_t parent, cairn_tree_child added);

cairn_aabb cairn_tree_node_box(const cairn_tree_node *node);

CAIRN_INLINE lanes cairn_tree_lanes(const cairn_tree_row row, int first)
{
    lanes values;
    memcpy(&values, row + first, sizeof values);
    return values;
}

static inline cairn_aabb cairn_tree_child_box(const cairn_tree_node *node, uint32_t place)
{
    return (cairn_aabb){{node->low_x[place], node->low_y[place], node->low_z[place]},
                        {node->high_x[place], node->high_y[place], node->high_z[place]}};
}
