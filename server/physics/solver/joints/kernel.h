/* The joint solver's SIMD passes. The files that implement them are compiled once for each width.
 */
#pragma once

#include "server/physics/solver/joints/joints.h"

/* A joint's rows are solved for velocities in each sub-step, and for displacements after the last.
 */
typedef enum cairn_solve_level {
    CAIRN_SOLVE_VELOCITIES,
    CAIRN_SOLVE_POSITIONS,
} cairn_solve_level;

enum {
    CAIRN_EQUATION_LOCKED = CAIRN_DRIVE_KINDS,
    CAIRN_MAX_JOINT_EQUATIONS = CAIRN_MAX_JOINT_DRIVES
};

/* A locked row or a drive, for the direct solver: rate + compliance × impulse = target, while the
 * impulse is within ±`bound`. Limits keep the rate from `target` to `upper_target` instead. */
typedef struct cairn_joint_equation {
    cairn_vec3 direction;
    bool angular;
    uint8_t kind;   /* a cairn_drive_kind, or CAIRN_EQUATION_LOCKED */
    uint8_t shared; /* see cairn_drive_entry */
    float target, upper_target, compliance, bound;
    float impulse;
} cairn_joint_equation;

typedef struct cairn_joint_equations {
    cairn_vec3 arm_a, arm_b;
    float length; /* a distance joint's, and otherwise zero */
    bool is_new;  /* this is its first sub-step */
    uint32_t count;
    cairn_joint_equation items[CAIRN_MAX_JOINT_EQUATIONS];
} cairn_joint_equations;

/* Each pass is a cairn_task on a solver context, over batches. Those marked "staged" write to the
 * bodies, so they must be run a stage at a time. */
typedef struct cairn_joint_kernel {
    uint32_t width;
    size_t (*batch_size)(const cairn_joint_structure *structure);
    cairn_task *load;
    /* Staged. Builds a sub-step's rows, and warm-starts them unless the group has impacts. */
    cairn_task *prepare;
    cairn_task *warm_start;        /* staged; for after the impacts */
    cairn_task *solve;             /* staged */
    cairn_task *solve_restitution; /* staged; passes an impact on through the locked rows */
    cairn_task *store;             /* also builds the rows for correcting positions */
    cairn_task *correct_positions; /* staged */
    /* For one joint, by its place. */
    cairn_twist (*mean_reaction)(cairn_solver_context *context, uint32_t place);
    void (*get_equations)(cairn_solver_context *context, uint32_t place, cairn_solve_level level,
                          cairn_joint_equations *equations);
    void (*set_impulses)(cairn_solver_context *context, uint32_t place, const float impulses[]);
} cairn_joint_kernel;

extern const cairn_joint_kernel cairn_joint_kernel_4;
extern const cairn_joint_kernel cairn_joint_kernel_8; /* only where CAIRN_HAS_AVX2 is defined */
