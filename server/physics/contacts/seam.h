/* Removes ghost collisions at the flush seam between two immovable bodies. A body that slides on
 * the first is sunk into it by the slop, and so would hit the side of the second. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_seams cairn_seams;

cairn_seams *cairn_seams_create(void);
void cairn_seams_destroy(cairn_seams *seams);

/* Disables the active contacts that lie on a seam, and moves those at a ramp's foot to its face. */
void cairn_seams_smooth(cairn_physics *physics);
