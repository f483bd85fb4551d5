/* The supporting feature of a convex shape's core in a direction: a face, an edge or a vertex. */
#pragma once

#include "common/geometry/convex/convex.h"

enum {
    CAIRN_MAX_FEATURE_CORNERS = 32
};

typedef struct cairn_feature {
    uint32_t count;
    cairn_dvec3 normal; /* of a polygon, whose corners go counter-clockwise about it */
    double radius;      /* of the curved surface that a segment lies along; zero for an edge */
    cairn_dvec3 corners[CAIRN_MAX_FEATURE_CORNERS];
} cairn_feature;

/* The feature contains the support point in the unit direction, or comes close to it. */
void cairn_feature_find(const cairn_convex *convex, cairn_dvec3 direction, cairn_feature *feature);

/* Reduces a polygon to its supporting edge in the direction. */
void cairn_feature_keep_edge(cairn_feature *feature, cairn_dvec3 direction);
