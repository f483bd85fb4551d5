/* The manifold of any two solids, whose places are measured from b's origin. */
#pragma once

#include "common/geometry/convex/gap.h"
#include "common/geometry/pairs/touch.h"

/* Gives the points where the solids face each other along the gap's normal, and at least one. */
void cairn_solids_manifold(const cairn_solid *a, const cairn_solid *b, const cairn_gap *gap,
                           const cairn_probe *probe, cairn_manifold *manifold);

/* The same along any unit normal. There may be none. */
void cairn_solids_manifold_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 normal,
                                 const cairn_probe *probe, cairn_manifold *manifold);
