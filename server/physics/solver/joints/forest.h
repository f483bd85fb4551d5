/* Solves joints that form trees exactly, in linear time, so that a light link between heavy bodies
 * is as stiff as any other. The idea is
 * David Baraff's. Joints that close a loop are left to the sweeps. */
#pragma once

#include "server/physics/solver/desk.h"

/* Chooses the trees among the desk's joints. */
void cairn_forest_plant(cairn_desk *desk);

/* Corrects the impulses that a sweep has left. The sweep decides which motors and limits hold. */
void cairn_forest_solve(cairn_desk *desk);
