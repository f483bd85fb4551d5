/* Chooses the few points that stand for a patch of contact. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/math/quad.h"

enum {
    CAIRN_MAX_CANDIDATES = 68
};

/* Four points in the plane of a contact. An empty lane has an infinite separation. */
typedef struct cairn_point_group {
    cairn_quad u, v, separation;
} cairn_point_group;

/* Of the points within `reach`, chooses the deepest and those that span the most with it, and never
 * two at one place. Gives their count, and each as its group times four plus its lane. */
uint32_t cairn_reduce_groups(const cairn_point_group *groups, uint32_t group_count, float reach,
                             uint32_t chosen[CAIRN_MAX_MANIFOLD_POINTS]);

/* The same for up to CAIRN_MAX_CANDIDATES points in space. They become the manifold's, whose normal
 * is already set. */
void cairn_reduce_points(const cairn_manifold_point *points, uint32_t count, float reach,
                         cairn_manifold *manifold);
