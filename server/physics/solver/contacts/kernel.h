/* The contact solver. The files of this folder are compiled once for each SIMD width. */
#pragma once

#include "server/physics/support/workers.h"

#include <stddef.h>

/* Each pass is a cairn_task on a solver context, over batches of one stage. */
typedef struct cairn_contact_kernel {
    uint32_t width;
    size_t batch_sizes[5]; /* in bytes, by points per manifold */
    size_t extras_size;
    cairn_task *prepare;
    cairn_task *warm_start; /* applies the forces that the last step ended with */
    cairn_task *prepare_and_warm_start;
    cairn_task *damp_rebound;      /* takes back the excess impulse of contacts that spring back */
    cairn_task *solve_first;       /* a sub-step's first iteration, which also sets the bias */
    cairn_task *solve_second;      /* its second, which also detects rebounds */
    cairn_task *correct_positions; /* removes overlap */
    cairn_task *keep_out;          /* of static bodies, after all other corrections */
    cairn_task *store;
    cairn_task *prepare_restitution;
    cairn_task *solve_restitution;  /* one iteration */
    cairn_task *finish_restitution; /* applies the impacts' friction */
} cairn_contact_kernel;

extern const cairn_contact_kernel cairn_kernel_4;
extern const cairn_contact_kernel cairn_kernel_8; /* only where CAIRN_HAS_AVX2 is defined */
