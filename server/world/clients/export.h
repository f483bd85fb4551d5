/* Writes a simulation as a scene. It copies the simulation at once, and then encodes the copy in
 * slices, so the result shows one tick while the world goes on. */
#pragma once

#include "server/world/definition/player_settings.h"
#include "server/world/simulation/visibility.h"

typedef struct cairn_export cairn_export;

/* Leaves out what `sight` hides, unless that is NULL. */
cairn_export *cairn_export_begin(const cairn_simulation *sim, const cairn_player_settings *players,
                                 const cairn_sight *sight, cairn_work *work);

/* Encodes the next slice. True once there is no more. */
bool cairn_export_continue(cairn_export *export, cairn_work *work);

/* What is encoded so far, and in the end one msgpack map. */
cairn_bytes cairn_export_bytes(const cairn_export *export);

void cairn_export_free(cairn_export *export);
