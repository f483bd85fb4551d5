/* Makes and frees a solver context, and picks its kernels. */
#pragma once

#include "server/physics/solver/context.h"

/* The context must be zeroed. */
void cairn_solver_context_init(cairn_solver_context *context);
void cairn_solver_context_free(cairn_solver_context *context);

/* Gives the context the joint and body kernels of this SIMD width. */
void cairn_solver_context_choose_kernels(cairn_solver_context *context, uint32_t width);
