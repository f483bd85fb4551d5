/* Which bodies a client may learn of. Each function takes NULL for a client that sees all.
 *
 * A body is in sight if it shares a layer with the client and, under a radius, is the player's own
 * or has a shape that comes within that radius of the avatar's origin. */
#pragma once

#include "proto/stream/focus.h"
#include "server/world/simulation/simulation.h"

/* Whether it can hide anything of this simulation. */
bool cairn_sight_hides_any(const cairn_sight *sight, const cairn_simulation *sim);

/* For a body that is not, or no longer, as the simulation has it. Without a pose, it is beyond any
 * radius. */
bool cairn_sight_shows_at(const cairn_sight *sight, const cairn_simulation *sim,
                          const cairn_metadata *metadata, const cairn_pose *pose);

/* True of CAIRN_NO_ID, which stands for the world in a joint or an event. */
bool cairn_sight_shows(const cairn_sight *sight, const cairn_simulation *sim, cairn_id body);

/* A joint is in sight if both of its bodies are. False if it is gone. */
bool cairn_sight_shows_joint(const cairn_sight *sight, const cairn_simulation *sim,
                             const cairn_simulation_joint *joint);
