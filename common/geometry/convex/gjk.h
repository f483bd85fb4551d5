/* The distance between two convex shapes by GJK, or their penetration depth by EPA. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/convex/convex.h"

typedef struct cairn_gjk_result {
    cairn_dvec3 normal; /* unit, from a to b */
    double separation;  /* of the surfaces along the normal; negative in an overlap */
    cairn_dvec3 on_b;   /* the nearest or deepest point of b's core */
} cairn_gjk_result;

/* Starts from `guess`, a direction from a to b that may be zero. A separation above `exact_within`
 * may be a little less than the distance, but is exact along its own normal. */
cairn_gjk_result cairn_gjk(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 guess,
                           double exact_within);

/* The same, from the simplex and the normal that the last call left in the hint. A pair that has
 * barely moved needs one iteration, and no EPA for a shallow overlap. */
cairn_gjk_result cairn_gjk_warm_start(const cairn_convex *a, const cairn_convex *b,
                                      cairn_collide_hint *hint, double exact_within);

/* The separation of the surfaces along a unit direction. */
double cairn_separation_along(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 direction);
