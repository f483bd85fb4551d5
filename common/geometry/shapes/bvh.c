/* Searches a BVH. */
#include "common/geometry/shapes/bvh.h"

#include "common/geometry/tolerances.h"

void cairn_bvh_iterator_start(cairn_bvh_iterator *iterator, const cairn_bvh *bvh, cairn_aabb box,
                              cairn_vec3 translation, float padding)
{
    const cairn_simd4 move = simd4_from(translation);
    const cairn_simd4 low = simd4_from(box.low);
    const cairn_simd4 high = simd4_from(box.high);
    const cairn_simd4 rounding =
        (simd4_abs(low) + simd4_abs(high) + simd4_abs(move)) * BVH_RELATIVE_ERROR;
    iterator->fraction = 1;
    iterator->box_tests = 0;
    iterator->max_box_tests = UINT32_MAX;
    iterator->clearance = INFINITY;
    iterator->low = low - rounding;
    iterator->high = high + rounding;
    iterator->swept_low = iterator->low + simd4_min(move, simd4_splat(0));
    iterator->swept_high = iterator->high + simd4_max(move, simd4_splat(0));
    iterator->is_short = 4 * simd4_max3(simd4_abs(move))[0] <= simd4_min3(high - low)[0];
    iterator->padding = simd4_splat(padding + BVH_PADDING);
    iterator->inverse_translation =
        1 / simd4_times_sign(simd4_max(simd4_abs(move), simd4_splat(BVH_MIN_TRANSLATION)), move);
    iterator->bvh = bvh;
    iterator->next_item = iterator->end_item = 0;
    iterator->plane_count = iterator->next_plane = 0;
    iterator->depth = 1;
    iterator->stack[0] = 0;
    iterator->entries[0] = 0;
}

/* The slab test (Kay and Kajiya, "Ray tracing complex scenes", 1986) on the Minkowski sum of two
 * boxes: the sweep enters at the latest of its three entries, if that is before its earliest exit.
 */
bool cairn_bvh_iterator_overlaps(cairn_bvh_iterator *iterator, cairn_simd4 low, cairn_simd4 high)
{
    const cairn_simd4 ahead = low - iterator->high;
    const cairn_simd4 behind = high - iterator->low;
    const cairn_simd4 one = (ahead - iterator->padding) * iterator->inverse_translation;
    const cairn_simd4 other = (behind + iterator->padding) * iterator->inverse_translation;
    iterator->box_tests++;
    if (cairn_max(simd4_max3(simd4_min(one, other))[0], 0) <=
        cairn_min(simd4_min3(simd4_max(one, other))[0], iterator->fraction)) {
        return true;
    }
    iterator->clearance = cairn_min(iterator->clearance, simd4_max3(simd4_max(ahead, -behind))[0]);
    return false;
}

void cairn_bvh_iterator_exclude(cairn_bvh_iterator *iterator, cairn_bvh_plane plane)
{
    const cairn_aabb bounds = iterator->bvh->bounds;
    const cairn_vec3 farthest = vec3_max(vec3_abs(bounds.low), vec3_abs(bounds.high));
    const float rounding =
        BVH_PADDING + 2 * BVH_RELATIVE_ERROR * (farthest.x + farthest.y + farthest.z);
    iterator->planes[iterator->next_plane] =
        (cairn_bvh_plane){plane.normal, plane.reach - rounding, plane.low - rounding};
    iterator->next_plane = (iterator->next_plane + 1) % CAIRN_BVH_MAX_PLANES;
    iterator->plane_count += iterator->plane_count < CAIRN_BVH_MAX_PLANES;
}

bool cairn_bvh_iterator_excludes(cairn_bvh_iterator *iterator, const cairn_vec3 corners[3])
{
    iterator->box_tests++;
    for (uint32_t i = 0; i < iterator->plane_count; i++) {
        const cairn_bvh_plane *plane = &iterator->planes[i];
        const float height = cairn_max(
            vec3_dot(corners[0], plane->normal),
            cairn_max(vec3_dot(corners[1], plane->normal), vec3_dot(corners[2], plane->normal)));
        if (height < plane->reach) {
            iterator->clearance = cairn_min(iterator->clearance, plane->low - height);
            return true;
        }
    }
    return false;
}

