/* Carries joins, inputs and `own` between the service and the world, on the world's thread. */
#pragma once

#include "server/serve/context.h"

/* These two take a client's first and last request, and leave it to the caller. */
void cairn_players_join(cairn_server_context *server, const cairn_backend_request *join);
void cairn_players_leave(cairn_server_context *server, const cairn_backend_request *disconnect);

/* Before and after each tick of the clock, paused or not. */
void cairn_players_apply_inputs(cairn_server_context *server);
void cairn_players_report(const cairn_server_context *server);
