/* The awake set and the active pairs: the bodies and pairs that a step visits. */
#pragma once

#include "server/physics/contacts/pair.h"

/* Marks one body as awake, and activates its pairs. */
void cairn_awake_set_add(cairn_physics *physics, uint32_t body);

/* Drops the bodies that have stopped or been removed since the last step. */
void cairn_awake_set_compact(cairn_physics *physics);

void cairn_pair_activate(cairn_pairs *pairs, uint32_t index);
void cairn_pairs_activate_all_of(cairn_physics *physics, uint32_t body);

/* Clears the pair's flag, and frees it if it is dead. The caller drops its entry from the list. */
void cairn_pair_deactivate(cairn_physics *physics, uint32_t index);
