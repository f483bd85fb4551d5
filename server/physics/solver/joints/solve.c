/* One iteration on a joint. Its locked rows are solved exactly, as a block, and its drives in turn
 * with those holding, so that a motor or a spring meets the true inertia about its axis:
 *
 *   forward   u ← L⁻¹ u            a free row's rate is now as it will be once the locked ones hold
 *   drives    Δλ = -(u - target) / S, clamped;  u += S Δλ
 *   backward  Δλ = -D⁻¹ u - Lᵀ Δλ  for the locked rows
 *
 * The same steps on displacements correct positions, which adds no velocity (nonlinear
 * Gauss–Seidel, as in Box2D). */
#include "server/physics/solver/disturbance.h"
#include "server/physics/solver/joints/batch.h"

typedef struct row_state {
    lanes rates[CAIRN_COORDINATE_COUNT];
    lanes changes[CAIRN_COORDINATE_COUNT]; /* of the impulses */
} row_state;

CAIRN_INLINE void substitute_forward(joint_job job, row_state *state, int end)
{
    for (int row = 1; row < end; row++) {
        lanes rate = state->rates[row];
        for (int column = 0; column < job.form.locked && column < row; column++) {
            rate -= job.matrix[lower(row, column)] * state->rates[column];
        }
        state->rates[row] = rate;
    }
}

CAIRN_INLINE void substitute_backward(joint_job job, row_state *state, int end)
{
    for (int row = 0; row < job.form.locked; row++) {
        state->changes[row] = -job.matrix[lower(row, row)] * state->rates[row];
    }
    for (int row = end - 1; row >= job.form.locked; row--) {
        for (int column = 0; column < job.form.locked; column++) {
            state->changes[column] -= job.matrix[lower(row, column)] * state->changes[row];
        }
    }
    for (int row = job.form.locked - 1; row > 0; row--) {
        for (int column = 0; column < row; column++) {
            state->changes[column] -= job.matrix[lower(row, column)] * state->changes[row];
        }
    }
}

CAIRN_INLINE void set_impulse(joint_job job, row_state *state, int index, lanes impulse)
{
    const int row = job.structure->drives[index].row;
    const lanes change = impulse - job.drives[index].impulse;
    job.drives[index].impulse = impulse;
    state->changes[row] += change;
    for (int other = job.form.locked; other < job.form.rows; other++) {
        state->rates[other] +=
            job.matrix[other < row ? lower(row, other) : lower(other, row)] * change;
    }
}

CAIRN_INLINE lanes unbounded_impulse(joint_job job, const row_state *state, int index)
{
    const cairn_drive_entry entry = job.structure->drives[index];
    const joint_drive *drive = &job.drives[index];
    lanes error = state->rates[entry.row] - drive->target;
    if (entry.kind == CAIRN_DRIVE_SPRING) {
        error += drive->spring.compliance * drive->impulse;
    }
    return drive->impulse - drive->mass * error;
}

/* Solves drives that share a bound as if they had none, and then shortens their vector to it. */
CAIRN_INLINE void solve_shared(joint_job job, row_state *state, int first, int count)
{
    lanes square = lanes_all(1e-30f);
    for (int i = first; i < first + count; i++) {
        set_impulse(job, state, i, unbounded_impulse(job, state, i));
        square += job.drives[i].impulse * job.drives[i].impulse;
    }
    const lanes scale = lanes_min(job.drives[first].bound / lanes_sqrt(square), lanes_all(1));
    for (int i = first; i < first + count; i++) {
        set_impulse(job, state, i, job.drives[i].impulse * scale);
    }
}

/* The impulse is positive at the lower limit, negative at the upper, and zero between them. */
CAIRN_INLINE lanes limits_impulse(joint_job job, const row_state *state, int index)
{
    const joint_drive *drive = &job.drives[index];
    const lanes rate = state->rates[job.structure->drives[index].row];
    return lanes_positive(drive->impulse - drive->mass * (rate - drive->target)) -
           lanes_positive(drive->mass * (rate - drive->limits.upper_target) - drive->impulse);
}

