/* Solves joints that form trees exactly, in linear time, so that a light link between heavy bodies
 * is as stiff as any other. The idea is
 * David Baraff's. Joints that close a loop are left to the sweeps. */
#pragma once

#include "server/physics/solver/context.h"

/* Chooses the trees among the desk's joints. */
void cairn_forest_build(cairn_solver_context *context);

/* Corrects the impulses that a sweep has left. The sweep decides which motors and limits hold. */
void cairn_forest_solve(cairn_solver_context *context);
