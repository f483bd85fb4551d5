/* The order in which a sparse Cholesky factorisation eliminates an articulation's bodies, and the
 * pattern that results. Bodies with the fewest neighbours go first (minimum degree; Tinney and
 * Walker, 1967), which for a tree is from the leaves in, and fills nothing. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/index_map.h"
#include "server/physics/tuning.h"

/* A column of the factor: one body, and the later columns that it is coupled to. */
typedef struct cairn_factor_column {
    uint32_t body; /* in the solver */
    uint32_t first_block;
    uint32_t count;
    uint32_t rows[CAIRN_DIRECT_MAX_DEGREE]; /* ascending */
} cairn_factor_column;

typedef CAIRN_ARRAY(cairn_factor_column) cairn_factor_columns;

/* A joint's two nodes. CAIRN_NO_INDEX stands for whatever cannot be pushed. */
typedef struct cairn_graph_edge {
    uint32_t a, b;
} cairn_graph_edge;

/* Working memory. A zeroed one is empty. */
typedef struct cairn_ordering {
    CAIRN_ARRAY(struct cairn_graph_node) nodes;
    CAIRN_ARRAY(struct cairn_graph_link) links;
    cairn_index_array stack;
} cairn_ordering;

/* Appends a column for each node that the factorisation covers, with the node's number as its
 * `body`, and changes the ends of `edges` from nodes to those columns, counted from the first that
 * was appended. If the graph is too dense, as a net is, only the trees that hang from it are
 * covered, and every other edge gets CAIRN_NO_INDEX at both ends. */
void cairn_order_graph(cairn_ordering *self, uint32_t node_count, cairn_graph_edge edges[],
                       uint32_t edge_count, cairn_factor_columns *columns);

void cairn_ordering_free(cairn_ordering *self);

/* The block at a later column's row. The pattern must have it. */
static inline uint32_t cairn_block_of(const cairn_factor_column *column, uint32_t row)
{
    uint32_t i = 0;
    while (column->rows[i] != row) {
        i++;
    }
    return column->first_block + i;
}
