/* Bodies joining and leaving the world, and the changes that must wake them and their neighbours.
 */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/broadphase/broadphase.h"

/* Adds one unused slot. */
void cairn_bodies_add_slot(cairn_physics *physics);

/* Takes a reference to the shape, and derives the mass. */
void cairn_body_assign_properties(cairn_body *body, const cairn_body_properties *properties);

/* Gives a filled-in body its seat and its island. It still needs a proxy. */
void cairn_body_attach(cairn_physics *physics, uint32_t slot, bool awake);

/* Undoes that, and removes its proxy and its pairs. A dynamic body must be awake. */
void cairn_body_detach(cairn_physics *physics, uint32_t slot);

/* Removes a body with its joints, and frees its slot. */
void cairn_body_remove(cairn_physics *physics, uint32_t slot);

/* Wakes a body, or restarts its sleep timer. */
void cairn_body_reset_sleep(cairn_physics *physics, uint32_t slot);

/* Stirs a body and whatever rests on it or is joined to it. */
void cairn_body_wake_with_neighbours(cairn_physics *physics, uint32_t slot);

/* Makes the next step look afresh at all of a body's pairs. */
void cairn_body_invalidate_contacts(cairn_physics *physics, uint32_t slot);

/* Keeps only a share of the forces on a body whose weight has fallen, or they would throw it. */
void cairn_body_scale_warm_start(cairn_physics *physics, uint32_t slot, float fraction);

/* The same for every body. */
void cairn_bodies_scale_warm_start(cairn_physics *physics, float fraction);