CAIRN_INLINE void solve_drives(joint_job job, row_state *state, cairn_solve_level level)
{
    for (int i = 0; i < drive_count(job); i += job.structure->drives[i].shared) {
        const cairn_drive_entry entry = job.structure->drives[i];
        if (entry.kind == CAIRN_DRIVE_LIMITS) {
            set_impulse(job, state, i, limits_impulse(job, state, i));
        } else if (level == CAIRN_SOLVE_POSITIONS) {
            continue;
        } else if (entry.shared > 1) {
            solve_shared(job, state, i, entry.shared);
        } else {
            set_impulse(job, state, i,
                        lanes_limit(unbounded_impulse(job, state, i), job.drives[i].bound));
        }
    }
}

/* Gives the largest error that it found in a locked row, as a gap. */
CAIRN_INLINE lanes solve_joint(joint_job job, cairn_solve_level level)
{
    const int offset = level == CAIRN_SOLVE_VELOCITIES ? VELOCITIES : DISPLACEMENTS;
    const pair_motion motion = gather_motion(job.context, job.refs, offset);
    const lanes6 twist = relative_twist(job.batch, &motion);
    row_state state;
    lanes residual = {0};
    for (int row = 0; row < job.form.locked; row++) {
        state.rates[row] = along_row(job, row, &twist) + job.rows[row].bias;
        residual = lanes_max(residual, as_gap(job, row, state.rates[row]));
    }
    for (int row = job.form.locked; row < job.form.rows; row++) {
        state.rates[row] = along_row(job, row, &twist);
        state.changes[row] = (lanes){0};
    }
    substitute_forward(job, &state, job.form.rows);
    solve_drives(job, &state, level);
    substitute_backward(job, &state, job.form.rows);
    for (int row = 0; row < job.form.rows; row++) {
        job.rows[row].impulse += state.changes[row];
    }
    const pair_motion response = response_to(job, sum_rows(job, state.changes, 0, job.form.rows));
    apply_response(job, offset, motion, &response);
    return residual;
}

CAIRN_INLINE void iterate_velocities(joint_job job)
{
    const lanes residual = solve_joint(job, CAIRN_SOLVE_VELOCITIES);
    if (job.context->joints->last_iteration) {
        request_direct_solver(job, lanes_bits(residual > CAIRN_DIRECT_RESIDUAL));
    }
}

CAIRN_INLINE void iterate_positions(joint_job job)
{
    const lanes residual = solve_joint(job, CAIRN_SOLVE_POSITIONS);
    if (job.context->joints->last_iteration) {
        const uint32_t drifted = lanes_bits(job.batch->gap > CAIRN_JOINT_SLOP);
        request_direct_solver(job, lanes_bits(residual > CAIRN_DIRECT_GAP) |
                                       (job.info->was_direct & drifted));
    }
}

/* An impact's impulses are not kept for the warm start. */
CAIRN_INLINE void pass_impact_on(joint_job job)
{
    lanes tolerances = {0};
    if (!find_tolerances(job.context, job.refs, &tolerances)) {
        return;
    }
    const pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    const lanes6 twist = relative_twist(job.batch, &motion);
    row_state state = {0};
    lanes_mask felt = {0};
    for (int row = 0; row < job.form.locked; row++) {
        state.rates[row] = along_row(job, row, &twist);
        felt |=
            (as_gap(job, row, state.rates[row]) > tolerances) & (job.matrix[lower(row, row)] > 0);
    }
    if (!lanes_any(felt)) {
        return;
    }
    disturb(job.context, job.refs, felt, tolerances);
    for (int row = 0; row < job.form.locked; row++) {
        state.rates[row] = lanes_keep(felt, state.rates[row]);
    }
    substitute_forward(job, &state, job.form.locked);
    substitute_backward(job, &state, job.form.locked);
    const lanes6 impulse = sum_rows(job, state.changes, 0, job.form.locked);
    const pair_motion response = response_to(job, impulse);
    job.batch->total = lanes6_add(job.batch->total, impulse);
    apply_response(job, VELOCITIES, motion, &response);
}

CAIRN_DEFINE_JOINT_PASS(cairn_joints_solve, iterate_velocities)
CAIRN_DEFINE_JOINT_PASS(cairn_joints_correct_positions, iterate_positions)
CAIRN_DEFINE_JOINT_PASS(cairn_joints_solve_restitution, pass_impact_on)
