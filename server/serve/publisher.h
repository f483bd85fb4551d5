/* Passes the world's events and changed bodies to the network service, on the world's thread. */
#pragma once

#include "server/serve/context.h"

/* Describes the stream, and publishes every body. */
void cairn_publish_start(cairn_server_context *server);

void cairn_publish_events(cairn_server_context *server);

/* Events first, so that none comes after the state that shows it. */
void cairn_publish_all(cairn_server_context *server);
