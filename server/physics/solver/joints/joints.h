/* A group's joints in the solver. Like contacts they are coloured, and solved a joint to each SIMD
 * lane. Unlike a contact's, a joint's Jacobian is built anew in every sub-step, since a small error
 * in its arms is plain to see. */
#pragma once

#include "server/physics/solver/context.h"

enum {
    CAIRN_MAX_JOINT_DRIVES = CAIRN_AXIS_COUNT * CAIRN_DRIVE_KINDS
};

typedef struct cairn_drive_entry {
    uint8_t row;
    uint8_t kind;   /* a cairn_drive_kind */
    uint8_t shared; /* how many, from this one on, have one bound on their vector's length */
} cairn_drive_entry;

/* A layout as the rows of a Jacobian: the locked coordinates, then the free ones that have drives,
 * each in their own order. */
typedef struct cairn_joint_structure {
    cairn_joint_layout layout;
    uint8_t rows, locked_rows, drive_count;
    uint8_t coordinates[CAIRN_COORDINATE_COUNT]; /* by row */
    cairn_drive_entry drives[CAIRN_MAX_JOINT_DRIVES];
} cairn_joint_structure;

/* The sets have a bit for each lane. */
typedef struct cairn_joint_batch_info {
    size_t offset; /* in bytes */
    uint32_t structure;
    uint8_t eligible;   /* for the direct solver, as far as is known */
    uint8_t persistent; /* those that ask for it throughout this step */
    uint8_t requests;   /* those that ask for it now */
    uint8_t was_direct; /* those that it has taken in this step */
} cairn_joint_batch_info;

typedef struct cairn_listed_joint {
    cairn_constraint_ref ref;
    uint32_t colour;
    uint32_t place; /* its batch times the width, plus its lane; CAIRN_NO_INDEX if it is broken */
} cairn_listed_joint;

typedef struct cairn_solver_joints {
    const struct cairn_joint_kernel *kernel;
    CAIRN_ARRAY(cairn_listed_joint) listed; /* in order of their slots */
    cairn_index_array by_colour;            /* indices of those */
    CAIRN_ARRAY(cairn_constraint_ref) refs; /* by place */
    CAIRN_ARRAY(cairn_joint_batch_info) infos;
    CAIRN_ARRAY(cairn_joint_structure) structures;
    CAIRN_ARRAY(cairn_index_span) stages; /* of batches; no two joints of a stage share a body */
    char *batches;
    cairn_aligned_scratch batch_memory;
    bool any_breakable;
    bool last_iteration; /* whose residuals may call for the direct solver */
    atomic_bool any_request;
} cairn_solver_joints;

/* Lists, colours and batches the group's joints. The kernel's `load` fills the batches later. */
void cairn_joints_make_batches(cairn_solver_context *context);

void cairn_solver_joints_free(cairn_solver_joints *joints);

/* After the last sub-step: marks those that bore too much as broken, and gives whether any did.
 * With `worst_only` it spares those that may hold once their island's most overloaded are gone. */
bool cairn_joints_mark_broken(cairn_solver_context *context, bool worst_only);
