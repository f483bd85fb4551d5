/* Turns solver bodies, and makes those with uneven inertia precess without gaining energy. */
#pragma once

#include "server/physics/solver/bodies/bodies.h"

/* Decides how a body will precess in this step. Gives what that adds to its spin in each sub-step,
 * which is nothing for one that whirls or is in flight. */
cairn_vec3 cairn_gyroscopic_begin(cairn_solver_context *context, uint32_t index,
                                  const cairn_body *body);

/* One sub-step's precession of a body that whirls. */
void cairn_gyroscopic_substep(cairn_solver_context *context, uint32_t index);

/* Gives a body, which already has its solved velocities, its final rotation and spin. */
void cairn_rotation_finish(cairn_solver_context *context, uint32_t index, cairn_body *body,
                           cairn_vec3 spin_before);
