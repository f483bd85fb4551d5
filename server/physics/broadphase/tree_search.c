/* Overlap queries and box casts against the tree. */
#include "server/physics/broadphase/tree_node.h"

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

typedef struct span {
    float enter, leave;
} span;

/* The slab test (Kay and Kajiya, 1986): intersects the span with the distances t at which low ≤ t ×
 * direction ≤ high on one axis. */
static span clip_span(span within, float low, float high, float direction)
{
    if (fabsf(direction) < 1e-20f) {
        return low <= 0 && high >= 0 ? within : (span){INFINITY, 0};
    }
    const float at_low = low / direction;
    const float at_high = high / direction;
    return (span){cairn_max(within.enter, cairn_min(at_low, at_high)),
                  cairn_min(within.leave, cairn_max(at_low, at_high))};
}

static span sweep_span(const cairn_tree_sweep *sweep, cairn_aabb target)
{
    const cairn_vec3 low = vec3_sub(target.low, sweep->box.high);
    const cairn_vec3 high = vec3_sub(target.high, sweep->box.low);
    span within = {0, sweep->distance};
    within = clip_span(within, low.x, high.x, sweep->direction.x);
    within = clip_span(within, low.y, high.y, sweep->direction.y);
    return clip_span(within, low.z, high.z, sweep->direction.z);
}

typedef struct child_hit {
    float distance;
    uint32_t child;
} child_hit;

/* The children that the sweep meets, nearest first. */
static uint32_t find_child_hits(const cairn_tree_node *node, const cairn_tree_sweep *sweep,
                                child_hit hits[CAIRN_TREE_WIDTH])
{
    uint32_t count = 0;
    for (uint32_t place = 0; place < node->count; place++) {
        const span within = sweep_span(sweep, cairn_tree_child_box(node, place));
        if (within.enter <= within.leave) {
            uint32_t at = count++;
            for (; at > 0 && hits[at - 1].distance > within.enter; at--) {
                hits[at] = hits[at - 1];
            }
            hits[at] = (child_hit){within.enter, node->children[place]};
        }
    }
    return count;
}

static uint32_t cast_below(const cairn_tree *tree, uint32_t index, cairn_tree_sweep *sweep,
                           cairn_tree_visitor *visit, void *context)
{
    const cairn_tree_node *node = &tree->nodes.items[index];
    child_hit hits[CAIRN_TREE_WIDTH];
    const uint32_t count = find_child_hits(node, sweep, hits);
    uint32_t nodes = 1;
    for (uint32_t i = 0; i < count && hits[i].distance <= sweep->distance; i++) {
        if (node->height > 0) {
            nodes += cast_below(tree, hits[i].child, sweep, visit, context);
        } else {
            sweep->distance = visit(context, hits[i].child, sweep->distance);
        }
    }
    return nodes;
}

uint32_t cairn_tree_cast(const cairn_tree *tree, cairn_tree_sweep sweep, cairn_tree_visitor *visit,
                         void *context)
{
    return tree->nodes.count > 0 ? cast_below(tree, tree->root, &sweep, visit, context) : 0;
}
