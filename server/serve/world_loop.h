/* The world's thread. Each timer wakeup clamps dt, takes the due steps and publishes them, executes
 * queued commands, and starts a checkpoint if one is due. */
#pragma once

#include "server/serve/context.h"

typedef struct cairn_world_loop cairn_world_loop;

/* NULL on failure. `server` must outlive it. */
cairn_world_loop *cairn_world_loop_create(cairn_server_context *server, cairn_error *error);

/* The network service's backend. Stopping it gives the world back to the caller. */
cairn_loop_thread *cairn_world_loop_actor(cairn_world_loop *loop);

/* Needs `server->world` and `server->service`. */
bool cairn_world_loop_start(cairn_world_loop *loop, cairn_error *error);

/* Accepts NULL. */
void cairn_world_loop_destroy(cairn_world_loop *loop);
