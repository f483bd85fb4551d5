/* Ends a step for joints: writes their forces back, and turns their rows from velocities to
 * displacements, for correcting positions. */
#include "server/physics/solver/joints/rows.h"

/* What a step's sub-steps found, in N and N·m. */
typedef struct joint_outcome {
    lanes6 reaction;
    lanes specific_load;
    lanes_mask motor_runs;
} joint_outcome;

/* A spring's force needs no iterations to carry it, so it does not count. */
CAIRN_INLINE lanes specific_load_of(joint_job job, lanes6 impulse)
{
    if (!job.form.plain && job.structure->layout.drives[CAIRN_DRIVE_SPRING] != 0) {
        lanes opposite[CAIRN_COORDINATE_COUNT] = {0};
        for (int i = 0; i < drive_count(job); i++) {
            if (job.structure->drives[i].kind == CAIRN_DRIVE_SPRING) {
                opposite[job.structure->drives[i].row] = -job.drives[i].impulse;
            }
        }
        impulse = lanes6_add(impulse, sum_rows(job, opposite, job.form.locked, job.form.rows));
    }
    return (job.batch->load_per_force * lanes3_length(impulse.linear) +
            job.batch->load_per_torque * lanes3_length(impulse.angular)) *
           (1 / job.context->substep);
}

/* A motor that has arrived, or has stalled against a limit or a load, drives nothing. */
CAIRN_INLINE lanes_mask any_motor_runs(joint_job job)
{
    lanes_mask runs = {0};
    for (int i = 0; i < drive_count(job); i += job.structure->drives[i].shared) {
        const cairn_drive_entry entry = job.structure->drives[i];
        if (entry.kind != CAIRN_DRIVE_MOTOR) {
            continue;
        }
        lanes impulse_square = {0};
        lanes speed = {0};
        for (int k = i; k < i + entry.shared; k++) {
            impulse_square += job.drives[k].impulse * job.drives[k].impulse;
            speed += lanes_abs(job.drives[k].motor.wanted);
        }
        const bool is_servo = cairn_has_coordinate(job.structure->layout.servos,
                                                   job.structure->coordinates[entry.row]);
        runs |= (speed > (is_servo ? CAIRN_SERVO_ARRIVED : 0.0f)) &
                (lanes_sqrt(impulse_square) < 0.999f * job.drives[i].bound);
    }
    return runs;
}

CAIRN_INLINE joint_outcome outcome_of(joint_job job)
{
    const lanes rate = lanes_all(1 / job.context->substep);
    const lanes6 impulse = reaction_of(job);
    const lanes3 torque =
        lanes3_add(impulse.angular, lanes3_cross(job.batch->pivot, impulse.linear));
    return (joint_outcome){{lanes3_scale(impulse.linear, rate), lanes3_scale(torque, rate)},
                           specific_load_of(job, impulse),
                           any_motor_runs(job)};
}

static void store_drives(joint_job job)
{
    const float dt = job.context->physics->dt;
    for (int i = 0; i < drive_count(job); i++) {
        const cairn_drive_entry entry = job.structure->drives[i];
        const int coordinate = job.structure->coordinates[entry.row];
        const joint_drive *drive = &job.drives[i];
        const lanes force = drive->impulse * (1 / job.context->substep);
        lanes mass = {0};
        if (entry.kind == CAIRN_DRIVE_SPRING) {
            const lanes measured = lanes_reciprocal(inverse_mass_of_row(job, entry.row));
            const lanes fraction = lanes_min(
                drive->spring.damping_per_mass * (CAIRN_SPRING_RETUNING * dt), lanes_all(1));
            mass = drive->spring.tuned_mass + fraction * (measured - drive->spring.tuned_mass);
        }
        for (int lane = 0; lane < CAIRN_LANES && job.refs[lane].index != CAIRN_NO_INDEX; lane++) {
            cairn_joint_results *solved =
                &job.context->physics->joints.all.items[job.refs[lane].index].solved;
            solved->forces[entry.kind][coordinate] = force[lane];
            if (entry.kind == CAIRN_DRIVE_SPRING) {
                solved->spring_masses[coordinate] = mass[lane];
            }
        }
    }
}

