/* Moves a group's bodies through the sub-steps. The passes are cairn_tasks on a desk, whose item
 * `i` is solver body `i` + 1. */
#pragma once

#include "server/physics/solver/context.h"

/* What a body needs that its constraints do not. */
typedef struct cairn_integrator_state {
    /* The velocity that forces add in a sub-step. The spare is the share that damping leaves. */
    cairn_quad gain, angular_gain;
    /* During a sub-step, the velocity with no constraints. After it, what they added to that. */
    cairn_quad warm_linear, warm_angular;
    cairn_quat rotation;
    cairn_vec3 turned;       /* the part of the body's turn that `rotation` includes */
    float gyroscopic_energy; /* the energy that precession seems to add, by the inertia that
                                contacts see */
    bool stale;              /* its inertia has turned since it was worked out */
    bool spins_fast;         /* it precesses too fast for one torque to serve the whole step */
} cairn_integrator_state;

/* Makes room for the desk's solver bodies, and sets up the ground. */
void cairn_bodies_allocate(cairn_solver_context *context);

cairn_task cairn_bodies_load;

/* Begins a sub-step: applies the forces, and again what the constraints did in the last one. That
 * is a warm start, at a cost for each body instead of each contact. */
cairn_task cairn_bodies_integrate_velocities;

/* Ends a sub-step. */
cairn_task cairn_bodies_integrate_positions;
cairn_task cairn_bodies_integrate_both;

/* Around a bounce: takes bodies on to its moment, and then back along their new paths. */
cairn_task cairn_bodies_advance_to_impact;
cairn_task cairn_bodies_rewind_from_impact;

/* Brings a body's rotation up to date with its turn. */
cairn_quat cairn_bodies_rotation(cairn_solver_context *context, uint32_t index);

/* Does the same for its inertia, as joints see it. Contacts keep the one from the step's start. */
void cairn_bodies_update_inertia(cairn_solver_context *context, uint32_t index);

/* Moves a body without adding motion. A slender one's spin turns with it, or it would gain energy.
 */
void cairn_bodies_displace(cairn_solver_context *context, uint32_t index, cairn_quad shift,
                           cairn_quad turn);

/* Writes the results to the world. Only for the group's own bodies. */
cairn_task cairn_bodies_store;
