/* Van den Bergen's expanding polytope, for cores that overlap. */
#pragma once

#include "common/geometry/convex/simplex.h"

/* The unit direction in which b gets out of a soonest. `start` holds or touches the origin, and the
 * unit `guess` settles a tie. */
cairn_dvec3 cairn_polytope_way_out(const cairn_solid *a, const cairn_solid *b,
                                   const cairn_simplex *start, cairn_dvec3 guess);
