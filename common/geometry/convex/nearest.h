/* Distances that need no search. */
#pragma once

#include "common/geometry/convex/solid.h"

/* From the nearest point of the core to `point`; zero inside it. The solid must not be a hull. */
cairn_dvec3 cairn_offset_from_core(const cairn_solid *solid, cairn_dvec3 point);