CAIRN_INLINE lanes error_of_row(joint_job job, const row_inputs *in, int row, lanes rest)
{
    return is_world_axis(job, row) ? lanes3_component(in->pose.separation, row)
                                   : job.rows[row].at.value - rest;
}

/* A rod's length; every other locked row belongs at zero. */
CAIRN_INLINE lanes locked_rest(joint_job job)
{
    lanes rest = {0};
    if (!job.form.point && job.structure->layout.type == CAIRN_JOINT_DISTANCE) {
        for (int lane = 0; lane < CAIRN_LANES && job.refs[lane].index != CAIRN_NO_INDEX; lane++) {
            rest[lane] = job.context->physics->joints.all.items[job.refs[lane].index].def.rest;
        }
    }
    return rest;
}

/* With Δ the bodies' displacement and Δ₀ that before any correction, a locked row with the error C
 * asks for C + J (Δ - Δ₀) = 0. Limits ask the same of low ≤ x + J (Δ - Δ₀) ≤ high. */
CAIRN_INLINE void prepare_corrections(joint_job job)
{
    row_inputs in;
    build_rows(job, &in, true);
    factorise(job);
    const lanes6 uncorrected = incoming_twist(job, &in);
    const lanes most = lanes_all(CAIRN_JOINT_MAX_CORRECTION_SPEED * job.context->physics->dt);
    const lanes rest = locked_rest(job);
    lanes largest = lanes_all(1e-30f);
    lanes gap = {0};
    for (int row = 0; row < job.form.locked; row++) {
        const lanes error = job.rows[row].bias = error_of_row(job, &in, row, rest);
        largest = lanes_max(largest, lanes_abs(error));
        gap = lanes_max(gap, as_gap(job, row, error));
    }
    const lanes fraction = lanes_min(most / largest, lanes_all(1));
    for (int row = 0; row < job.form.rows; row++) {
        if (row < job.form.locked) {
            job.rows[row].bias = job.rows[row].bias * fraction - along_row(job, row, &uncorrected);
        }
        job.rows[row].impulse = (lanes){0};
    }
    for (int i = 0; i < drive_count(job); i++) {
        const int row = job.structure->drives[i].row;
        joint_drive *drive = &job.drives[i];
        if (job.structure->drives[i].kind == CAIRN_DRIVE_LIMITS) {
            const lanes below = drive->limits.low - job.rows[row].at.value;
            const lanes above = job.rows[row].at.value - drive->limits.high;
            const lanes start = along_row(job, row, &uncorrected);
            drive->target = start + lanes_min(below, most);
            drive->limits.upper_target = start - lanes_min(above, most);
            drive->mass = lanes_reciprocal(inverse_mass_of_row(job, row));
            drive->impulse = (lanes){0};
            gap = lanes_max(gap, as_gap(job, row, lanes_positive(lanes_max(below, above))));
        }
    }
    job.batch->gap = gap;
}

/* Zero for a value that is decaying towards the slow, subnormal numbers. */
static float ease(float mean, float value, float fraction)
{
    const float eased = mean + fraction * (value - mean);
    return fabsf(eased) < 1e-20f ? 0 : eased;
}

/* Limits what a step adds to a mean, which then passes `threshold` only after some steps above it,
 * however great a single blow is. */
static float lasting(float mean, float value, float threshold)
{
    return cairn_min(value, CAIRN_LASTING_RISE * cairn_max(mean, threshold));
}

static cairn_vec3 ease_vector(cairn_vec3 mean, cairn_vec3 value, float fraction)
{
    return (cairn_vec3){ease(mean.x, value.x, fraction), ease(mean.y, value.y, fraction),
                        ease(mean.z, value.z, fraction)};
}

CAIRN_INLINE bool has_contacts(joint_job job, uint32_t body)
{
    return body != CAIRN_SOLVER_GROUND && job.context->contact_totals.items[body].colours != 0;
}

