#include "common/geometry/collide.h"
#include "common/geometry/shapes/layout.h"

enum {
    HIERARCHY_LEVELS = 3 /* bounds that are not exact come from the boxes this deep in a BVH */
};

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

static cairn_aabb hull_bounds(const cairn_hull *hull, const cairn_simd_mat3 *axes)
{
    cairn_simd4 low = simd4_splat(INFINITY);
    cairn_simd4 high = -low;
    for (uint32_t i = 0; i < hull->point_count; i++) {
        const cairn_simd4 point = simd_mat3_apply(axes, simd4_from(hull->points[i]));
        low = simd4_min(low, point);
        high = simd4_max(high, point);
    }
    return (cairn_aabb){simd4_to_vec3(low), simd4_to_vec3(high)};
}

static cairn_aabb node_bounds(const cairn_bvh *bvh, uint32_t index, const cairn_simd_mat3 *axes,
                              uint32_t levels)
{
    const cairn_bvh_node *node = &bvh->nodes[index];
    if (levels > 0 && node->count == 0) {
        return aabb_union(node_bounds(bvh, node->first, axes, levels - 1),
                          node_bounds(bvh, node->first + 1, axes, levels - 1));
    }
    const cairn_aabb box = {node->low, node->high};
    const cairn_simd4 center = simd_mat3_apply(axes, simd4_from(aabb_center(box)));
    return aabb_shift(centered(box_extent(axes, vec3_scale(aabb_size(box), 0.5f))),
                      simd4_to_vec3(center));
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
                   : node_bounds(&shape->compound->bvh, 0, &axes, HIERARCHY_LEVELS);
    default:
        return node_bounds(&shape->source->bvh, 0, &axes, HIERARCHY_LEVELS);
    }
}
