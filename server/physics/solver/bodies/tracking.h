/* Keeps the rotation and the world inertia of tracked bodies up to date through the sub-steps, a
 * run of consecutive solver bodies at a time. tracking.c is compiled once for each SIMD width. */
#pragma once

#include "server/physics/support/workers.h"

#include <stddef.h>

/* Each pass is a cairn_task on a solver context, whose item `i` is solver body `i` + 1. A range
 * must begin at a multiple of the width. */
typedef struct cairn_tracking_kernel {
    uint32_t width;
    size_t batch_size; /* in bytes */
    cairn_task *load;
    cairn_task *rotate;           /* through a sub-step, after its positions are integrated */
    cairn_task *take_corrections; /* applies those made since, with no time passing */
} cairn_tracking_kernel;

extern const cairn_tracking_kernel cairn_tracking_kernel_4;
extern const cairn_tracking_kernel cairn_tracking_kernel_8;
