/* Pairs that only report that they touch. */
#pragma once

#include "server/physics/state.h"

/* Whether the bodies overlap now. Otherwise sets a lower bound on their distance. */
bool cairn_sensor_overlaps(const cairn_physics *physics, const cairn_pair *pair, float *distance);

/* After the solve: whether the move that they made took one right through the other. */
bool cairn_sensor_was_crossed(const cairn_physics *physics, const cairn_pair *pair);
