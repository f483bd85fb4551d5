/* Finds the immovable bodies that make one surface, as a floor of tiles does. */
#pragma once

#include "server/physics/state.h"

enum {
    CAIRN_MAX_NEIGHBOUR_BODIES = 32
};

/* For a pair of a dynamic body and an immovable one: the other immovable bodies that can stop the
 * dynamic one, and whose boxes overlap `region`. Of too many, it gives those nearest to the
 * immovable one. The order does not depend on that in which the pairs were made. */
uint32_t cairn_pair_find_neighbours(const cairn_physics *physics, const cairn_pair *pair,
                                    cairn_aabb region,
                                    cairn_placed_shape shapes[CAIRN_MAX_NEIGHBOUR_BODIES]);
