/* Bodies joining and leaving the world, and the changes that must wake them and their neighbours.
 */
#pragma once

#include "server/physics/broadphase/broadphase.h"
#include "server/physics/dynamics/body.h"

/* Adds one unused slot. */
void cairn_roll_extend(cairn_physics *physics);

/* Takes a reference to the shape, and derives the mass. */
void cairn_body_adopt(cairn_body *body, const cairn_body_properties *properties);

/* Gives a filled-in body its seat and its island. It still needs a proxy. */
void cairn_roll_seat(cairn_physics *physics, uint32_t slot, bool awake);

/* Undoes that, and removes its proxy and its pairs. A dynamic body must be awake. */
void cairn_roll_unseat(cairn_physics *physics, uint32_t slot);

/* Removes a body with its joints, and frees its slot. */
void cairn_roll_remove(cairn_physics *physics, uint32_t slot);

/* Wakes a body, or restarts its sleep timer. */
void cairn_body_stir(cairn_physics *physics, uint32_t slot);

/* Stirs a body and whatever rests on it or is joined to it. */
void cairn_body_disturb(cairn_physics *physics, uint32_t slot);

/* Makes the next step look afresh at all of a body's pairs. */
void cairn_body_forget_contacts(cairn_physics *physics, uint32_t slot);

/* Keeps only a share of the forces on a body whose weight has fallen, or they would throw it. */
void cairn_body_relieve(cairn_physics *physics, uint32_t slot, float share);

/* The same for every body. */
void cairn_bodies_relieve(cairn_physics *physics, float share);
