/* The contact solver. The files of this folder are compiled once for each SIMD width. */
#pragma once

#include "server/physics/support/workers.h"

#include <stddef.h>

/* Each pass is a cairn_task on a desk, over batches of one stage. */
typedef struct cairn_contact_kernel {
    uint32_t width;
    size_t batch_sizes[5]; /* by their points */
    size_t extras_size;
    cairn_task *prepare;
    cairn_task *warm_start; /* applies the forces that the last step ended with */
    cairn_task *prepare_and_warm_start;
    cairn_task *damp_rebound;      /* takes back the impulses of rebounds */
    cairn_task *solve_first;       /* the first sweep of a sub-step */
    cairn_task *solve_second;      /* the second */
    cairn_task *correct_positions; /* of overlaps */
    cairn_task *store;
    cairn_task *prepare_restitution;
    cairn_task *solve_restitution;  /* one sweep */
    cairn_task *finish_restitution; /* with its friction */
} cairn_contact_kernel;

extern const cairn_contact_kernel cairn_kernel_4;
extern const cairn_contact_kernel cairn_kernel_8; /* only where CAIRN_HAS_AVX2 is defined */
