#include "server/physics/solver/joints/rows.h"

/* A row that keeps less than this share of its inverse mass merely repeats others. */
#define MIN_INDEPENDENCE 1e-9f

typedef struct builder {
    cairn_joint_rows *rows;
    cairn_row_masses masses;
} builder;

static cairn_quad turn_by(const cairn_solver_mass *mass, cairn_quad torque)
{
    const cairn_quad p = mass->products;
    return mass->diagonal * torque +
           ((cairn_quad){p[0], p[0], p[1]} * (cairn_quad){torque[1], torque[0], torque[0]} +
            (cairn_quad){p[1], p[2], p[2]} * (cairn_quad){torque[2], torque[2], torque[1]});
}

cairn_response cairn_wrench_response(const cairn_wrench *wrench, cairn_row_masses masses)
{
    return (cairn_response){masses.a->linear * wrench->linear, turn_by(masses.a, wrench->turn_a),
                            -(masses.b->linear * wrench->linear),
                            -turn_by(masses.b, wrench->turn_b)};
}

/* Takes the held rows' parts out of a new row: the modified Gram–Schmidt process. Gives what that
 * takes from its error. */
static float make_row(const builder *self, cairn_twist direction, cairn_joint_row *row)
{
    const cairn_joint_rows *rows = self->rows;
    cairn_wrench wrench = cairn_wrench_at(rows, direction);
    float shared_error = 0;
    row->drift = vec3_dot(direction.linear, rows->curve.linear) +
                 vec3_dot(direction.angular, rows->curve.angular);
    float shared_inverse_mass = 0;
    for (uint32_t i = 0; i < rows->locked_count; i++) {
        const cairn_joint_row *held = &rows->held[i];
        const float coupling = cairn_wrench_rate(&wrench, held->response);
        cairn_wrench_add(&wrench, &held->wrench, -coupling * held->mass);
        shared_error += coupling * held->mass * held->error;
        row->drift -= coupling * held->mass * held->drift;
        shared_inverse_mass += coupling * held->mass * coupling;
    }
    row->wrench = wrench;
    row->response = cairn_wrench_response(&wrench, self->masses);
    const float inverse_mass = cairn_wrench_rate(&wrench, row->response);
    row->mass =
        inverse_mass > MIN_INDEPENDENCE * shared_inverse_mass + 1e-30f ? 1 / inverse_mass : 0;
    return shared_error;
}

static cairn_twist along(cairn_vec3 axis)
{
    return (cairn_twist){.linear = axis};
}

static cairn_twist about(cairn_vec3 axis)
{
    return (cairn_twist){.angular = axis};
}

static void hold(const builder *self, cairn_twist direction, float error)
{
    cairn_joint_rows *rows = self->rows;
    cairn_joint_row *row = &rows->held[rows->locked_count];
    row->error = error - make_row(self, direction, row);
    rows->locked_count++;
    rows->max_error = cairn_max(rows->max_error, fabsf(error));
}

static void hold_point(const builder *self, cairn_vec3 separation)
{
    hold(self, along((cairn_vec3){1, 0, 0}), separation.x);
    hold(self, along((cairn_vec3){0, 1, 0}), separation.y);
    hold(self, along((cairn_vec3){0, 0, 1}), separation.z);
}

static void hold_rotation(const builder *self, const cairn_joint_pose *pose, const cairn_mat3 *axes)
{
    const cairn_quat relative = cairn_joint_relative_rotation(pose);
    hold(self, about(axes->x), 2 * relative.x);
    hold(self, about(axes->y), 2 * relative.y);
    hold(self, about(axes->z), 2 * relative.z);
}

static void spring(const builder *self, cairn_twist direction, float error)
{
    cairn_joint_row *row = &self->rows->sprung[self->rows->sprung_count++];
    make_row(self, direction, row);
    row->error = error;
}

/* About a's own axes, so that the springs' stiffness does not change as it turns. */
static void spring_rotation(const builder *self, const cairn_joint_pose *pose)
{
    const cairn_quat relative = cairn_joint_relative_rotation(pose);
    const cairn_mat3 axes = mat3_from_quat(pose->a);
    spring(self, about(axes.x), 2 * relative.x);
    spring(self, about(axes.y), 2 * relative.y);
    spring(self, about(axes.z), 2 * relative.z);
}

static void drive(const builder *self, const cairn_joint_def *def, cairn_twist direction,
                  float position)
{
    cairn_joint_rows *rows = self->rows;
    rows->driven = def->limits.enabled || def->motor.max_force > 0;
    if (rows->driven) {
        make_row(self, direction, &rows->drive);
        rows->drive.error = position;
    }
    if (def->spring.frequency > 0 && def->type != CAIRN_JOINT_BALL) {
        spring(self, direction, position - def->rest);
    }
}

/* The axis about which a's axis has swung from b's, times the sine of the angle. */
static cairn_vec3 swing_of(const cairn_joint_pose *pose, const cairn_mat3 *axes)
{
    return vec3_cross(axes->x, quat_rotate(pose->a, (cairn_vec3){1, 0, 0}));
}

static void build_distance(const builder *self, const cairn_joint_def *def,
                           const cairn_joint_pose *pose, float length)
{
    const cairn_twist direction = along(vec3_normalize_or(pose->separation, (cairn_vec3){0, 1, 0}));
    if (def->limits.enabled || def->motor.max_force > 0 || def->spring.frequency > 0) {
        drive(self, def, direction, length);
    } else {
        hold(self, direction, length - def->rest);
    }
}

void cairn_rows_build(cairn_joint_rows *rows, cairn_joint_def *def, const cairn_joint_pose *pose,
                      cairn_row_masses masses)
{
    const builder self = {rows, masses};
    const cairn_mat3 axes = mat3_from_quat(pose->b);
    const float position = cairn_joint_position(def->type, pose, def->frames.angle);
    rows->locked_count = rows->sprung_count = 0;
    rows->driven = false;
    rows->max_error = 0;
    switch (def->type) {
    case CAIRN_JOINT_FIXED:
        hold_rotation(&self, pose, &axes);
        hold_point(&self, pose->separation);
        break;
    case CAIRN_JOINT_BALL:
        hold_point(&self, pose->separation);
        drive(&self, def, about(vec3_normalize_or(swing_of(pose, &axes), axes.y)), position);
        if (def->spring.frequency > 0) {
            spring_rotation(&self, pose);
        }
        break;
    case CAIRN_JOINT_HINGE:
        hold(&self, about(axes.y), vec3_dot(swing_of(pose, &axes), axes.y));
        hold(&self, about(axes.z), vec3_dot(swing_of(pose, &axes), axes.z));
        hold_point(&self, pose->separation);
        drive(&self, def, about(axes.x), position);
        def->frames.angle = position;
        break;
    case CAIRN_JOINT_SLIDER:
        rows->arm_b = vec3_add(rows->arm_b, pose->separation);
        hold_rotation(&self, pose, &axes);
        hold(&self, along(axes.y), vec3_dot(pose->separation, axes.y));
        hold(&self, along(axes.z), vec3_dot(pose->separation, axes.z));
        drive(&self, def, along(axes.x), position);
        break;
    case CAIRN_JOINT_DISTANCE:
        build_distance(&self, def, pose, position);
        break;
    case CAIRN_JOINT_GRAB:
        hold_point(&self, pose->separation);
        spring_rotation(&self, pose);
        break;
    }
}
