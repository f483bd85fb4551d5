/* Solves a group's joints, one after another. Unlike a contact's, a joint's rows are built anew in
 * every sub-step, since a small error in its arms is plain to see. */
#pragma once

#include "server/physics/solver/context.h"

/* Leaves out those that are torn. */
void cairn_joints_load(cairn_solver_context *context);

/* Begins a sub-step: mends the joints' errors, and points their impulses the new way. */
void cairn_joints_prepare_substep(cairn_solver_context *context);

void cairn_joints_solve_first(cairn_solver_context *context);

/* Ends a sub-step: a sweep backwards, and then the exact solve of the trees. */
void cairn_joints_solve_second(cairn_solver_context *context);

/* Passes a bounce on through the rigid joints: one sweep, after they have been braced for it. */
void cairn_joints_prepare_restitution(cairn_solver_context *context);
void cairn_joints_solve_restitution(cairn_solver_context *context);

/* After the last sub-step: marks those that bore too much as torn, and gives whether any did. With
 * `worst_only` it spares those that may hold once the most overloaded are gone. */
bool cairn_joints_mark_broken(cairn_solver_context *context, bool worst_only);

void cairn_joints_correct_positions(cairn_solver_context *context);
void cairn_joints_store(cairn_solver_context *context);
