/* The second phase of a step: updates the contacts of the active pairs, links and wakes islands,
 * and lists the active contacts for the solver. Threads update the pairs (pair_update.h), and then
 * the calling thread applies their changes in order, so the result is deterministic. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_narrowphase cairn_narrowphase;

cairn_narrowphase *cairn_narrowphase_create(uint32_t threads);
void cairn_narrowphase_destroy(cairn_narrowphase *narrowphase);

void cairn_narrowphase_update(cairn_physics *physics);

/* After the solve: marks each pair whose bodies have met as touching, with its event. */
void cairn_narrowphase_begin_touches(cairn_physics *physics);
