/* The kernel's table, and its access to single joints. */
#include "server/physics/solver/joints/batch.h"

static size_t batch_size(const cairn_joint_structure *structure)
{
    return sizeof(joint_batch) + structure->rows * sizeof(joint_row) +
           (size_t)lower(structure->rows, 0) * sizeof(lanes) +
           structure->drive_count * sizeof(joint_drive);
}

static cairn_twist mean_reaction(cairn_solver_context *context, uint32_t place)
{
    const joint_job job = job_at(context, place / CAIRN_LANES);
    const int lane = (int)(place % CAIRN_LANES);
    const lanes6 total = lanes6_add(job.batch->total, reaction_of(job));
    const cairn_vec3 force = lanes3_at(total.linear, lane);
    const cairn_vec3 torque = vec3_add(lanes3_at(total.angular, lane),
                                       vec3_cross(lanes3_at(job.batch->pivot, lane), force));
    return cairn_twist_scale((cairn_twist){force, torque}, 1 / context->physics->dt);
}

static cairn_joint_equation equation_on(joint_job job, int row, int lane)
{
    const cairn_vec3 axis = {(float)(row == 0), (float)(row == 1), (float)(row == 2)};
    return (cairn_joint_equation){
        is_world_axis(job, row) ? axis : lanes3_at(job.rows[row].at.direction, lane),
        is_angular(job, row), CAIRN_EQUATION_LOCKED, .shared = 1, .bound = INFINITY};
}

static void get_equations(cairn_solver_context *context, uint32_t place, cairn_solve_level level,
                          cairn_joint_equations *out)
{
    const joint_job job = job_at(context, place / CAIRN_LANES);
    const int lane = (int)(place % CAIRN_LANES);
    const bool is_length = job.structure->layout.type == CAIRN_JOINT_DISTANCE;
    out->arm_a = lanes3_at(job.batch->a.arm, lane);
    out->arm_b = lanes3_at(job.batch->b.arm, lane);
    out->length = is_length ? job.rows[0].at.value[lane] : 0;
    out->is_new = context->substeps_done == 0 && job.batch->is_new[lane] > 0;
    out->count = 0;
    for (int row = 0; row < job.form.locked; row++) {
        cairn_joint_equation *equation = &out->items[out->count++];
        *equation = equation_on(job, row, lane);
        equation->target = -job.rows[row].bias[lane];
        equation->impulse = job.rows[row].impulse[lane];
    }
    for (int i = 0; i < drive_count(job); i++) {
        const cairn_drive_entry entry = job.structure->drives[i];
        const joint_drive *drive = &job.drives[i];
        if (level == CAIRN_SOLVE_POSITIONS && entry.kind != CAIRN_DRIVE_LIMITS) {
            continue;
        }
        cairn_joint_equation *equation = &out->items[out->count++];
        *equation = equation_on(job, entry.row, lane);
        equation->kind = entry.kind;
        equation->shared = entry.shared;
        equation->target = drive->target[lane];
        equation->bound = drive->bound[lane];
        equation->impulse = drive->impulse[lane];
        if (entry.kind == CAIRN_DRIVE_SPRING) {
            equation->compliance = drive->spring.compliance[lane];
        } else if (entry.kind == CAIRN_DRIVE_LIMITS) {
            equation->upper_target = drive->limits.upper_target[lane];
        }
    }
}

/* Other threads may be setting other lanes, so this writes single floats. */
static float *lane_of(lanes *vector, uint32_t place)
{
    return (float *)vector + place % CAIRN_LANES;
}

static void set_impulses(cairn_solver_context *context, uint32_t place, const float impulses[])
{
    const joint_job job = job_at(context, place / CAIRN_LANES);
    for (int row = 0; row < job.form.rows; row++) {
        *lane_of(&job.rows[row].impulse, place) = row < job.form.locked ? impulses[row] : 0;
    }
    for (int i = 0; i < drive_count(job); i++) {
        const float impulse = impulses[job.form.locked + i];
        *lane_of(&job.drives[i].impulse, place) = impulse;
        *lane_of(&job.rows[job.structure->drives[i].row].impulse, place) += impulse;
    }
}

const cairn_joint_kernel CAIRN_WIDE(cairn_joint_kernel) = {
    .width = CAIRN_LANES,
    .batch_size = batch_size,
    .load = CAIRN_WIDE(cairn_joints_load),
    .prepare = CAIRN_WIDE(cairn_joints_prepare),
    .warm_start = CAIRN_WIDE(cairn_joints_warm_start),
    .solve = CAIRN_WIDE(cairn_joints_solve),
    .solve_restitution = CAIRN_WIDE(cairn_joints_solve_restitution),
    .store = CAIRN_WIDE(cairn_joints_store),
    .correct_positions = CAIRN_WIDE(cairn_joints_correct_positions),
    .mean_reaction = mean_reaction,
    .get_equations = get_equations,
    .set_impulses = set_impulses,
};
