/* Carries joins, inputs and `own` between the service and the world, in the world's turns. */
#pragma once

#include "server/host/hosted_world.h"

/* These two take a client's first and last request, and leave it to the caller. */
void cairn_players_join(cairn_hosted_world *hosted, const cairn_backend_request *join);
void cairn_players_leave(cairn_hosted_world *hosted, const cairn_backend_request *disconnect);

/* Before and after each tick of the clock, paused or not. */
void cairn_players_apply_inputs(cairn_hosted_world *hosted);
void cairn_players_report(const cairn_hosted_world *hosted);
