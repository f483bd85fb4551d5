/* Mass, axis locks, and how a spinning body's inertia turns it. */
#pragma once

#include "server/physics/bodies/body.h"

/* Kilograms, as if the body were dynamic. */
float cairn_mass_of(const cairn_body_properties *properties);

/* One on each free axis, and zero on each locked one. */
static inline cairn_twist cairn_free_axes(uint8_t locks)
{
    return (cairn_twist){{locks & CAIRN_LOCK_X ? 0.0f : 1.0f, locks & CAIRN_LOCK_Y ? 0.0f : 1.0f,
                          locks & CAIRN_LOCK_Z ? 0.0f : 1.0f},
                         {locks & CAIRN_LOCK_TURN_X ? 0.0f : 1.0f,
                          locks & CAIRN_LOCK_TURN_Y ? 0.0f : 1.0f,
                          locks & CAIRN_LOCK_TURN_Z ? 0.0f : 1.0f}};
}

bool cairn_is_isotropic(const cairn_mat3 *inertia);

/* Along the world's axes, with nothing on the locked ones. */
cairn_mat3 cairn_body_inverse_inertia(const cairn_body *body, cairn_quat rotation);

/* Whether the body's angular velocity changes of itself as it spins. */
static inline bool cairn_body_precesses(const cairn_body *body)
{
    const uint8_t turn_locks = CAIRN_LOCK_TURN_X | CAIRN_LOCK_TURN_Y | CAIRN_LOCK_TURN_Z;
    return !body->isotropic && (body->properties.locks & turn_locks) == 0;
}

/* The mean angular acceleration, over `seconds`, of a body that spins with no torque on it. */
cairn_vec3 cairn_gyroscopic_acceleration(const cairn_mat3 *inertia, cairn_quat rotation,
                                         cairn_vec3 spin, float seconds);

/* Spins a body that nothing touches, keeping its energy and its angular momentum. */
void cairn_spin_freely(const cairn_mat3 *inertia, cairn_quat *rotation, cairn_vec3 *spin,
                       float seconds);

/* The spin that keeps a body's angular momentum through a turn, less any that would add energy. */
cairn_vec3 cairn_spin_after_turn(const cairn_mat3 *inertia, cairn_quat from, cairn_quat to,
                                 cairn_vec3 spin);