/* One that touches something does not count: a wheel on a road neither slows nor droops. */
CAIRN_INLINE float free_spin_squared(joint_job job, uint32_t body)
{
    return has_contacts(job, body)
               ? 0
               : vec3_length_squared(quad_to_vec3(job.context->bodies[body].angular_velocity));
}

CAIRN_INLINE void store_spin(joint_job job, int lane, cairn_joint *joint, float fraction)
{
    const float square = cairn_max(free_spin_squared(job, job.refs[lane].a),
                                   free_spin_squared(job, job.refs[lane].b));
    const float spin = isfinite(square) ? sqrtf(square) : 0;
    const float mean = joint->settled ? joint->solved.spin : spin;
    joint->solved.spin = ease(mean, lasting(mean, spin, CAIRN_JOINT_SPIN_PER_DOUBLING), fraction);
}

/* Updates the means that call for the direct solver or for more sub-steps. */
CAIRN_INLINE void store_effort(joint_job job, int lane, cairn_joint *joint, float load,
                               float fraction)
{
    cairn_joint_results *solved = &joint->solved;
    float gap = job.batch->gap[lane];
    const bool in_net = (job.info->persistent & ~job.info->was_direct) >> lane & 1;
    if (joint->settled && !in_net) {
        /* Undoing an overlap opens a gap too, which the direct solver would not prevent. */
        const bool pushed =
            has_contacts(job, job.refs[lane].a) || has_contacts(job, job.refs[lane].b);
        gap = pushed ? 0 : lasting(solved->gap, gap, CAIRN_DIRECT_LASTING_GAP);
        load = lasting(solved->specific_load, load, CAIRN_DIRECT_LOAD);
    }
    solved->specific_load = ease(solved->specific_load, load, joint->settled ? fraction : 1);
    store_spin(job, lane, joint, fraction);
    solved->gap = ease(solved->gap, gap, fraction);
}

CAIRN_INLINE void store_lane(joint_job job, int lane, const joint_outcome *outcome)
{
    cairn_joint *joint = &job.context->physics->joints.all.items[job.refs[lane].index];
    cairn_joint_results *solved = &joint->solved;
    const float dt = job.context->physics->dt;
    const float fraction = dt / (CAIRN_MEAN_LOAD_TIME + dt);
    /* Adding zero turns -0 into 0, whose sign is the one thing that can vary with the width. */
    const cairn_vec3 force = vec3_add(lanes3_at(outcome->reaction.linear, lane), (cairn_vec3){0});
    const cairn_vec3 torque = vec3_add(lanes3_at(outcome->reaction.angular, lane), (cairn_vec3){0});
    const float size = vec3_length_squared(force) + vec3_length_squared(torque);
    const float angles = job.form.plain ? 0 : job.batch->angle[lane] + job.batch->outer_angle[lane];
    if (!isfinite(size + angles + outcome->specific_load[lane] + job.batch->gap[lane])) {
        cairn_joint_clear_results(joint);
        return;
    }
    solved->reaction = (cairn_twist){force, torque};
    solved->usual_reaction =
        (cairn_twist){ease_vector(solved->usual_reaction.linear, force, fraction),
                      ease_vector(solved->usual_reaction.angular, torque, fraction)};
    store_effort(job, lane, joint, outcome->specific_load[lane], fraction);
    if (!job.form.plain) {
        joint->def.frames.angle = job.batch->angle[lane];
        joint->def.frames.outer_angle = job.batch->outer_angle[lane];
    }
    joint->settled = true;
    joint->was_direct = job.info->was_direct >> lane & 1;
    joint->loaded = size > 0;
    joint->motor_runs = outcome->motor_runs[lane] != 0;
}

CAIRN_INLINE void store_batch(joint_job job)
{
    const joint_outcome outcome = outcome_of(job);
    if (!job.form.plain) {
        store_drives(job);
    }
    prepare_corrections(job);
#pragma GCC unroll 1
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        if (job.refs[lane].index != CAIRN_NO_INDEX) {
            store_lane(job, lane, &outcome);
        }
    }
}

CAIRN_DEFINE_JOINT_PASS(cairn_joints_store, store_batch)
