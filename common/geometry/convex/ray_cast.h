/* Rays against convex pieces, in closed form. */
#pragma once

#include "common/geometry/convex/convex.h"

typedef struct cairn_linear_hit {
    double distance;
    cairn_dvec3 point;  /* on the target */
    cairn_dvec3 normal; /* out of the target */
    bool overlapped;    /* from the start; the distance is then zero */
} cairn_linear_hit;

/* Casts a point from the origin. False if nothing is hit within `limit`, along the unit direction.
 */
bool cairn_linear_cast_point(const cairn_convex *target, cairn_dvec3 direction, double limit,
                             cairn_linear_hit *hit);

/* The same for a triangle, from either side. */
bool cairn_ray_cast_triangle(const cairn_dvec3 corners[3], cairn_dvec3 direction, double limit,
                             cairn_linear_hit *hit);
