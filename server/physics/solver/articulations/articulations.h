/* The direct solver. An articulation is a set of dynamic bodies that joints connect. Iterations
 * pass a load one joint at a time, so they let a chain stretch under a heavy end. Where a joint
 * measures that, all the joints of its articulation are solved at once, by a sparse factorisation
 * whose cost is linear for a tree. */
#pragma once

#include "server/physics/solver/joints/kernel.h"

typedef struct cairn_articulations cairn_articulations;

cairn_articulations *cairn_articulations_create(void);
void cairn_articulations_destroy(cairn_articulations *self);

/* For when the context has been given new joints. */
void cairn_articulations_reset(cairn_articulations *self);

/* Solves each articulation in which a joint has asked for it, and clears the requests. */
void cairn_articulations_solve(cairn_solver_context *context, cairn_workers *workers,
                               cairn_solve_level level);
