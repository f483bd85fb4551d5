/* Collects the manifolds of many pairs of pieces. Those of one flat stretch of a mesh become one,
 * and so do those of different parts once there is no room to keep them apart. */
#pragma once

#include "common/geometry/collide.h"

enum {
    CAIRN_PATCH_POINTS = 32
};

/* The points that a manifold will be chosen from. */
typedef struct cairn_patch {
    uint32_t count;
    float least; /* separation */
    cairn_manifold_point points[CAIRN_PATCH_POINTS];
} cairn_patch;

typedef struct cairn_gathering {
    cairn_collision *result;
    bool joins_parts;
    cairn_patch patches[CAIRN_MAX_MANIFOLDS];
} cairn_gathering;

void cairn_gather_start(cairn_gathering *gathering, cairn_collision *result);
void cairn_gather_add(cairn_gathering *gathering, const cairn_manifold *manifold);
void cairn_gather_finish(cairn_gathering *gathering);
