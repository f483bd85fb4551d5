/* Which part of a world is worth looking at. */
#pragma once

#include "client/view/scene/stage.h"

/* The bounds of the bodies that move, less a few strays, and of the scenery that stands among them.
 * If nothing moves, those of the scenery, or failing that of the ground. False if there are no
 * bodies. */
bool cairn_stage_subject(const cairn_stage *stage, cairn_bounds *bounds);

/* Turns to glass the walls that hide the place looked at, and the others back to solid. */
void cairn_stage_clear_the_view(cairn_stage *stage, const cairn_viewpoint *viewpoint);
