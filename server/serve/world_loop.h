/* The world's thread: timer, clamp, steps, changes, commands, checkpoint, and round again. */
#pragma once

#include "server/serve/stage.h"

typedef struct cairn_world_loop cairn_world_loop;

/* NULL on failure. The stage must outlive it. */
cairn_world_loop *cairn_world_loop_create(cairn_stage *stage, cairn_error *error);

/* The backend for the stage's service. Stopping it gives the world back to the caller. */
cairn_actor *cairn_world_loop_actor(cairn_world_loop *loop);

/* Needs the stage's world and service. */
bool cairn_world_loop_start(cairn_world_loop *loop, cairn_error *error);

/* Accepts NULL. */
void cairn_world_loop_destroy(cairn_world_loop *loop);
