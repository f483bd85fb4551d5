/* Adjacency tests that tell a mesh's internal edges and vertices from those that can push. Points
 * and directions are along the world's axes, and relative to the same point as the triangle. */
#pragma once

#include "common/geometry/convex/convex.h"

/* An edge of a triangle as its two corners, from 0 to 2, or a vertex as the same corner twice. */
typedef struct cairn_mesh_feature {
    uint32_t from, to;
} cairn_mesh_feature;

/* A triangle, and the side of it that a body is on. */
typedef struct cairn_triangle_side {
    const cairn_triangle_source *source;
    uint32_t index;
    const cairn_convex *triangle;
    cairn_dvec3 face; /* the triangle's normal, on the body's side */
    cairn_dvec3 from; /* the body's centre */
} cairn_triangle_side;

typedef struct cairn_adjacency {
    double rise;          /* the sine of the most that a neighbour rises along the normal */
    cairn_dvec3 steepest; /* the unit direction of that */
    bool convex, concave; /* a neighbour is below, or above, the triangle's plane */
    double occlusion;     /* the sine of the steepest neighbour between the triangle and the body */
} cairn_adjacency;

/* The edge or vertex that a contact with this normal and point is on. */
cairn_mesh_feature cairn_mesh_feature_find(const cairn_triangle_side *side, cairn_dvec3 normal,
                                           cairn_dvec3 point);

cairn_adjacency cairn_mesh_feature_adjacency(const cairn_triangle_side *side,
                                             cairn_mesh_feature feature, cairn_dvec3 normal);

/* Whether a point of the face is just behind a neighbouring triangle. A box that has sunk a little
 * into a table meets the back of the table's side there, and must not be stopped by it. */
bool cairn_triangle_is_occluded(const cairn_triangle_side *side, cairn_dvec3 point);
