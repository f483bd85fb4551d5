/* How a mesh's triangles meet at an edge or a vertex. Points and directions are along the world's
 * axes, and measured as the triangle's solid is. */
#pragma once

#include "common/geometry/convex/solid.h"

/* A sine. A neighbour that rises or falls by less is level. */
#define CAIRN_CREASE_LEVEL 1e-4

/* The two vertices of an edge, or the same vertex twice. */
typedef struct cairn_crease {
    uint32_t from, to;
} cairn_crease;

/* One triangle, as a body sees it. */
typedef struct cairn_crease_view {
    const cairn_mesh *mesh;
    cairn_triangle indices;
    const cairn_solid *triangle;
    cairn_dvec3 face; /* the triangle's normal, on the body's side */
    cairn_dvec3 from; /* the body's middle */
} cairn_crease_view;

typedef struct cairn_crease_survey {
    double rise;          /* the sine of the most that a neighbour rises along the normal */
    cairn_dvec3 steepest; /* the unit direction of that */
    bool falls, climbs;   /* some neighbour, from the triangle's plane */
    double cover; /* the sine of the steepest that stands between the triangle and the body */
} cairn_crease_survey;

/* The crease that a contact with this normal and point is on. */
cairn_crease cairn_crease_find(const cairn_crease_view *view, cairn_dvec3 normal,
                               cairn_dvec3 point);

cairn_crease_survey cairn_crease_inspect(const cairn_crease_view *view, cairn_crease crease,
                                         cairn_dvec3 normal);

/* Whether a point of the face is tucked just under a neighbour. A crate that has sunk a little into
 * a table comes at the back of the table's side there, and must slide over it. */
bool cairn_crease_shelters(const cairn_crease_view *view, cairn_dvec3 point);
