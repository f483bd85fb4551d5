#include "common/geometry/convex/solid.h"

void cairn_solid_place(cairn_solid *solid, const cairn_piece *piece, cairn_position from)
{
    const cairn_shape *shape = piece->shape;
    solid->type = shape->type;
    solid->rounding = shape->rounding;
    solid->origin = dvec3_sub(piece->pose.position, from);
    solid->axes = dmat3_from_quat(piece->pose.rotation);
    solid->center = shape->measures.center;
    if (shape->type == CAIRN_SHAPE_MESH) {
        const cairn_triangle triangle = shape->mesh->triangles[piece->index];
        const cairn_vec3 *vertices = shape->mesh->vertices;
        solid->corners[0] = dmat3_apply(&solid->axes, dvec3_from(vertices[triangle.a]));
        solid->corners[1] = dmat3_apply(&solid->axes, dvec3_from(vertices[triangle.b]));
        solid->corners[2] = dmat3_apply(&solid->axes, dvec3_from(vertices[triangle.c]));
    } else if (shape->type == CAIRN_SHAPE_HULL) {
        solid->hull = shape->hull;
    } else {
        solid->half = dvec3_from(shape->half);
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

cairn_dvec3 cairn_solid_middle(const cairn_solid *solid)
{
    if (solid->type == CAIRN_SHAPE_MESH) {
        const cairn_dvec3 *corners = solid->corners;
        const cairn_dvec3 sum = dvec3_add(dvec3_add(corners[0], corners[1]), corners[2]);
        return dvec3_add_scaled(solid->origin, sum, 1.0 / 3);
    }
    return cairn_solid_point(solid, dvec3_from(solid->center));
}
