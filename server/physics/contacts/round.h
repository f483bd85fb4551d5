/* What a contact must know of a round body, for whose rim its few points only stand. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/contacts/contact.h"

/* A body of revolution that turns about its own axis carries one side of its rim downwards, yet the
 * rim stays where it is. Widens each gap by what that turn would seem to close in `dt` seconds.
 * `outward` is the contact's normal, turned to point away from this body. */
void cairn_contact_discount_spin(cairn_contact *contact, const cairn_body *body, cairn_vec3 outward,
                                 float dt);
