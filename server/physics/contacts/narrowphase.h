/* The second phase of a step: bring the contacts of the listed pairs up to date, link and wake
 * islands, and list the touches for the solver. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_narrowphase cairn_narrowphase;

cairn_narrowphase *cairn_narrowphase_create(uint32_t threads);
void cairn_narrowphase_destroy(cairn_narrowphase *narrowphase);

void cairn_narrowphase_update(cairn_physics *physics);

/* After the solve: begins the touch of each pair whose bodies have met. */
void cairn_narrowphase_begin_touches(cairn_physics *physics);
