/* The bounds that the camera frames, and the walls that occlude its target. */
#pragma once

#include "client/view/scene/scene.h"

cairn_view_bounds cairn_view_bounds_merge(cairn_view_bounds a, cairn_view_bounds b);

/* The length of the diagonal. */
float cairn_view_bounds_size(cairn_view_bounds bounds);

/* The bounds of the bodies that move, less a few outliers, down to the ground, and with the scenery
 * that stands among them. If nothing moves, those of the scenery, or failing that of the ground.
 * False if there are no bodies. */
bool cairn_view_scene_bounds_of_interest(const cairn_view_scene *scene, cairn_view_bounds *bounds);

/* Makes the walls that occlude the camera's target transparent, and the others opaque. */
void cairn_view_scene_fade_occluders(cairn_view_scene *scene, const cairn_viewpoint *viewpoint);
