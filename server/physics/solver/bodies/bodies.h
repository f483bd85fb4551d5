/* Integrates a group's bodies. Each pass is a cairn_task on a solver context, whose item `i` is
 * solver body `i` + 1. */
#pragma once

#include "server/physics/solver/context.h"

/* What the integrator needs of a body, and its constraints do not. */
typedef struct cairn_integrator_state {
    /* The velocity that forces add in a sub-step, h M⁻¹ f. w is the damping factor. */
    cairn_quad gain, angular_gain;
    /* During a sub-step, the velocity before any constraint. After it, what the constraints added,
     * which warm-starts the next. */
    cairn_quad warm_linear, warm_angular;
    cairn_quat rotation;
    bool precesses; /* precession.c rotates it */
} cairn_integrator_state;

/* Allocates the context's solver bodies, and sets up the ground. */
void cairn_bodies_allocate(cairn_solver_context *context);

cairn_task cairn_bodies_load;

/* After loading: lists the bodies that precess, and allocates their batches. */
void cairn_bodies_list_precessing(cairn_solver_context *context);

/* Begins a sub-step: applies the forces, damping and the warm start. */
cairn_task cairn_bodies_integrate_velocities;

/* Ends a sub-step. The second also begins the next, in one pass, if no body precesses. */
cairn_task cairn_bodies_integrate_positions;
cairn_task cairn_bodies_integrate_both;

/* Moves bodies on to their time of impact, and afterwards back along their new velocities, so that
 * integrating the whole sub-step leaves them where the bounce would. */
cairn_task cairn_bodies_advance_to_impact;
cairn_task cairn_bodies_rewind_from_impact;

/* Writes the results to the world. Only for the group's own bodies. */
cairn_task cairn_bodies_store;
