/* Contact generation: runs the collision code on a pair's shapes, and makes contacts of the
 * result. */
#pragma once

#include "server/physics/state.h"

typedef struct cairn_new_contacts {
    uint32_t count;
    float distance; /* with none, a lower bound on the gap */
    cairn_contact contacts[CAIRN_MAX_MANIFOLDS];
} cairn_new_contacts;

/* Fills `fresh`, warm-started from the old contacts, and resets the pair's `reuse_distance`. It
 * changes nothing outside the pair, so it may run on many threads at once. */
void cairn_pair_generate_contacts(const cairn_physics *physics, cairn_pair *pair,
                                  cairn_new_contacts *fresh);

/* The same for two bodies that nothing can deflect, with the gaps of the step's end. */
void cairn_pair_generate_final_contacts(const cairn_physics *physics, cairn_pair *pair,
                                        cairn_new_contacts *fresh);
