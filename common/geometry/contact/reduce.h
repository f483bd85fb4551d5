/* Manifold reduction (Gregorius, "Robust contact creation for physics simulations", 2015): keeps
 * the deepest point, the farthest from it, the one that makes the largest triangle with those, and
 * the one that adds the most area to that. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/math/simd4.h"

enum {
    CAIRN_MAX_CANDIDATES = 68
};

/* Four points in the plane of a contact. An empty lane has an infinite separation. */
typedef struct cairn_point_group {
    cairn_simd4 u, v, separation;
} cairn_point_group;

/* Chooses up to four distinct points among those within `max_separation`. Gives their count, and
 * each as its group times four plus its lane. */
uint32_t cairn_reduce_groups(const cairn_point_group *groups, uint32_t group_count,
                             float max_separation, uint32_t chosen[CAIRN_MAX_MANIFOLD_POINTS]);

/* The same for up to CAIRN_MAX_CANDIDATES points in space. They become the manifold's, whose normal
 * is already set. */
void cairn_reduce_points(const cairn_manifold_point *points, uint32_t count, float max_separation,
                         cairn_manifold *manifold);
