/* Solves a group's joints, one after another. Unlike a contact's, a joint's rows are built anew in
 * every sub-step, since a small error in its arms is plain to see. */
#pragma once

#include "server/physics/solver/joints/rows.h"

/* An implicit spring in one sub-step, after Erin Catto's "Soft Constraints". */
typedef struct cairn_softness {
    float bias_rate; /* per second */
    float leak;      /* the share of the impulse that a sweep forgets; zero if it is rigid */
} cairn_softness;

typedef struct cairn_joint_end {
    uint32_t body;         /* in the solver */
    cairn_transform frame; /* about that body's centre */
} cairn_joint_end;

typedef struct cairn_solver_joint {
    cairn_rows rows;
    cairn_wrench applied; /* in this sub-step */
    cairn_joint *joint;
    cairn_joint_end a, b;
    cairn_vec3 offset; /* from b's centre to a's, when the step began */
    cairn_softness held_softness, sprung_softness;
    float held[6];
    cairn_joint_loads impulses;
    cairn_twist reaction; /* an impulse */
    cairn_twist total;    /* over the step */
} cairn_solver_joint;

void cairn_joints_load(cairn_desk *desk);

/* Begins a sub-step: mends the joints' errors, and points their impulses the new way. */
void cairn_joints_aim(cairn_desk *desk);

void cairn_joints_sweep(cairn_desk *desk);

/* The last sweep of a sub-step, which runs backwards. */
void cairn_joints_conclude(cairn_desk *desk);

/* Passes a bounce on through the rigid joints: one sweep, after they have been braced for it. */
void cairn_joints_brace(cairn_desk *desk);
void cairn_joints_bear_bounce(cairn_desk *desk);

/* Mends the joints once more, and writes their forces back. */
void cairn_joints_store(cairn_desk *desk);
