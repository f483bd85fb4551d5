/* Which part of a world is worth looking at. */
#pragma once

#include "client/view/scene/stage.h"

cairn_bounds cairn_bounds_merge(cairn_bounds a, cairn_bounds b);

/* The length of the diagonal. */
float cairn_bounds_size(cairn_bounds bounds);

/* The bounds of the bodies that move, less a few strays, down to the ground, and with the scenery
 * that stands among them. If nothing moves, those of the scenery, or failing that of the ground.
 * False if there are no bodies. */
bool cairn_stage_subject(const cairn_stage *stage, cairn_bounds *bounds);

/* Turns to glass the walls that hide the place looked at, and the others back to solid. */
void cairn_stage_clear_the_view(cairn_stage *stage, const cairn_viewpoint *viewpoint);
