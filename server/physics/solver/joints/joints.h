/* Solves a group's joints, one after another. Unlike a contact's, a joint's rows are built anew in
 * every sub-step, since a small error in its arms is plain to see. */
#pragma once

#include "server/physics/solver/desk.h"

/* Leaves out those that are torn. */
void cairn_joints_load(cairn_desk *desk);

/* Begins a sub-step: mends the joints' errors, and points their impulses the new way. */
void cairn_joints_aim(cairn_desk *desk);

void cairn_joints_sweep(cairn_desk *desk);

/* Ends a sub-step: a sweep backwards, and then the exact solve of the trees. */
void cairn_joints_conclude(cairn_desk *desk);

/* Passes a bounce on through the rigid joints: one sweep, after they have been braced for it. */
void cairn_joints_brace(cairn_desk *desk);
void cairn_joints_bear_bounce(cairn_desk *desk);

/* After the last sub-step: marks those that bore too much as torn, and gives whether any did. With
 * `worst_only` it spares those that may hold once the most overloaded are gone. */
bool cairn_joints_tear(cairn_desk *desk, bool worst_only);

void cairn_joints_mend(cairn_desk *desk);
void cairn_joints_store(cairn_desk *desk);
