/* Collects the manifolds of many pairs of pieces. Those of coplanar triangles are merged, and so
 * are those of different parts that make one face, or once the set is full. */
#pragma once

#include "common/geometry/collide.h"

enum {
    CAIRN_PATCH_POINTS = 32
};

/* The points that a manifold will be chosen from. */
typedef struct cairn_contact_patch {
    uint32_t count;
    float least; /* separation */
    cairn_manifold_point points[CAIRN_PATCH_POINTS];
} cairn_contact_patch;

typedef struct cairn_manifold_set {
    cairn_collision *result;
    bool joins_parts;
    cairn_contact_patch patches[CAIRN_MAX_MANIFOLDS];
} cairn_manifold_set;

void cairn_manifold_set_start(cairn_manifold_set *set, cairn_collision *result);
void cairn_manifold_set_add(cairn_manifold_set *set, const cairn_manifold *manifold);
void cairn_manifold_set_finish(cairn_manifold_set *set);
