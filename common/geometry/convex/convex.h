/* A convex piece as GJK and EPA see it: the support mapping of a core, inflated by a convex radius.
 * All is in double precision, along the world's axes, and relative to a nearby point. */
#pragma once

#include "common/geometry/shapes/piece.h"

#define CAIRN_CONVEX_TRIANGLE CAIRN_SHAPE_MESH

typedef struct cairn_convex {
    cairn_shape_type type; /* a convex one, or CAIRN_CONVEX_TRIANGLE */
    double convex_radius;
    cairn_dvec3 origin;
    cairn_dmat3 axes;
    cairn_vec3 center; /* of mass, in its own frame */
    union {
        cairn_dvec3 half;
        const cairn_hull *hull;
        cairn_dvec3 corners[3]; /* of a triangle, from `origin` and already rotated */
    };
} cairn_convex;

void cairn_convex_place(cairn_convex *convex, const cairn_piece *piece, cairn_position from);

/* A point well inside the core. */
cairn_dvec3 cairn_convex_center(const cairn_convex *convex);

/* The index of the hull's point that is farthest along a direction in its own frame. */
uint32_t cairn_hull_support(const cairn_hull *hull, cairn_dvec3 direction);

static inline cairn_dvec3 cairn_convex_point(const cairn_convex *convex, cairn_dvec3 local)
{
    return dvec3_add(convex->origin, dmat3_apply(&convex->axes, local));
}

/* Unit, and towards the side from which the corners look counter-clockwise. */
static inline cairn_dvec3 cairn_convex_triangle_normal(const cairn_convex *triangle)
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
    const double scale = across > CYLINDER_AXIAL_SINE ? half.x / across : 0;
    return (cairn_dvec3){direction.x * scale, copysign(half.y, direction.y), direction.z * scale};
}

/* The support mapping: the point of the core that is farthest along a direction. */
__attribute__((always_inline)) static inline cairn_dvec3
cairn_convex_support(const cairn_convex *convex, cairn_dvec3 direction)
{
    if (convex->type <= CAIRN_SHAPE_CAPSULE) {
        const double along = copysign(convex->half.y, dvec3_dot(convex->axes.y, direction));
        return dvec3_add_scaled(convex->origin, convex->axes.y, along);
    }
    if (convex->type == CAIRN_CONVEX_TRIANGLE) {
        return dvec3_add(convex->origin, cairn_triangle_support(convex->corners, direction));
    }
    const cairn_dvec3 local = dmat3_apply_transposed(&convex->axes, direction);
    if (convex->type == CAIRN_SHAPE_BOX) {
        return cairn_convex_point(convex, dvec3_copy_signs(convex->half, local));
    }
    if (convex->type == CAIRN_SHAPE_CYLINDER) {
        return cairn_convex_point(convex, cairn_cylinder_support(convex->half, local));
    }
    const cairn_vec3 corner = convex->hull->points[cairn_hull_support(convex->hull, local)];
    return cairn_convex_point(convex, dvec3_from(corner));
}
