#include "common/geometry/convex/convex.h"

enum {
    GROUPS_IN_A_WORD = 16
};

void cairn_convex_place(cairn_convex *convex, const cairn_piece *piece, cairn_position from)
{
    const cairn_shape *shape = piece->shape;
    convex->type = cairn_shape_is_surface(shape) ? CAIRN_CONVEX_TRIANGLE : shape->type;
    convex->convex_radius = shape->convex_radius;
    convex->origin = dvec3_sub(piece->pose.position, from);
    convex->axes = dmat3_from_quat(piece->pose.rotation);
    convex->center = shape->measures.center;
    if (cairn_shape_is_surface(shape)) {
        const cairn_source_triangle triangle =
            shape->source->ops->triangle(shape->source, piece->index);
        for (uint32_t i = 0; i < 3; i++) {
            convex->corners[i] = dmat3_apply(&convex->axes, dvec3_from(triangle.vertices[i]));
        }
    } else if (shape->type == CAIRN_SHAPE_HULL) {
        convex->hull = shape->hull;
    } else {
        convex->half = dvec3_from(shape->half);
    }
}

/* Floats find the few points that may be the farthest, and doubles choose among those. */
uint32_t cairn_hull_support(const cairn_hull *hull, cairn_dvec3 direction)
{
    const uint32_t groups = (hull->point_count + 3) / 4;
    const cairn_simd_vec3 toward = simd_vec3_splat(dvec3_round(direction));
    cairn_simd4 extents[CAIRN_MAX_HULL_POINTS / 4];
    cairn_simd4 highest = simd4_splat(-INFINITY);
    for (uint32_t i = 0; i < groups; i++) {
        extents[i] = simd_vec3_dot(&hull->point_groups[i], &toward);
        highest = simd4_max(highest, extents[i]);
    }
    const cairn_simd4 enough = simd4_max4(highest) - HULL_SCAN_ERROR * hull->reach;
    uint32_t farthest = 0;
    double most = -INFINITY;
    for (uint32_t first = 0; first < groups; first += GROUPS_IN_A_WORD) {
        uint64_t near = 0;
        for (uint32_t i = first + GROUPS_IN_A_WORD < groups ? first + GROUPS_IN_A_WORD : groups;
             i-- > first;) {
            near = near << 4 | simd4_movemask(extents[i] >= enough);
        }
        for (; near != 0; near &= near - 1) {
            const uint32_t found = 4 * first + (uint32_t)__builtin_ctzll(near);
            const uint32_t i = found < hull->point_count ? found : 0;
            const double extent = dvec3_dot(dvec3_from(hull->points[i]), direction);
            farthest = extent > most ? i : farthest;
            most = cairn_dmax(extent, most);
        }
    }
    return farthest;
}

cairn_dvec3 cairn_convex_center(const cairn_convex *convex)
{
    if (convex->type == CAIRN_CONVEX_TRIANGLE) {
        const cairn_dvec3 *corners = convex->corners;
        const cairn_dvec3 sum = dvec3_add(dvec3_add(corners[0], corners[1]), corners[2]);
        return dvec3_add_scaled(convex->origin, sum, 1.0 / 3);
    }
    return cairn_convex_point(convex, dvec3_from(convex->center));
}