/* Those of the boxes that are `met` which reach out of every excluded half-space. */
static cairn_mask4 stand_out(cairn_bvh_iterator *iterator, const cairn_simd_vec3 *low,
                             const cairn_simd_vec3 *high, cairn_mask4 met)
{
    for (uint32_t i = 0; i < iterator->plane_count; i++) {
        const cairn_bvh_plane *plane = &iterator->planes[i];
        const cairn_vec3 n = plane->normal;
        const cairn_simd4 height = simd4_max(low->x * n.x, high->x * n.x) +
                                   simd4_max(low->y * n.y, high->y * n.y) +
                                   simd4_max(low->z * n.z, high->z * n.z);
        const cairn_mask4 under = met & (height < plane->reach);
        const cairn_simd4 gaps = simd4_select(under, plane->low - height, simd4_splat(INFINITY));
        iterator->clearance = cairn_min(iterator->clearance, simd4_min4(gaps)[0]);
        met &= ~under;
    }
    return met;
}

/* The sweep as the nodes need it. Its direction decides by which side of a box it enters. */
typedef struct sweep {
    cairn_simd4 front, back; /* the padded box's corners */
    cairn_simd4 inverse;
    cairn_simd4 slack;    /* fractions of the sweep in a grid's cell, for rounding */
    cairn_mask4 backward; /* the bits of a packed corner along which it goes back */
} sweep;

static inline sweep sweep_of(const cairn_bvh_iterator *iterator)
{
    const cairn_simd4 inverse = iterator->inverse_translation;
    const cairn_simd4 low = iterator->low - iterator->padding;
    const cairn_simd4 high = iterator->high + iterator->padding;
    const cairn_mask4 back = inverse < 0;
    const int32_t bits = (back[0] & CAIRN_BVH_GRID_MAX) |
                         (back[1] & CAIRN_BVH_GRID_MAX) << CAIRN_BVH_GRID_BITS |
                         (back[2] & CAIRN_BVH_GRID_MAX) << 2 * CAIRN_BVH_GRID_BITS;
    return (sweep){simd4_select(back, low, high), simd4_select(back, high, low), inverse,
                   simd4_abs(inverse) * BVH_CELL_ERROR, (cairn_mask4){bits, bits, bits, bits}};
}

/* The fractions at which the sweep crosses the lines of a grid, for each axis. */
static inline cairn_simd_vec3 crossings(cairn_mask4 packed, cairn_simd4 first, cairn_simd4 each)
{
    const cairn_simd_vec3 lines = cairn_bvh_unpack(packed);
    return (cairn_simd_vec3){SIMD4_LANE(first, 0) + lines.x * SIMD4_LANE(each, 0),
                             SIMD4_LANE(first, 1) + lines.y * SIMD4_LANE(each, 1),
                             SIMD4_LANE(first, 2) + lines.z * SIMD4_LANE(each, 2)};
}

/* The same slab test on a node's children. Sets where the sweep enters each. */
static inline cairn_mask4 meets(const sweep *path, const cairn_bvh_node *node, float fraction,
                                cairn_simd4 *enter)
{
    const cairn_simd4 cell = SIMD4_LANE(node->grid, 3);
    const cairn_simd4 each = cell * path->inverse;
    const cairn_simd4 slack = cell * path->slack;
    const cairn_mask4 swap = (node->low ^ node->high) & path->backward;
    const cairn_simd_vec3 in =
        crossings(node->low ^ swap, (node->grid - path->front) * path->inverse - slack, each);
    const cairn_simd_vec3 out =
        crossings(node->high ^ swap, (node->grid - path->back) * path->inverse + slack, each);
    *enter = simd4_max(simd4_max(in.x, in.y), simd4_max(in.z, simd4_splat(0)));
    return *enter <= simd4_min(simd4_min(out.x, out.y), simd4_min(out.z, simd4_splat(fraction)));
}

