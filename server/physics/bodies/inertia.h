/* The mass, inertia and axis locks of a rigid body. */
#pragma once

#include "server/physics/bodies/body.h"

/* Kilograms, as if the body were dynamic. */
float cairn_mass_of(const cairn_body_properties *properties);

/* The shape's measures, with the body's own centre and inertia if it has them. `sweep_radius` is
 * about that centre. The other radii stay the shape's, since they serve as its size. */
cairn_shape_measures cairn_measures_of(const cairn_body_properties *properties);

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

cairn_principal_inertia cairn_principal_inertia_of(const cairn_mat3 *inertia);

/* The world inverse inertia, R I⁻¹ Rᵀ, with zeros on the locked axes. */
cairn_mat3 cairn_body_inverse_inertia(const cairn_body *body, cairn_quat rotation);

/* Whether the gyroscopic term, ω × I ω, applies to the body. */
static inline bool cairn_body_precesses(const cairn_body *body)
{
    const uint8_t turn_locks = CAIRN_LOCK_TURN_X | CAIRN_LOCK_TURN_Y | CAIRN_LOCK_TURN_Z;
    return !body->isotropic && (body->properties.locks & turn_locks) == 0;
}
