/* Overlap queries and box casts against the tree. */
#include "server/physics/broadphase/tree_node.h"

#include "server/physics/tuning.h"

#include <stddef.h>

/* Every node has two children or more, so 2^32 items need no more than 32 levels. */
enum {
    STACK_SIZE = 32 * CAIRN_TREE_WIDTH
};

CAIRN_INLINE uint32_t overlapping_children(const cairn_tree_node *node, cairn_aabb box)
{
    uint32_t bits = 0;
    CAIRN_UNROLL
    for (int first = 0; first < CAIRN_TREE_WIDTH; first += CAIRN_LANES) {
        bits |= lanes_bits((cairn_tree_lanes(node->low_x, first) <= box.high.x) &
                           (cairn_tree_lanes(node->low_y, first) <= box.high.y) &
                           (cairn_tree_lanes(node->low_z, first) <= box.high.z) &
                           (cairn_tree_lanes(node->high_x, first) >= box.low.x) &
                           (cairn_tree_lanes(node->high_y, first) >= box.low.y) &
                           (cairn_tree_lanes(node->high_z, first) >= box.low.z))
                << first;
    }
    return bits;
}

/* Writes every child and counts only the chosen, to avoid a branch that cannot be predicted. */
CAIRN_INLINE uint32_t copy_children(const cairn_tree_node *node, uint32_t chosen, uint32_t *out)
{
    uint32_t count = 0;
    CAIRN_UNROLL
    for (uint32_t place = 0; place < CAIRN_TREE_WIDTH; place++) {
        out[count] = node->children[place];
        count += (chosen >> place) & 1;
    }
    return count;
}

bool cairn_tree_search(const cairn_tree *tree, cairn_aabb box, cairn_index_array *found,
                       uint32_t most)
{
    uint32_t stack[STACK_SIZE];
    stack[0] = tree->root;
    uint32_t depth = tree->nodes.count > 0;
    while (depth > 0 && found->count < most) {
        const cairn_tree_node *node = &tree->nodes.items[stack[--depth]];
        const uint32_t chosen = overlapping_children(node, box);
        if (node->height > 0) {
            depth += copy_children(node, chosen, stack + depth);
        } else {
            cairn_array_reserve(found, (size_t)found->count + CAIRN_TREE_WIDTH);
            found->count += copy_children(node, chosen, found->items + found->count);
        }
    }
    return found->count < most;
}

/* One axis of a sweep, for the slab test (Kay and Kajiya, 1986). Its direction decides by which of
 * a child's two sides the sweep enters. */
typedef struct sweep_axis {
    lanes front, back; /* of the box that moves */
    lanes inverse;     /* of the direction */
    size_t near, far;  /* the offsets of those sides' rows in a node */
} sweep_axis;

static sweep_axis make_axis(float low, float high, float direction, size_t low_row, size_t high_row)
{
    const bool back = direction < 0;
    /* A box that only touches a child, and runs along it, is then inside its slab. */
    const float rounding = CAIRN_TREE_CAST_ERROR * (1 + cairn_max(fabsf(low), fabsf(high)));
    const float inverse = 1 / cairn_max(fabsf(direction), 1e-20f);
    return (sweep_axis){lanes_all(back ? low - rounding : high + rounding),
                        lanes_all(back ? high + rounding : low - rounding),
                        lanes_all(back ? -inverse : inverse), back ? high_row : low_row,
                        back ? low_row : high_row};
}

#define MAKE_AXIS(sweep, axis)                                                                     \
    make_axis((sweep).box.low.axis, (sweep).box.high.axis, (sweep).direction.axis,                 \
              offsetof(cairn_tree_node, low_##axis), offsetof(cairn_tree_node, high_##axis))

CAIRN_INLINE lanes row_at(const cairn_tree_node *node, size_t offset, int first)
{
    lanes values;
    memcpy(&values, (const char *)node + offset + (size_t)first * sizeof(float), sizeof values);
    return values;
}

/* Gives a bit for each child that the sweep meets, and the distances at which it does. */
CAIRN_INLINE uint32_t met_children(const cairn_tree_node *node, const sweep_axis axes[3],
                                   float distance, cairn_tree_row entries)
{
    uint32_t bits = 0;
    CAIRN_UNROLL
    for (int first = 0; first < CAIRN_TREE_WIDTH; first += CAIRN_LANES) {
        lanes enter = lanes_all(0);
        lanes leave = lanes_all(distance);
        CAIRN_UNROLL
        for (int i = 0; i < 3; i++) {
            const sweep_axis *axis = &axes[i];
            enter =
                lanes_max(enter, (row_at(node, axis->near, first) - axis->front) * axis->inverse);
            leave = lanes_min(leave, (row_at(node, axis->far, first) - axis->back) * axis->inverse);
        }
        memcpy(entries + first, &enter, sizeof enter);
        bits |= lanes_bits(enter <= leave) << first;
    }
    return bits & ((1U << node->count) - 1);
}

typedef struct child_hit {
    float distance;
    uint32_t child;
    bool is_item;
} child_hit;

uint32_t cairn_tree_cast(const cairn_tree *tree, cairn_tree_sweep sweep, cairn_tree_visitor *visit,
                         void *context)
{
    if (tree->count == 0) {
        return 0;
    }
    const sweep_axis axes[3] = {MAKE_AXIS(sweep, x), MAKE_AXIS(sweep, y), MAKE_AXIS(sweep, z)};
    child_hit stack[STACK_SIZE]; /* with each node's nearest child on top */
    stack[0] = (child_hit){0, tree->root};
    uint32_t depth = 1;
    uint32_t nodes = 0;
    while (depth > 0) {
        const child_hit next = stack[--depth];
        if (next.distance > sweep.distance) {
            continue;
        }
        if (next.is_item) {
            sweep.distance = visit(context, next.child, sweep.distance);
            continue;
        }
        const cairn_tree_node *node = &tree->nodes.items[next.child];
        const uint32_t base = depth;
        cairn_tree_row entries;
        for (uint32_t bits = met_children(node, axes, sweep.distance, entries); bits != 0;
             bits &= bits - 1) {
            const int lane = __builtin_ctz(bits);
            uint32_t place = depth++;
            for (; place > base && stack[place - 1].distance < entries[lane]; place--) {
                stack[place] = stack[place - 1];
            }
            stack[place] = (child_hit){entries[lane], node->children[lane], node->height == 0};
        }
        nodes++;
    }
    return nodes;
}
