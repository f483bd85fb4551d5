/* The first phase of a step: predicts each awake body's motion, keeps a fat AABB around that, and
 * creates a pair for each two boxes that have come to overlap. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/broadphase/broadphase.h"

typedef struct cairn_bounds_workspace cairn_bounds_workspace;

cairn_bounds_workspace *cairn_bounds_create(void);
void cairn_bounds_destroy(cairn_bounds_workspace *bounds);

/* A proxy, not yet searched, for a body where it stands. */
cairn_proxy cairn_bounds_make_proxy(const cairn_body *body);

/* The box of a shape in the world, rounded outwards. */
cairn_aabb cairn_bounds_of(const cairn_shape *shape, cairn_pose pose);

void cairn_bounds_update(cairn_physics *physics);

/* Whether a body is still within its box. */
bool cairn_bounds_cover(const cairn_physics *physics, uint32_t body);

/* Makes a body's box cover where it now is, for queries between steps. */
void cairn_bounds_refit(cairn_physics *physics, uint32_t body);
