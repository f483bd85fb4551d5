/* What each kind of drive asks of its row in a sub-step of h seconds. x is the row's coordinate,
 * u⁻ and u its rate before and after the sub-step's impulses, and c its curvature. */
#pragma once

#include "server/physics/solver/joints/rows.h"

/* Gives a spring its stiffness k and damping b for this step. One that is too stiff for the
 * iterations asks for the direct solver, and is damped unless that will take it. */
CAIRN_INLINE void tune_spring(joint_job job, joint_drive *drive, lanes inverse_mass)
{
    const float h = job.context->substep;
    const lanes mass = lanes_select(drive->spring.tuned_mass > 0, drive->spring.tuned_mass,
                                    lanes_reciprocal(inverse_mass));
    const lanes k = drive->spring.stiffness + mass * drive->spring.stiffness_per_mass;
    const lanes excess =
        lanes_positive(k * inverse_mass * (h * h) - CAIRN_STIFF_SPRING * CAIRN_STIFF_SPRING);
    const lanes extra = (CAIRN_STIFF_SPRING_SUBSTEPS * h) * k * lanes_min(excess, lanes_all(1));
    drive->spring.tuned_mass = mass;
    drive->spring.stiffness = k;
    drive->spring.damping +=
        mass * drive->spring.damping_per_mass + lanes_keep(~drive->spring.may_be_stiff, extra);
    drive->spring.compliance = 1 / (k * (h * h / 4) + h * drive->spring.damping + 1e-20f);
    job.info->persistent |= (uint8_t)lanes_bits(excess > 0);
}

/* λ = -h k (x + h (u - u⁻) / 4) - h b u. That is Newmark's average acceleration rule, which is
 * stable at any stiffness and adds no damping of its own. */
CAIRN_INLINE void prepare_spring(joint_job job, joint_drive *drive, int row, lanes incoming)
{
    const float h = job.context->substep;
    const lanes inverse_mass = inverse_mass_of_row(job, row);
    if (job.context->substeps_done == 0) {
        tune_spring(job, drive, inverse_mass);
    }
    const lanes stretch = job.rows[row].at.value - drive->spring.rest;
    drive->target =
        (h * drive->spring.stiffness * drive->spring.compliance) * (incoming * (h / 4) - stretch);
    drive->mass = 1 / (inverse_mass + drive->spring.compliance);
}

/* The speed at which a servo closes a distance e: the least of its limit, gain × e, and the √(2 a
 * e) from which it can still brake. */
CAIRN_INLINE lanes servo_speed(joint_job job, const joint_drive *drive, lanes distance,
                               lanes inverse_mass)
{
    const lanes braking = (2 * CAIRN_SERVO_BRAKING / job.context->substep) * drive->bound;
    return lanes_min(lanes_min(drive->motor.speed, CAIRN_SERVO_GAIN * distance),
                     lanes_sqrt(braking * inverse_mass * distance));
}

/* The angular velocity that a ball's three motors, from `drive` on, ask for together. */
CAIRN_INLINE lanes3 ball_motor_velocity(joint_job job, const joint_drive *drive,
                                        const joint_pose *pose)
{
    if (job.structure->layout.servos == 0) {
        return lanes3_scale(x_axis_of(pose->a), drive->motor.speed);
    }
    const lanes_quat goal = lanes_quat_mul(pose->b, job.batch->goal);
    const lanes3 turn = lanes_quat_log(lanes_quat_mul(goal, lanes_quat_inverse(pose->a))).vector;
    const lanes angle = lanes3_length(turn) + 1e-12f;
    const lanes heaviest =
        lanes_min(inverse_mass_of_row(job, 3),
                  lanes_min(inverse_mass_of_row(job, 4), inverse_mass_of_row(job, 5)));
    return lanes3_scale(turn, servo_speed(job, drive, angle, heaviest) / angle);
}

CAIRN_INLINE lanes motor_speed(joint_job job, const joint_drive *drive, int row)
{
    if (!cairn_has_coordinate(job.structure->layout.servos, job.structure->coordinates[row])) {
        return drive->motor.speed;
    }
    const lanes error = drive->motor.goal - job.rows[row].at.value;
    return lanes_flip(servo_speed(job, drive, lanes_abs(error), inverse_mass_of_row(job, row)),
                      error);
}

/* (low - x) / h ≤ u + c ≤ (high - x) / h. Being beyond a limit adds no speed. */
CAIRN_INLINE void prepare_limits(joint_job job, joint_drive *drive, int row, lanes curvature)
{
    const float rate = 1 / job.context->substep;
    const lanes position = job.rows[row].at.value;
    drive->target = -lanes_positive(position - drive->limits.low) * rate - curvature;
    drive->limits.upper_target = lanes_positive(drive->limits.high - position) * rate - curvature;
}

/* Also sums each free row's impulse from its drives. */
CAIRN_INLINE void prepare_drives(joint_job job, const joint_pose *pose, const lanes6 *incoming,
                                 const lanes6 *curvature)
{
    const bool is_ball = job.structure->layout.type == CAIRN_JOINT_BALL;
    lanes3 ball_velocity = {0};
    for (int row = job.form.locked; row < job.form.rows; row++) {
        job.rows[row].impulse = (lanes){0};
    }
    for (int i = 0; i < drive_count(job); i++) {
        const cairn_drive_entry entry = job.structure->drives[i];
        joint_drive *drive = &job.drives[i];
        if (entry.kind == CAIRN_DRIVE_SPRING) {
            prepare_spring(job, drive, entry.row, along_row(job, entry.row, incoming));
            job.rows[entry.row].impulse += drive->impulse;
            continue;
        }
        const lanes bend = along_row(job, entry.row, curvature);
        if (entry.kind == CAIRN_DRIVE_LIMITS) {
            prepare_limits(job, drive, entry.row, bend);
        } else if (entry.kind == CAIRN_DRIVE_FRICTION) {
            drive->target = -bend;
        } else {
            if (is_ball && entry.shared > 1) {
                ball_velocity = ball_motor_velocity(job, drive, pose);
            }
            drive->motor.wanted = is_ball
                                      ? lanes3_dot(job.rows[entry.row].at.direction, ball_velocity)
                                      : motor_speed(job, drive, entry.row);
            drive->target = drive->motor.wanted - bend;
        }
        drive->mass = lanes_reciprocal(inverse_mass_of_row(job, entry.row));
        drive->impulse = lanes_keep(drive->mass > 0, drive->impulse);
        job.rows[entry.row].impulse += drive->impulse;
    }
}
