/* A convex piece as the general algorithms see it: a core, grown by a radius. All is in double
 * precision, along the world's axes, and measured from a nearby point. */
#pragma once

#include "common/geometry/shapes/piece.h"

typedef struct cairn_solid {
    cairn_shape_type type; /* CAIRN_SHAPE_MESH stands for one triangle */
    double rounding;
    cairn_dvec3 origin;
    cairn_dmat3 axes;
    cairn_vec3 center; /* of mass, in its own frame */
    union {
        cairn_dvec3 half;
        const cairn_hull *hull;
        cairn_dvec3 corners[3]; /* of a triangle, from `origin` and already turned */
    };
} cairn_solid;

void cairn_solid_place(cairn_solid *solid, const cairn_piece *piece, cairn_position from);

/* A point well inside the core. */
cairn_dvec3 cairn_solid_middle(const cairn_solid *solid);

/* The index of the hull's point that is farthest along a direction in its own frame. */
uint32_t cairn_hull_support(const cairn_hull *hull, cairn_dvec3 direction);

static inline cairn_dvec3 cairn_solid_point(const cairn_solid *solid, cairn_dvec3 local)
{
    return dvec3_add(solid->origin, dmat3_apply(&solid->axes, local));
}

/* Unit, and towards the side from which the corners look counter-clockwise. */
static inline cairn_dvec3 cairn_solid_triangle_normal(const cairn_solid *triangle)
{
    const cairn_dvec3 *corners = triangle->corners;
    return dvec3_normalize_or(dvec3_triangle_normal(corners[0], corners[1], corners[2]),
                              triangle->axes.y);
}

static inline cairn_dvec3 cairn_triangle_support(const cairn_dvec3 corners[3],
                                                 cairn_dvec3 direction)
{
    const double first = dvec3_dot(corners[0], direction);
    const double second = dvec3_dot(corners[1], direction);
    const double third = dvec3_dot(corners[2], direction);
    return corners[third > cairn_dmax(first, second) ? 2 : second > first];
}

static inline cairn_dvec3 cairn_cylinder_support(cairn_dvec3 half, cairn_dvec3 direction)
{
    const double across = sqrt(direction.x * direction.x + direction.z * direction.z);
    const double scale = across > 1e-14 ? half.x / across : 0;
    return (cairn_dvec3){direction.x * scale, copysign(half.y, direction.y), direction.z * scale};
}

/* The point of the core that is farthest along a direction. */
__attribute__((always_inline)) static inline cairn_dvec3
cairn_solid_support(const cairn_solid *solid, cairn_dvec3 direction)
{
    if (solid->type <= CAIRN_SHAPE_CAPSULE) {
        const double along = copysign(solid->half.y, dvec3_dot(solid->axes.y, direction));
        return dvec3_add_scaled(solid->origin, solid->axes.y, along);
    }
    if (solid->type == CAIRN_SHAPE_MESH) {
        return dvec3_add(solid->origin, cairn_triangle_support(solid->corners, direction));
    }
    const cairn_dvec3 local = dmat3_apply_transposed(&solid->axes, direction);
    if (solid->type == CAIRN_SHAPE_BOX) {
        return cairn_solid_point(solid, dvec3_copy_signs(solid->half, local));
    }
    if (solid->type == CAIRN_SHAPE_CYLINDER) {
        return cairn_solid_point(solid, cairn_cylinder_support(solid->half, local));
    }
    const cairn_vec3 corner = solid->hull->points[cairn_hull_support(solid->hull, local)];
    return cairn_solid_point(solid, dvec3_from(corner));
}
