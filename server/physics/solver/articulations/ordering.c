#include "server/physics/solver/articulations/ordering.h"

typedef struct cairn_graph_node {
    uint32_t first_link;
    uint32_t link_count; /* also of links to nodes that have been eliminated */
    uint32_t degree;
    uint32_t column; /* CAIRN_NO_INDEX until it is eliminated */
} graph_node;

typedef struct cairn_graph_link {
    uint32_t to, next;
} graph_link;

static void add_link(cairn_ordering *self, uint32_t from, uint32_t to)
{
    graph_node *node = &self->nodes.items[from];
    cairn_array_push(&self->links, (graph_link){to, node->first_link});
    node->first_link = self->links.count - 1;
    node->link_count++;
    node->degree++;
}

static void connect(cairn_ordering *self, uint32_t a, uint32_t b)
{
    const graph_node *nodes = self->nodes.items;
    const uint32_t fewer = nodes[a].link_count <= nodes[b].link_count ? a : b;
    for (uint32_t i = nodes[fewer].first_link; i != CAIRN_NO_INDEX; i = self->links.items[i].next) {
        if (self->links.items[i].to == (a ^ b ^ fewer)) {
            return;
        }
    }
    add_link(self, a, b);
    add_link(self, b, a);
}

static void build_graph(cairn_ordering *self, uint32_t node_count, const cairn_graph_edge edges[],
                        uint32_t edge_count)
{
    cairn_array_resize(&self->nodes, node_count);
    self->links.count = 0;
    for (uint32_t i = 0; i < node_count; i++) {
        self->nodes.items[i] = (graph_node){CAIRN_NO_INDEX, .column = CAIRN_NO_INDEX};
    }
    for (uint32_t i = 0; i < edge_count; i++) {
        if (edges[i].a != CAIRN_NO_INDEX && edges[i].b != CAIRN_NO_INDEX) {
            connect(self, edges[i].a, edges[i].b);
        }
    }
}

/* Eliminating a node couples all its neighbours to each other. Its rows are still nodes. */
static cairn_factor_column eliminate(cairn_ordering *self, uint32_t node, uint32_t column_number)
{
    graph_node *nodes = self->nodes.items;
    cairn_factor_column column = {node};
    nodes[node].column = column_number;
    for (uint32_t i = nodes[node].first_link; i != CAIRN_NO_INDEX; i = self->links.items[i].next) {
        const uint32_t other = self->links.items[i].to;
        if (nodes[other].column == CAIRN_NO_INDEX) {
            column.rows[column.count++] = other;
            nodes[other].degree--;
            cairn_array_push(&self->stack, other);
        }
    }
    for (uint32_t i = 1; i < column.count; i++) {
        for (uint32_t k = 0; k < i; k++) {
            connect(self, column.rows[i], column.rows[k]);
        }
    }
    return column;
}

static void eliminate_up_to(cairn_ordering *self, uint32_t degree, cairn_factor_columns *columns,
                            uint32_t first)
{
    for (uint32_t start = 0; start < self->nodes.count; start++) {
        cairn_array_push(&self->stack, start);
        while (self->stack.count > 0) {
            const uint32_t node = cairn_array_pop(&self->stack);
            const graph_node *next = &self->nodes.items[node];
            if (next->column == CAIRN_NO_INDEX && next->degree <= degree) {
                const cairn_factor_column column = eliminate(self, node, columns->count - first);
                cairn_array_push(columns, column);
            }
        }
    }
}

static bool is_eliminated(const cairn_ordering *self, uint32_t node)
{
    return node != CAIRN_NO_INDEX && self->nodes.items[node].column != CAIRN_NO_INDEX;
}

/* After the leaves have been peeled away: drops the edges of what is left, and makes a root of each
 * of its nodes from which a tree hangs. */
static void keep_trees(cairn_ordering *self, cairn_graph_edge edges[], uint32_t edge_count,
                       cairn_factor_columns *columns, uint32_t first)
{
    for (uint32_t i = 0; i < edge_count; i++) {
        if (!is_eliminated(self, edges[i].a) && !is_eliminated(self, edges[i].b)) {
            edges[i] = (cairn_graph_edge){CAIRN_NO_INDEX, CAIRN_NO_INDEX};
        }
    }
    for (uint32_t i = first, end = columns->count; i < end; i++) {
        const uint32_t parent = columns->items[i].rows[0];
        if (columns->items[i].count > 0 && !is_eliminated(self, parent)) {
            self->nodes.items[parent].column = columns->count - first;
            cairn_array_push(columns, (cairn_factor_column){parent});
        }
    }
}

static uint32_t column_of(const cairn_ordering *self, uint32_t node)
{
    return node == CAIRN_NO_INDEX ? node : self->nodes.items[node].column;
}

static void number_rows(const cairn_ordering *self, cairn_factor_column *column)
{
    for (uint32_t i = 0; i < column->count; i++) {
        const uint32_t row = column_of(self, column->rows[i]);
        uint32_t place = i;
        for (; place > 0 && column->rows[place - 1] > row; place--) {
            column->rows[place] = column->rows[place - 1];
        }
        column->rows[place] = row;
    }
}

void cairn_order_graph(cairn_ordering *self, uint32_t node_count, cairn_graph_edge edges[],
                       uint32_t edge_count, cairn_factor_columns *columns)
{
    const uint32_t first = columns->count;
    build_graph(self, node_count, edges, edge_count);
    for (uint32_t degree = 1;
         degree <= CAIRN_DIRECT_MAX_DEGREE && columns->count - first < node_count; degree++) {
        eliminate_up_to(self, degree, columns, first);
    }
    if (columns->count - first < node_count) {
        columns->count = first;
        build_graph(self, node_count, edges, edge_count);
        eliminate_up_to(self, 1, columns, first);
        keep_trees(self, edges, edge_count, columns, first);
    }
    uint32_t blocks = 0;
    for (uint32_t i = first; i < columns->count; i++) {
        number_rows(self, &columns->items[i]);
        columns->items[i].first_block = blocks;
        blocks += columns->items[i].count;
    }
    for (uint32_t i = 0; i < edge_count; i++) {
        edges[i] = (cairn_graph_edge){column_of(self, edges[i].a), column_of(self, edges[i].b)};
    }
}

void cairn_ordering_free(cairn_ordering *self)
{
    cairn_array_free(&self->nodes);
    cairn_array_free(&self->links);
    cairn_array_free(&self->stack);
}
