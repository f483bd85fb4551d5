/* Clips two supporting features against each other, along a contact normal. */
#pragma once

#include "common/geometry/convex/feature.h"

/* Each side of one polygon adds at most a corner to the other. One place is left for the caller. */
enum {
    CAIRN_MAX_CLIP_POINTS = 2 * CAIRN_MAX_FEATURE_CORNERS + 1
};

typedef struct cairn_clip {
    uint32_t count;
    cairn_dvec3 on_b[CAIRN_MAX_CLIP_POINTS];
    double separations[CAIRN_MAX_CLIP_POINTS]; /* from a's feature, along the normal */
} cairn_clip;

/* Gives no points unless the features share a line or an area, or one is a point over a polygon. */
void cairn_clip_features(const cairn_feature *a, const cairn_feature *b, cairn_dvec3 normal,
                         cairn_clip *clip);
