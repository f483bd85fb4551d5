/* Drives a world's characters tick by tick, as a player's inputs do. Rights are the caller's. */
#pragma once

#include "common/geometry/character/mover.h"
#include "server/world/world.h"

/* As the op `move`: the input holds until the next, and its jump is tried once, in the next step.
 * False, and nothing changes, if the body is not a character or the input is out of range. */
bool cairn_world_move_character(cairn_world *world, cairn_id body, cairn_character_input input);

typedef struct cairn_world_character {
    cairn_character_state state; /* from which cairn_mover_step goes on as the world will */
    cairn_pose ground_pose;      /* if it has a ground */
} cairn_world_character;

/* False if the body is not a character. */
bool cairn_world_get_character(const cairn_world *world, cairn_id body,
                               cairn_world_character *character);
