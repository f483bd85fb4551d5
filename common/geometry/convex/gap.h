/* The distance between two solids, or the depth of their overlap. */
#pragma once

#include "common/geometry/convex/solid.h"

typedef struct cairn_gap {
    cairn_dvec3 normal; /* unit, from a to b */
    double separation;  /* of the surfaces along the normal; negative in an overlap */
    cairn_dvec3 on_b;   /* the nearest or deepest point of b's core */
} cairn_gap;

/* Starts from `guess`, a direction from a to b that may be zero. A separation above `exact_within`
 * may be a little less than the distance, but is still true of its normal. */
cairn_gap cairn_gap_find(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 guess,
                         double exact_within);

/* The same, but far faster for solids that overlap a little along about the same normal as before.
 */
cairn_gap cairn_gap_follow(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 last_normal,
                           double exact_within);

/* The separation of the surfaces along a unit direction. */
double cairn_gap_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction);
