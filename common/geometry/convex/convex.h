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

/* The index of the hull's point that is farthest along a unit direction in its own frame. */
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

static inline uint32_t cairn_triangle_support(const cairn_dvec3 corners[3], cairn_dvec3 direction)
{
    const double first = dvec3_dot(corners[0], direction);
    const double second = dvec3_dot(corners[1], direction);
    const double third = dvec3_dot(corners[2], direction);
    return third > cairn_dmax(first, second) ? 2 : second > first;
}

static inline cairn_dvec3 cairn_cylinder_support(cairn_dvec3 half, cairn_dvec3 direction)
{
    const double across = sqrt(direction.x * direction.x + direction.z * direction.z);
    const double scale = across > CYLINDER_AXIAL_SINE ? half.x / across : 0;
    return (cairn_dvec3){direction.x * scale, copysign(half.y, direction.y), direction.z * scale};
}

/* A point of a core. Every core but a cylinder's is a polytope, whose vertices have numbers. */
typedef struct cairn_core_point {
    cairn_dvec3 point;
    uint32_t vertex;
} cairn_core_point;

/* Zero for a cylinder. */
static inline uint32_t cairn_convex_vertex_count(const cairn_convex *convex)
{
    static const uint8_t COUNTS[] = {[CAIRN_SHAPE_SPHERE] = 2,
                                     [CAIRN_SHAPE_CAPSULE] = 2,
                                     [CAIRN_SHAPE_BOX] = 8,
                                     [CAIRN_CONVEX_TRIANGLE] = 3};
    return convex->type == CAIRN_SHAPE_HULL ? convex->hull->point_count : COUNTS[convex->type];
}

/* A bit of a capsule's or a box's number is set for the negative side of an axis. */
__attribute__((always_inline)) static inline cairn_dvec3
cairn_convex_vertex(const cairn_convex *convex, uint32_t vertex)
{
    static const double SIGNS[] = {1, -1};
    if (convex->type <= CAIRN_SHAPE_CAPSULE) {
        return dvec3_add_scaled(convex->origin, convex->axes.y, SIGNS[vertex] * convex->half.y);
    }
    if (convex->type == CAIRN_CONVEX_TRIANGLE) {
        return dvec3_add(convex->origin, convex->corners[vertex]);
    }
    if (convex->type == CAIRN_SHAPE_BOX) {
        return cairn_convex_point(convex, (cairn_dvec3){SIGNS[vertex & 1] * convex->half.x,
                                                        SIGNS[vertex >> 1 & 1] * convex->half.y,
                                                        SIGNS[vertex >> 2] * convex->half.z});
    }
    return cairn_convex_point(convex, dvec3_from(convex->hull->points[vertex]));
}

/* The support mapping: the point of the core that is farthest along a unit direction. */
__attribute__((always_inline)) static inline cairn_core_point
cairn_convex_farthest(const cairn_convex *convex, cairn_dvec3 direction)
{
    if (convex->type <= CAIRN_SHAPE_CAPSULE) {
        const uint32_t end = dvec3_dot(convex->axes.y, direction) < 0;
        return (cairn_core_point){cairn_convex_vertex(convex, end), end};
    }
    if (convex->type == CAIRN_CONVEX_TRIANGLE) {
        const uint32_t corner = cairn_triangle_support(convex->corners, direction);
        return (cairn_core_point){cairn_convex_vertex(convex, corner), corner};
    }
    const cairn_dvec3 local = dmat3_apply_transposed(&convex->axes, direction);
    if (convex->type == CAIRN_SHAPE_BOX) {
        const cairn_dvec3 corner = dvec3_copy_signs(convex->half, local);
        return (cairn_core_point){
            cairn_convex_point(convex, corner),
            (uint32_t)((corner.x < 0) | (corner.y < 0) << 1 | (corner.z < 0) << 2)};
    }
    if (convex->type == CAIRN_SHAPE_CYLINDER) {
        return (cairn_core_point){
            cairn_convex_point(convex, cairn_cylinder_support(convex->half, local))};
    }
    const uint32_t corner = cairn_hull_support(convex->hull, local);
    return (cairn_core_point){cairn_convex_point(convex, dvec3_from(convex->hull->points[corner])),
                              corner};
}

__attribute__((always_inline)) static inline cairn_dvec3
cairn_convex_support(const cairn_convex *convex, cairn_dvec3 direction)
{
    return cairn_convex_farthest(convex, direction).point;
}

/* The greatest height of a shape along a unit direction. */
static inline double cairn_convex_height(const cairn_convex *convex, cairn_dvec3 direction)
{
    return dvec3_dot(cairn_convex_support(convex, direction), direction) + convex->convex_radius;
}
