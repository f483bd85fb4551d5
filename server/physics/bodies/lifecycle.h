/* Adds bodies to the world and removes them, and keeps sleep and caches right when one changes. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/broadphase/broadphase.h"

/* Adds one unused slot. */
void cairn_bodies_add_slot(cairn_physics *physics);

/* Takes a reference to the shape, and derives the mass. */
void cairn_body_assign_properties(cairn_physics *physics, cairn_body *body,
                                  const cairn_body_properties *properties);

/* Gives a filled-in body its node and its island. It still needs a broad-phase proxy. */
void cairn_body_attach(cairn_physics *physics, uint32_t slot, bool awake);

/* Undoes that, and removes its proxy and its pairs. A dynamic body must be awake. */
void cairn_body_detach(cairn_physics *physics, uint32_t slot);

/* Removes a body with its joints, and frees its slot. */
void cairn_body_remove(cairn_physics *physics, uint32_t slot);

/* Wakes a body's island, and restarts the body's sleep timer. */
void cairn_body_reset_sleep(cairn_physics *physics, uint32_t slot);

/* Does that for a body, and for whatever touches it or is joined to it. */
void cairn_body_wake_with_neighbours(cairn_physics *physics, uint32_t slot);

/* Makes the next step generate all of a body's contacts anew. */
void cairn_body_invalidate_contacts(cairn_physics *physics, uint32_t slot);

/* Scales the warm starts of a body's contacts and joints, when its weight has fallen. The old
 * forces would throw it into the air. */
void cairn_body_scale_warm_start(cairn_physics *physics, uint32_t slot, float fraction);

/* The same for every body. */
void cairn_bodies_scale_warm_start(cairn_physics *physics, float fraction);
