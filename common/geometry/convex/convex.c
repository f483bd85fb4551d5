#include "common/geometry/convex/convex.h"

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

uint32_t cairn_hull_support(const cairn_hull *hull, cairn_dvec3 direction)
{
    uint32_t farthest = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < hull->point_count; i++) {
        const double extent = dvec3_dot(dvec3_from(hull->points[i]), direction);
        farthest = extent > most ? i : farthest;
        most = cairn_dmax(extent, most);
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
