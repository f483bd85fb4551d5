/* A convex piece as the general algorithms see it: a core, grown by a radius. All is in double
 * precision, along the world's axes, and measured from a nearby point. */
#pragma once

#include "server/physics/collision/shapes/piece.h"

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

/* The point of the core that is farthest along a direction. */
cairn_dvec3 cairn_solid_support(const cairn_solid *solid, cairn_dvec3 direction);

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
