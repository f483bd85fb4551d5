/* Linear casts: how far a convex shape can translate before it hits another. */
#pragma once

#include "common/geometry/convex/ray_cast.h"

/* False if nothing is hit within `limit`, along the unit direction, and then the normal is of a
 * plane that parts them. A shape that starts in contact
 * with the target hits it only by moving into it. */
bool cairn_linear_cast(const cairn_convex *target, const cairn_convex *convex,
                       cairn_dvec3 direction, double limit, cairn_linear_hit *hit);
