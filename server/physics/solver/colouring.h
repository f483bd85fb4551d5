/* Greedy graph colouring of a group's contacts: each takes the lowest colour that neither of its
 * bodies has, so those of one colour can be solved at once. The colours depend on neither the SIMD
 * width nor the threads, and so nor does the result. */
#pragma once

#include "server/physics/solver/context.h"

typedef struct cairn_coloured_contact {
    cairn_constraint_ref ref;
    uint32_t bucket; /* of its colour and size */
} cairn_coloured_contact;

/* Fills the context's `refs`, `batch_points`, `stages` and `contact_totals`. */
void cairn_colour_contacts(cairn_solver_context *context, uint32_t width);
