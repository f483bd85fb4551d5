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

/* A face of an immovable body that a dynamic one is about to slide onto. */
typedef struct cairn_slope {
    cairn_vec3 outward;
    cairn_vec3 ahead; /* a shift that takes the dynamic body onto it */
} cairn_slope;

/* Replaces the contact by an unloaded one with the slope's plane. Returns false, and changes
 * nothing, if the shapes do not meet on that plane. */
bool cairn_contact_move_to_slope(cairn_physics *physics, cairn_active_contact *active,
                                 cairn_slope slope);

/* Whether a sensor pair overlaps, or passes through an overlap in this step. Otherwise sets a lower
 * bound on its gap. */
bool cairn_pair_test_sensor(const cairn_physics *physics, cairn_pair *pair, float *distance);