static inline void note_culled(cairn_bvh_iterator *iterator, cairn_simd_vec3 low,
                               cairn_simd_vec3 high, cairn_mask4 culled)
{
    const cairn_simd4 x = simd4_max(low.x - iterator->high[0], iterator->low[0] - high.x);
    const cairn_simd4 y = simd4_max(low.y - iterator->high[1], iterator->low[1] - high.y);
    const cairn_simd4 z = simd4_max(low.z - iterator->high[2], iterator->low[2] - high.z);
    const cairn_simd4 gaps =
        simd4_select(culled, simd4_max(x, simd4_max(y, z)), simd4_splat(INFINITY));
    iterator->clearance = cairn_min(iterator->clearance, simd4_min4(gaps)[0]);
}

/* Stacks the children that the sweep meets, with the nearest on top. Each one's place is the count
 * of those that are farther, which needs no branch. Gives the new depth. */
static inline uint32_t stack_children(cairn_bvh_iterator *iterator, const uint32_t *children,
                                      cairn_mask4 met, cairn_simd4 enter, uint32_t depth)
{
    const cairn_mask4 lanes = {0, 1, 2, 3};
    const cairn_mask4 keys = ((((cairn_mask4)enter & ~3) | ~met) ^ lanes); /* negative if missed */
    const cairn_mask4 places =
        -((SIMD4_SHUFFLE(keys, 1, 2, 3, 0) > keys) + (SIMD4_SHUFFLE(keys, 2, 3, 0, 1) > keys) +
          (SIMD4_SHUFFLE(keys, 3, 0, 1, 2) > keys));
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        iterator->stack[depth + (uint32_t)places[lane]] = children[lane];
        iterator->entries[depth + (uint32_t)places[lane]] = enter[lane];
    }
    return depth + simd4_count(met);
}

/* Siblings lie side by side, as do sorted items. A node seldom has both kinds. */
__attribute__((always_inline)) static inline void prefetch_children(const cairn_bvh *bvh,
                                                                    const cairn_bvh_node *node)
{
    const bool is_item = (node->children[0] & CAIRN_BVH_ITEM) != 0;
    const uintptr_t first =
        (uintptr_t)(is_item ? bvh->items : bvh->nodes) +
        (is_item ? bvh->item_size : sizeof *node) * (node->children[0] & ~CAIRN_BVH_ITEM);
#pragma GCC unroll 4
    for (size_t line = 0; line < 4; line++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the end of the array */
        __builtin_prefetch((const void *)(first + line * sizeof *node));
    }
}

/* For a sweep that is short beside its box. One gap for each child, from the box around the whole
 * sweep, gives both the test and the clearance, and the order does not matter. */
static bool next_in_box(cairn_bvh_iterator *iterator, uint32_t *item)
{
    const cairn_simd_vec3 from = simd_vec3_splat(simd4_to_vec3(iterator->swept_low));
    const cairn_simd_vec3 to = simd_vec3_splat(simd4_to_vec3(iterator->swept_high));
    cairn_simd4 clearance = simd4_splat(iterator->clearance);
    uint32_t depth = iterator->depth;
    while (depth > 0 && !(iterator->stack[depth - 1] & CAIRN_BVH_ITEM) &&
           iterator->box_tests <= iterator->max_box_tests) {
        const cairn_bvh_node *node = &iterator->bvh->nodes[iterator->stack[--depth]];
        prefetch_children(iterator->bvh, node);
        const cairn_simd_vec3 low = cairn_bvh_corners(node, node->low);
        const cairn_simd_vec3 high = cairn_bvh_corners(node, node->high);
        const cairn_simd4 gaps = simd4_max(simd4_max(simd4_max(low.x - to.x, from.x - high.x),
                                                     simd4_max(low.y - to.y, from.y - high.y)),
                                           simd4_max(low.z - to.z, from.z - high.z));
        const cairn_mask4 used = cairn_bvh_used_lanes(node);
        const cairn_mask4 near = gaps <= iterator->padding;
        clearance = simd4_min(clearance, simd4_select(used & ~near, gaps, clearance));
        const uint32_t met =
            simd4_movemask(iterator->plane_count > 0 ? stand_out(iterator, &low, &high, used & near)
                                                     : used & near);
#pragma GCC unroll 4
        for (uint32_t lane = 0; lane < 4; lane++) {
            iterator->stack[depth] = node->children[lane];
            depth += met >> lane & 1;
        }
        iterator->box_tests += 2;
    }
    iterator->clearance = cairn_min(iterator->clearance, simd4_min4(clearance)[0]);
    const bool found = depth > 0 && iterator->box_tests <= iterator->max_box_tests;
    *item = found ? iterator->stack[--depth] & ~CAIRN_BVH_ITEM : 0;
    iterator->depth = depth;
    return found;
}

