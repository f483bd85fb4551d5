/* The flat part of a core that faces some way: a polygon, a segment or a point. */
#pragma once

#include "common/geometry/convex/solid.h"

enum {
    CAIRN_MAX_FEATURE_CORNERS = 32
};

typedef struct cairn_feature {
    uint32_t count;
    cairn_dvec3 normal; /* of a polygon, whose corners go counter-clockwise about it */
    double radius;      /* of the curved surface that a segment lies along; zero for an edge */
    cairn_dvec3 corners[CAIRN_MAX_FEATURE_CORNERS];
} cairn_feature;

/* The feature holds the solid's farthest point along the unit direction, or comes close to it. */
void cairn_feature_find(const cairn_solid *solid, cairn_dvec3 direction, cairn_feature *feature);

/* Makes a polygon into the edge of it that is farthest along the direction. */
void cairn_feature_keep_edge(cairn_feature *feature, cairn_dvec3 direction);
