/* The solve phase of a step: solves the contacts and joints, and moves the dynamic bodies. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_solver cairn_solver;

/* NULL if this processor lacks the instructions asked for. */
const struct cairn_contact_kernel *cairn_solver_find_kernel(cairn_simd simd);

cairn_solver *cairn_solver_create(uint32_t threads);
void cairn_solver_destroy(cairn_solver *solver);

/* Packs the awake islands into groups, for cairn_solver_run. */
void cairn_solver_make_plan(cairn_physics *physics);

void cairn_solver_run(cairn_physics *physics);
