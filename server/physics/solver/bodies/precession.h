/* Rotates the bodies that have a gyroscopic term, ω × I ω, and no joints. precession.c is compiled
 * once for each SIMD width.
 *
 * Each sub-step ends in a torque-free rotation, which keeps energy and angular momentum. But a
 * contact keeps the arms and the inertia of the step's start, and a thin pole that has tilted even
 * a little since would turn its own spin into a great speed at its tip. So contacts see ω in a
 * frame that swings with the figure axis, the principal axis whose moment is most unlike the
 * others, and does not spin about it (Résal's frame). There, the arms and the inertia of a round
 * body stay true. If the body pivots on one point, as a top or a rolling coin does, the frame also
 * twists with the line of nodes, so that the normal there stays true as well.
 *
 * With R the body's rotation in that frame, contacts see I^-½ R I^½ ω. For two equal moments that
 * is just R ω. For any others it keeps ωᵀ I ω, so no contact can misjudge the energy. */
#pragma once

#include "server/physics/support/workers.h"

#include <stddef.h>

/* Each pass is a cairn_task on a solver context, over batches of its `precessing` bodies. */
typedef struct cairn_precession_kernel {
    uint32_t width;
    size_t batch_size; /* in bytes */
    cairn_task *load;
    cairn_task *rotate; /* through a sub-step, after its positions are integrated */
    /* Leaves the final rotation in the integrator's state, and ω in the world's frame. */
    cairn_task *finish;
} cairn_precession_kernel;

extern const cairn_precession_kernel cairn_precession_kernel_4;
extern const cairn_precession_kernel cairn_precession_kernel_8;
