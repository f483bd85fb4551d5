/* Rotates solver bodies, with the gyroscopic term of Euler's equations, I ω' = τ - ω × I ω. The
 * term is zero for an isotropic body, and tracking.c rotates jointed ones. Any other gets
 * it in one of three ways:
 *   constrained and slow  once a step, spread over the sub-steps like a torque
 *   constrained and fast  in every sub-step (`spins_fast`)
 *   in flight             after the sub-steps, as a torque-free rotation */
#pragma once

#include "server/physics/solver/bodies/bodies.h"

/* Chooses the way. Returns the angular velocity to add in each sub-step: zero but for the first. */
cairn_vec3 cairn_gyroscopic_begin(cairn_solver_context *context, uint32_t index,
                                  const cairn_body *body);

/* One sub-step of the gyroscopic term, for a body that `spins_fast`. */
void cairn_gyroscopic_substep(cairn_solver_context *context, uint32_t index);

/* Gives a body, which already has its solved velocities, its final rotation and angular
 * velocity. */
void cairn_rotation_finish(cairn_solver_context *context, uint32_t index, cairn_body *body,
                           cairn_vec3 spin_before);