static bool next_on_path(cairn_bvh_iterator *iterator, uint32_t *item)
{
    const sweep path = sweep_of(iterator);
    uint32_t depth = iterator->depth;
    bool found = false;
    while (depth > 0 && iterator->box_tests <= iterator->max_box_tests) {
        const uint32_t child = iterator->stack[--depth];
        if (iterator->entries[depth] > iterator->fraction) {
            continue;
        }
        if (child & CAIRN_BVH_ITEM) {
            *item = child & ~CAIRN_BVH_ITEM;
            found = true;
            break;
        }
        const cairn_bvh_node *node = &iterator->bvh->nodes[child];
        prefetch_children(iterator->bvh, node);
        const cairn_mask4 used = cairn_bvh_used_lanes(node);
        cairn_simd4 enter;
        cairn_mask4 met = meets(&path, node, iterator->fraction, &enter) & used;
        if (iterator->clearance > 0 || iterator->plane_count > 0) {
            const cairn_simd_vec3 low = cairn_bvh_corners(node, node->low);
            const cairn_simd_vec3 high = cairn_bvh_corners(node, node->high);
            note_culled(iterator, low, high, used & ~met);
            met = iterator->plane_count > 0 ? stand_out(iterator, &low, &high, met) : met;
        }
        iterator->box_tests += 2;
        depth = stack_children(iterator, node->children, met, enter, depth);
    }
    iterator->depth = depth;
    return found;
}

bool cairn_bvh_iterator_next(cairn_bvh_iterator *iterator, uint32_t *item)
{
    return iterator->is_short ? next_in_box(iterator, item) : next_on_path(iterator, item);
}

void cairn_bvh_iterator_push(cairn_bvh_iterator *iterator, const cairn_bvh_boxes *boxes)
{
    const cairn_simd4 lows[] = {boxes->low.x, boxes->low.y, boxes->low.z};
    const cairn_simd4 highs[] = {boxes->high.x, boxes->high.y, boxes->high.z};
    const cairn_simd4 padding = iterator->padding;
    cairn_simd4 enter = simd4_splat(0);
    cairn_simd4 leave = simd4_splat(iterator->fraction);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const float inverse = iterator->inverse_translation[axis];
        const cairn_simd4 one = (lows[axis] - iterator->high[axis] - padding) * inverse;
        const cairn_simd4 other = (highs[axis] - iterator->low[axis] + padding) * inverse;
        enter = simd4_max(enter, simd4_min(one, other));
        leave = simd4_min(leave, simd4_max(one, other));
    }
    cairn_mask4 codes;
    memcpy(&codes, boxes->codes, sizeof codes);
    cairn_mask4 met = (enter <= leave) & (codes != 0);
    if (iterator->clearance > 0) {
        note_culled(iterator, boxes->low, boxes->high, (codes != 0) & ~met);
    }
    met = stand_out(iterator, &boxes->low, &boxes->high, met);
    iterator->box_tests += 2;
    /* A zero with its sign set would count as missed. */
    iterator->depth =
        stack_children(iterator, boxes->codes, met, simd4_abs(enter), iterator->depth);
}

bool cairn_bvh_iterator_pop(cairn_bvh_iterator *iterator, uint32_t *code)
{
    while (iterator->depth > 0 && iterator->box_tests <= iterator->max_box_tests) {
        *code = iterator->stack[--iterator->depth];
        if (iterator->entries[iterator->depth] <= iterator->fraction) {
            return true;
        }
    }
    return false;
}
