/* The expanding polytope algorithm (EPA), for cores that overlap. */
#pragma once

#include "common/geometry/convex/simplex.h"

/* The unit direction of least penetration, from a to b. `start` contains or touches the origin, and
 * the unit `guess` breaks ties. */
cairn_dvec3 cairn_epa(const cairn_convex *a, const cairn_convex *b, const cairn_simplex *start,
                      cairn_dvec3 guess);
