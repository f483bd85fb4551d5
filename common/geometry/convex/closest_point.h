/* The closest point of a primitive or a triangle, in closed form. */
#pragma once

#include "common/geometry/convex/convex.h"

/* From the closest point of the core to `point`; zero inside it. The shape must not be a hull. */
cairn_dvec3 cairn_offset_from_core(const cairn_convex *convex, cairn_dvec3 point);
