/* Linear casts: how far a convex shape or a point can translate before it hits another. */
#pragma once

#include "common/geometry/convex/convex.h"

typedef struct cairn_linear_hit {
    double distance;
    cairn_dvec3 point;  /* on the target */
    cairn_dvec3 normal; /* out of the target */
    bool overlapped;    /* from the start; the distance is then zero */
} cairn_linear_hit;

/* False if nothing is hit within `limit`, along the unit direction. A shape that starts in contact
 * with the target hits it only by moving into it. */
bool cairn_linear_cast(const cairn_convex *target, const cairn_convex *convex,
                       cairn_dvec3 direction, double limit, cairn_linear_hit *hit);

/* The same for a point at the origin, and faster. */
bool cairn_linear_cast_point(const cairn_convex *target, cairn_dvec3 direction, double limit,
                             cairn_linear_hit *hit);

/* Whether a point is cast at this type of piece without GJK, as it is at all with flat faces. */
static inline bool cairn_linear_cast_is_closed_form(cairn_shape_type type)
{
    return type == CAIRN_SHAPE_BOX || type >= CAIRN_SHAPE_HULL;
}
