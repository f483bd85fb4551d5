/* The character that a player's inputs move. See world.h for the rest. */
#pragma once

#include "server/world/state.h"

/* For a player who leaves, so that its character does not walk on. */
void cairn_steering_stop(cairn_world *world, cairn_world_player *player);
