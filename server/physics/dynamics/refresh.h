/* Makes a pair's contacts anew, from its shapes. */
#pragma once

#include "server/physics/dynamics/state.h"

typedef struct cairn_fresh_contacts {
    uint32_t count;
    float distance; /* with none, a lower bound on the gap */
    cairn_contact contacts[CAIRN_MAX_MANIFOLDS];
} cairn_fresh_contacts;

/* Gives the new contacts, with the forces of the old, and resets the pair's wear. It changes
 * nothing outside the pair, so pairs may be refreshed on many threads at once. */
void cairn_pair_refresh(const cairn_physics *physics, cairn_pair *pair,
                        cairn_fresh_contacts *fresh);

/* A face of an immovable body that a dynamic one is about to slide onto. */
typedef struct cairn_slope {
    cairn_vec3 outward;
    cairn_vec3 ahead; /* a shift that takes the dynamic body onto it */
} cairn_slope;

/* Makes the touch's contact one with the slope's plane, with no forces. Gives false, and changes
 * nothing, if the shapes do not meet on that plane. */
bool cairn_touch_aim_at_slope(cairn_physics *physics, cairn_touch *touch, cairn_slope slope);

/* Whether a sensing pair overlaps, or passes through an overlap in this step. Otherwise gives a
 * lower bound on its gap. */
bool cairn_pair_senses(const cairn_physics *physics, cairn_pair *pair, float *distance);
