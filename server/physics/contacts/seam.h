/* Keeps a body from catching on the flush seam between two immovable ones. A body that slides on
 * the first is a little sunk into it, and so meets the side of the second. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_seams cairn_seams;

cairn_seams *cairn_seams_create(void);
void cairn_seams_destroy(cairn_seams *seams);

/* Marks the touches that lie on a seam as not to be solved. */
void cairn_seams_smooth(cairn_physics *physics);
