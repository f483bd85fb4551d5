/* How a SIMD batch of constraints reads and writes its bodies. */
#pragma once

#include "server/physics/solver/context.h"
#include "server/physics/support/lanes3.h"

/* The velocities of a constraint's bodies, or their displacements. */
typedef struct pair_motion {
    lanes3 linear_a, angular_a, linear_b, angular_b;
} pair_motion;

enum {
    VELOCITIES = FLOAT_OFFSET(cairn_solver_body, velocity),
    DISPLACEMENTS = FLOAT_OFFSET(cairn_solver_body, delta_position),
    QUAD = 4,
};

CAIRN_INLINE pair_motion gather_motion(const cairn_solver_context *context,
                                       const cairn_constraint_ref *refs, int offset)
{
    const float *a[CAIRN_LANES];
    const float *b[CAIRN_LANES];
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        a[lane] = (const float *)&context->bodies[refs[lane].a];
        b[lane] = (const float *)&context->bodies[refs[lane].b];
    }
    return (pair_motion){
        lanes3_of(lanes_gather(a, offset)), lanes3_of(lanes_gather(a, offset + QUAD)),
        lanes3_of(lanes_gather(b, offset)), lanes3_of(lanes_gather(b, offset + QUAD))};
}

/* Threads share the ground, so writes to it go to a dummy. */
CAIRN_INLINE void scatter_motion(const cairn_solver_context *context,
                                 const cairn_constraint_ref *refs, int offset,
                                 const pair_motion *motion)
{
    cairn_solver_body sink;
    cairn_solver_body *bodies = context->bodies;
    float *a[CAIRN_LANES];
    float *b[CAIRN_LANES];
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        a[lane] = (float *)(refs[lane].a == CAIRN_SOLVER_GROUND ? &sink : &bodies[refs[lane].a]);
        b[lane] = (float *)(refs[lane].b == CAIRN_SOLVER_GROUND ? &sink : &bodies[refs[lane].b]);
    }
    lanes_scatter(a, offset, lanes3_with(motion->linear_a, (lanes){0}));
    lanes_scatter(a, offset + QUAD, lanes3_with(motion->angular_a, (lanes){0}));
    lanes_scatter(b, offset, lanes3_with(motion->linear_b, (lanes){0}));
    lanes_scatter(b, offset + QUAD, lanes3_with(motion->angular_b, (lanes){0}));
}
