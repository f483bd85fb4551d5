#include "common/geometry/collide.h"
#include "common/geometry/shapes/layout.h"

static cairn_aabb centered(cairn_simd4 extent)
{
    return (cairn_aabb){simd4_to_vec3(-extent), simd4_to_vec3(extent)};
}

static cairn_simd4 box_extent(const cairn_simd_mat3 *axes, cairn_vec3 half)
{
    const cairn_simd_mat3 spread = simd_mat3_abs(axes);
    return simd_mat3_apply(&spread, simd4_from(half));
}

static cairn_aabb cylinder_bounds(cairn_vec3 half, const cairn_simd_mat3 *axes)
{
    const cairn_simd4 *axis = axes->column;
    const cairn_simd4 rim = simd4_sqrt(axis[0] * axis[0] + axis[2] * axis[2]);
    return centered(rim * half.x + simd4_abs(axis[1]) * half.y);
}

/* The bounds so far of rotated boxes or points, which come four at a time. */
typedef struct spread {
    cairn_simd_vec3 rows[3]; /* of the rotation */
    cairn_simd4 low[3], high[3];
} spread;

static inline spread spread_start(const cairn_simd_mat3 *axes)
{
    const cairn_simd4 *column = axes->column;
    spread all;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        all.rows[i] = simd_vec3_splat((cairn_vec3){column[0][i], column[1][i], column[2][i]});
        all.low[i] = simd4_splat(INFINITY);
        all.high[i] = simd4_splat(-INFINITY);
    }
    return all;
}

static inline cairn_aabb spread_finish(const spread *all)
{
    return (cairn_aabb){
        {simd4_min4(all->low[0])[0], simd4_min4(all->low[1])[0], simd4_min4(all->low[2])[0]},
        {simd4_max4(all->high[0])[0], simd4_max4(all->high[1])[0], simd4_max4(all->high[2])[0]}};
}

static cairn_aabb hull_bounds(const cairn_hull *hull, const cairn_simd_mat3 *axes)
{
    spread all = spread_start(axes);
    for (uint32_t group = 0; 4 * group < hull->point_count; group++) {
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            const cairn_simd4 along = simd_vec3_dot(&all.rows[i], &hull->point_groups[group]);
            all.low[i] = simd4_min(all.low[i], along);
            all.high[i] = simd4_max(all.high[i], along);
        }
    }
    return spread_finish(&all);
}

static void spread_boxes(spread *all, cairn_simd_vec3 lows, cairn_simd_vec3 highs,
                         cairn_mask4 chosen)
{
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const cairn_simd_vec3 *row = &all->rows[i];
        const cairn_simd4 x[] = {row->x * lows.x, row->x * highs.x};
        const cairn_simd4 y[] = {row->y * lows.y, row->y * highs.y};
        const cairn_simd4 z[] = {row->z * lows.z, row->z * highs.z};
        const cairn_simd4 low =
            simd4_min(x[0], x[1]) + simd4_min(y[0], y[1]) + simd4_min(z[0], z[1]);
        const cairn_simd4 high =
            simd4_max(x[0], x[1]) + simd4_max(y[0], y[1]) + simd4_max(z[0], z[1]);
        all->low[i] = simd4_select(chosen, simd4_min(all->low[i], low), all->low[i]);
        all->high[i] = simd4_select(chosen, simd4_max(all->high[i], high), all->high[i]);
    }
}

static void spread_children(spread *all, const cairn_bvh_node *node, cairn_mask4 chosen)
{
    spread_boxes(all, cairn_bvh_corners(node, node->low), cairn_bvh_corners(node, node->high),
                 chosen);
}

/* Not exact: it bounds the boxes two levels down. */
static cairn_aabb bvh_bounds(const cairn_bvh *bvh, const cairn_simd_mat3 *axes)
{
    spread all = spread_start(axes);
    const cairn_bvh_node *root = bvh->nodes;
    if (!root) {
        spread_boxes(&all, simd_vec3_splat(bvh->bounds.low), simd_vec3_splat(bvh->bounds.high),
                     (cairn_mask4){-1});
        return spread_finish(&all);
    }
    cairn_mask4 items = {0};
    for (int i = 0; i < 4 && root->children[i] != 0; i++) {
        if (root->children[i] & CAIRN_BVH_ITEM) {
            items[i] = -1;
        } else {
            const cairn_bvh_node *below = &root[root->children[i]];
            spread_children(&all, below, cairn_bvh_used_lanes(below));
        }
    }
    spread_children(&all, root, items);
    return spread_finish(&all);
}

static cairn_aabb parts_bounds(const cairn_compound *compound, cairn_quat rotation)
{
    cairn_aabb all = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < compound->part_count; i++) {
        const cairn_compound_part *part = &compound->parts[i];
        const cairn_aabb own =
            cairn_shape_bounds(part->shape, quat_mul(rotation, part->placement.rotation));
        all = aabb_union(all, aabb_shift(own, quat_rotate(rotation, part->placement.position)));
    }
    return all;
}

cairn_aabb cairn_shape_bounds(const cairn_shape *shape, cairn_quat rotation)
{
    const cairn_simd_mat3 axes = simd_mat3_from_quat(rotation);
    if (shape->type <= CAIRN_SHAPE_BOX) {
        return centered(box_extent(&axes, shape->half) + shape->convex_radius);
    }
    switch (shape->type) {
    case CAIRN_SHAPE_CYLINDER:
        return cylinder_bounds(shape->half, &axes);
    case CAIRN_SHAPE_HULL:
        return hull_bounds(shape->hull, &axes);
    case CAIRN_SHAPE_COMPOUND:
        return shape->compound->part_count <= CAIRN_EXACT_BOUNDS_PARTS
                   ? parts_bounds(shape->compound, rotation)
                   : bvh_bounds(&shape->compound->bvh, &axes);
    default:
        return bvh_bounds(&shape->source->bvh, &axes);
    }
}
