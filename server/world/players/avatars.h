/* A player's avatar is the body that has its avatar's name and belongs to it. So a checkpoint or an
 * export needs to hold nothing more, and a referee can take an avatar away or give another. */
#pragma once

#include "server/world/state.h"

/* NULL if it has none. */
const cairn_simulation_body *cairn_avatar_of(const cairn_world *world,
                                             const cairn_world_player *player);

/* Spawns the scene's avatar, if there is one and the player has none. */
bool cairn_avatars_provide(cairn_world *world, const cairn_world_player *player,
                           cairn_error *error);

/* For a player who is now away. It may be removed at once. */
void cairn_avatars_begin_linger(cairn_world *world, cairn_world_player *player);

/* For a simulation that is new or restored: the players who are present get avatars, and those that
 * it holds for others linger. */
void cairn_avatars_restart(cairn_world *world);

/* Around each step. The second spawns again the avatars that left the world in it, and removes
 * those that have lingered long enough. */
void cairn_avatars_before_step(cairn_world *world);
void cairn_avatars_after_step(cairn_world *world);
