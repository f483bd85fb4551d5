/* Creates the server's world at start-up. */
#pragma once

#include "server/serve/context.h"

/* Sets `server->world`: from --state if that file exists, and otherwise from the scene. */
bool cairn_load_world(cairn_server_context *server, cairn_error *error);
