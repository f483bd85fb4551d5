/* Makes a pair's contacts anew, from its shapes. */
#pragma once

#include "server/physics/dynamics/pair.h"

typedef struct cairn_fresh_contacts {
    uint32_t count;
    float distance; /* with none, a lower bound on the gap */
    cairn_contact contacts[CAIRN_MAX_MANIFOLDS];
} cairn_fresh_contacts;

/* Gives the new contacts, with the forces of the old, and resets the pair's wear. It changes
 * nothing outside the pair, so pairs may be refreshed on many threads at once. */
void cairn_pair_refresh(const cairn_physics *physics, cairn_pair *pair,
                        cairn_fresh_contacts *fresh);

/* Whether a sensing pair overlaps, or passes through an overlap in this step. Otherwise gives a
 * lower bound on its gap. */
bool cairn_pair_senses(const cairn_physics *physics, cairn_pair *pair, float *distance);
