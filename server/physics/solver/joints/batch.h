/* One joint in each SIMD lane, all with the same layout.
 *
 * Every row acts on the twist of a's anchor relative to b:
 *   V = va + ωa × ra - vb - ωb × rb,   Ω = ωa - ωb
 * Its rate is u = d · V or d · Ω for its direction d, and its impulse λ is a force or a torque λ d
 * on `a`, with the opposite on `b`. */
#pragma once

#include "server/physics/joints/coordinates.h"
#include "server/physics/solver/joints/kernel.h"
#include "server/physics/solver/motion.h"

/* A twist, or an impulse with its torque about the anchor. */
typedef struct lanes6 {
    lanes3 linear, angular;
} lanes6;

typedef struct joint_side {
    lanes3 anchor; /* from the centre of mass, when the step began */
    lanes3 arm;    /* r */
    lanes3 inverse_mass;
    lanes_symmetric inverse_inertia;
} joint_side;

typedef struct joint_row {
    lanes bias;    /* added to a locked row's rate, which is then made zero */
    lanes impulse; /* of this sub-step, over all its drives */
    joint_coordinate at;
} joint_row;

/* u + compliance × λ = target. See cairn_joint_equation. */
typedef struct joint_drive {
    lanes impulse;
    lanes mass; /* that it meets, with the locked rows holding */
    lanes target;
    lanes bound;
    union {
        struct {
            lanes compliance;
            lanes stiffness, damping, rest;
            lanes tuned_mass; /* which the next two multiply */
            lanes stiffness_per_mass, damping_per_mass;
            lanes_mask may_be_stiff; /* the direct solver will take it, so it needs no damping */
        } spring;
        struct {
            lanes speed, goal;
            lanes wanted; /* the speed that it asks for now */
        } motor;
        struct {
            lanes upper_target;
            lanes low, high;
        } limits;
    };
} joint_drive;

/* What a ball joint's iterations read comes last, next to its rows. */
typedef struct joint_batch {
    pair_motion pending;         /* a warm start that waits for the impacts to be solved */
    lanes_quat frame_a, frame_b; /* in the world, when the step began */
    lanes_quat goal;             /* a ball servo's, within b's frame */
    lanes3 pivot;                /* from the joint's own anchor to the one that is used here */
    lanes angle, outer_angle, camber;
    lanes6 initial; /* the impulse with which the step begins */
    lanes3 offset;  /* from b's centre to a's, when the step began */
    lanes is_new;   /* infinite if it has not been solved yet, and otherwise zero */
    lanes load_per_force, load_per_torque;
    lanes gap;    /* metres, before positions are corrected */
    lanes6 total; /* the impulse of the sub-steps before this one, and of impacts */
    lanes unlocked_inverse_mass;
    lanes size; /* metres: turns a row's radians into a gap */
    joint_side a, b;
    lanes data[]; /* the rows, the matrix and the drives */
} joint_batch;

/* The sizes of a batch. Where they are constants, its loops unroll. */
typedef struct joint_form {
    bool point; /* its first three rows lock the anchors together, along the world's axes */
    int locked, rows;
    bool plain; /* it has those three rows and no more */
} joint_form;

typedef struct joint_job {
    cairn_solver_context *context;
    cairn_joint_batch_info *info;
    const cairn_joint_structure *structure;
    const cairn_constraint_ref *refs;
    joint_batch *batch;
    joint_row *rows;
    /* The lower triangle of K = J M⁻¹ Jᵀ = L D Lᵀ, factorised as far as the locked rows go. Their
     * columns hold L, with D⁻¹ on the diagonal. The rest is the free rows' Schur complement, S. */
    lanes *matrix;
    joint_drive *drives;
    joint_form form;
} joint_job;

CAIRN_INLINE int lower(int row, int column)
{
    return row * (row + 1) / 2 + column;
}

CAIRN_INLINE joint_form form_of(const cairn_joint_structure *structure)
{
    return (joint_form){(structure->layout.locked & CAIRN_TRANSLATIONS) == CAIRN_TRANSLATIONS,
                        structure->locked_rows, structure->rows};
}

CAIRN_INLINE joint_job job_with_form(cairn_solver_context *context, size_t index, joint_form form)
{
    if (form.locked > form.rows || (form.point && form.locked < 3)) {
        __builtin_unreachable();
    }
    const cairn_solver_joints *joints = context->joints;
    cairn_joint_batch_info *info = &joints->infos.items[index];
    joint_batch *batch = (joint_batch *)(joints->batches + info->offset);
    joint_row *rows = (joint_row *)batch->data;
    lanes *matrix = (lanes *)(rows + form.rows);
    return (joint_job){context,
                       info,
                       &joints->structures.items[info->structure],
                       joints->refs.items + index * CAIRN_LANES,
                       batch,
                       rows,
                       matrix,
                       (joint_drive *)(matrix + lower(form.rows, 0)),
                       form};
}

CAIRN_INLINE joint_form form_at(const cairn_solver_context *context, size_t index)
{
    const cairn_solver_joints *joints = context->joints;
    return form_of(&joints->structures.items[joints->infos.items[index].structure]);
}

CAIRN_INLINE joint_job job_at(cairn_solver_context *context, size_t index)
{
    return job_with_form(context, index, form_at(context, index));
}

/* Balls and hinges get code of their own, from the same source. */
CAIRN_INLINE void for_each_joint_batch(cairn_solver_context *context, uint32_t begin, uint32_t end,
                                       void work(joint_job job))
{
    for (size_t i = begin; i < end; i++) {
        const joint_form form = form_at(context, i);
        if (form.point && form.rows == 3) {
            work(job_with_form(context, i, (joint_form){true, 3, 3, true}));
        } else if (form.point && form.locked == 3) {
            work(job_with_form(context, i, (joint_form){true, 3, form.rows}));
        } else if (form.point && form.locked == 5) {
            work(job_with_form(context, i, (joint_form){true, 5, form.rows}));
        } else {
            work(job_with_form(context, i, form));
        }
    }
}

