/* How far one solid can go in a straight line before it meets another. */
#pragma once

#include "common/geometry/convex/solid.h"

typedef struct cairn_path_end {
    double distance;
    cairn_dvec3 point;  /* on the target */
    cairn_dvec3 normal; /* out of the target */
    bool overlapped;    /* from the start; the distance is then zero */
} cairn_path_end;

/* False if it meets nothing within `limit`, along the unit direction. A solid that starts in touch
 * with the target meets it only by going into it. */
bool cairn_path_of_solid(const cairn_solid *target, const cairn_solid *solid, cairn_dvec3 direction,
                         double limit, cairn_path_end *end);

/* The same for a point at the origin, and faster. */
bool cairn_path_of_point(const cairn_solid *target, cairn_dvec3 direction, double limit,
                         cairn_path_end *end);
