/* Moves a group's bodies through the sub-steps. The passes are cairn_tasks on a desk, whose item
 * `i` is solver body `i` + 1. */
#pragma once

#include "server/physics/solver/desk.h"

/* What a body needs that its constraints do not. */
typedef struct cairn_solver_drive {
    /* The velocity that forces add in a sub-step. The spare is the share that damping leaves. */
    cairn_quad gain, spin_gain;
    /* During a sub-step, the velocity with no constraints. After it, what they added to that. */
    cairn_quad push, spin_push;
    cairn_quat rotation;
    cairn_vec3 turned; /* the part of the body's turn that `rotation` includes */
    float phantom; /* the energy that precession seems to add, by the inertia that contacts see */
    bool stale;    /* its inertia has turned since it was worked out */
    bool whirls;   /* it precesses too fast for one torque to serve the whole step */
} cairn_solver_drive;

/* Makes room for the desk's solver bodies, and sets up the ground. */
void cairn_bodies_allot(cairn_desk *desk);

cairn_task cairn_bodies_load;

/* Begins a sub-step: applies the forces, and again what the constraints did in the last one. That
 * is a warm start, at a cost for each body instead of each contact. */
cairn_task cairn_bodies_accelerate;

/* Ends a sub-step. */
cairn_task cairn_bodies_move;
cairn_task cairn_bodies_move_and_accelerate;

/* Around a bounce: takes bodies on to its moment, and then back along their new paths. */
cairn_task cairn_bodies_reach_bounce;
cairn_task cairn_bodies_leave_bounce;

/* Brings a body's rotation up to date with its turn. */
cairn_quat cairn_bodies_rotation(cairn_desk *desk, uint32_t index);

/* Does the same for its inertia, as joints see it. Contacts keep the one from the step's start. */
void cairn_bodies_turn_inertia(cairn_desk *desk, uint32_t index);

/* Moves a body without adding motion. A slender one's spin turns with it, or it would gain energy.
 */
void cairn_bodies_displace(cairn_desk *desk, uint32_t index, cairn_quad shift, cairn_quad turn);

/* Writes the results to the world. Only for the group's own bodies. */
cairn_task cairn_bodies_store;