#define CAIRN_DEFINE_JOINT_PASS(name, work)                                                        \
    void CAIRN_WIDE(name)(void *context, uint32_t begin, uint32_t end, uint32_t worker)            \
    {                                                                                              \
        (void)worker;                                                                              \
        for_each_joint_batch(context, begin, end, work);                                           \
    }

CAIRN_INLINE int drive_count(joint_job job)
{
    return job.form.plain ? 0 : job.structure->drive_count;
}

CAIRN_INLINE bool is_world_axis(joint_job job, int row)
{
    return job.form.point && row < 3;
}

CAIRN_INLINE bool is_angular(joint_job job, int row)
{
    return job.form.point ? row >= 3 : job.structure->coordinates[row] >= CAIRN_AXIS_ROTATION_X;
}

/* A twist's rate along a row. */
CAIRN_INLINE lanes along_row(joint_job job, int row, const lanes6 *twist)
{
    if (is_world_axis(job, row)) {
        return lanes3_component(twist->linear, row);
    }
    const lanes3 direction = job.rows[row].at.direction;
    return is_angular(job, row) ? lanes3_dot(direction, twist->angular)
                                : lanes3_dot(direction, twist->linear);
}

CAIRN_INLINE lanes impulse_of_row(joint_job job, const lanes impulses[], int row)
{
    return impulses ? impulses[row] : job.rows[row].impulse;
}

/* Jᵀ λ over some rows. With NULL for `impulses`, it takes the rows' own. */
CAIRN_INLINE lanes6 sum_rows(joint_job job, const lanes impulses[], int first, int end)
{
    lanes6 sum = {0};
    if (is_world_axis(job, first)) {
        sum.linear = (lanes3){impulse_of_row(job, impulses, 0), impulse_of_row(job, impulses, 1),
                              impulse_of_row(job, impulses, 2)};
        first = 3;
    }
    for (int row = first; row < end; row++) {
        const lanes3 part =
            lanes3_scale(job.rows[row].at.direction, impulse_of_row(job, impulses, row));
        if (is_angular(job, row)) {
            sum.angular = lanes3_add(sum.angular, part);
        } else {
            sum.linear = lanes3_add(sum.linear, part);
        }
    }
    return sum;
}

/* All that the joint exerts in this sub-step. */
CAIRN_INLINE lanes6 reaction_of(joint_job job)
{
    return sum_rows(job, NULL, 0, job.form.rows);
}

CAIRN_INLINE lanes6 lanes6_add(lanes6 a, lanes6 b)
{
    return (lanes6){lanes3_add(a.linear, b.linear), lanes3_add(a.angular, b.angular)};
}

CAIRN_INLINE lanes6 relative_twist(const joint_batch *self, const pair_motion *motion)
{
    return (lanes6){
        lanes3_sub(lanes3_add(motion->linear_a, lanes3_cross(motion->angular_a, self->a.arm)),
                   lanes3_add(motion->linear_b, lanes3_cross(motion->angular_b, self->b.arm))),
        lanes3_sub(motion->angular_a, motion->angular_b)};
}

/* M⁻¹ Jᵀ λ, with b's part yet to be negated. */
CAIRN_INLINE pair_motion response_to(joint_job job, lanes6 impulse)
{
    const joint_batch *self = job.batch;
    lanes3 on_a = lanes3_cross(self->a.arm, impulse.linear);
    lanes3 on_b = lanes3_cross(self->b.arm, impulse.linear);
    if (!job.form.plain) {
        on_a = lanes3_add(on_a, impulse.angular);
        on_b = lanes3_add(on_b, impulse.angular);
    }
    return (pair_motion){lanes3_mul(self->a.inverse_mass, impulse.linear),
                         lanes_symmetric_apply(&self->a.inverse_inertia, on_a),
                         lanes3_mul(self->b.inverse_mass, impulse.linear),
                         lanes_symmetric_apply(&self->b.inverse_inertia, on_b)};
}

CAIRN_INLINE void apply_response(joint_job job, int offset, pair_motion motion,
                                 const pair_motion *response)
{
    motion = (pair_motion){lanes3_add(motion.linear_a, response->linear_a),
                           lanes3_add(motion.angular_a, response->angular_a),
                           lanes3_sub(motion.linear_b, response->linear_b),
                           lanes3_sub(motion.angular_b, response->angular_b)};
    scatter_motion(job.context, job.refs, offset, &motion);
}

/* In metres, or metres a second. */
CAIRN_INLINE lanes as_gap(joint_job job, int row, lanes error)
{
    return is_angular(job, row) ? lanes_abs(error) * job.batch->size : lanes_abs(error);
}

CAIRN_INLINE void request_direct_solver(joint_job job, uint32_t lane_bits)
{
    if ((lane_bits & job.info->eligible) != 0) {
        job.info->requests |= (uint8_t)(lane_bits & job.info->eligible);
        cairn_set_shared_flag(&job.context->joints->any_request);
    }
}

cairn_task CAIRN_WIDE(cairn_joints_load);
cairn_task CAIRN_WIDE(cairn_joints_prepare);
cairn_task CAIRN_WIDE(cairn_joints_warm_start);
cairn_task CAIRN_WIDE(cairn_joints_solve);
cairn_task CAIRN_WIDE(cairn_joints_solve_restitution);
cairn_task CAIRN_WIDE(cairn_joints_store);
cairn_task CAIRN_WIDE(cairn_joints_correct_positions);
