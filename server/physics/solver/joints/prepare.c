/* Sets joints to their bodies' present poses. */
#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/joints/joint.h"
#include "server/physics/solver/joints/joints.h"

/* Turning bodies move in curves. A sub-step aims along the chord, as in the SHAKE method, since
 * going straight and being pulled back would drain a swing of its energy. */
static cairn_twist find_curve(const cairn_solver_context *context, const cairn_solver_joint *self,
                              cairn_vec3 separation)
{
    /* The velocities before any constraint: a contact's push alone would spin a light link. */
    const cairn_integrator_state *a = &context->integrators[self->a.body];
    const cairn_integrator_state *b = &context->integrators[self->b.body];
    const cairn_response motion = {a->warm_linear, a->warm_angular, b->warm_linear,
                                   b->warm_angular};
    const cairn_vec3 spin_a = quad_to_vec3(motion.angular_a);
    const cairn_vec3 spin_b = quad_to_vec3(motion.angular_b);
    const cairn_vec3 swing_a = vec3_cross(spin_a, self->rows.arm_a);
    const cairn_vec3 swing_b = vec3_cross(spin_b, self->rows.arm_b);
    const cairn_vec3 parting =
        vec3_add(quad_to_vec3(motion.linear_a - motion.linear_b), vec3_sub(swing_a, swing_b));
    cairn_vec3 bend = vec3_sub(vec3_cross(spin_a, swing_a), vec3_cross(spin_b, swing_b));
    if (self->joint->def.type == CAIRN_JOINT_SLIDER) {
        bend = vec3_add(
            bend, vec3_cross(spin_b, vec3_add_scaled(vec3_cross(spin_b, separation), parting, -2)));
    } else if (self->joint->def.type == CAIRN_JOINT_DISTANCE) {
        const float square = vec3_length_squared(separation) +
                             vec3_length_squared(vec3_scale(parting, context->substep)) + 1e-12f;
        bend = vec3_add_scaled(bend, separation,
                               vec3_length_squared(vec3_cross(parting, separation)) /
                                   (square * square));
    }
    /* It fades out for turns too large for the estimate, and for a joint that is bending like a
     * whip. Without it a joint can only lose energy. */
    const float turn = context->substep * (vec3_length(spin_a) + vec3_length(spin_b));
    const float whip = self->alone ? 0
                                   : context->substep * vec3_length(vec3_sub(spin_a, spin_b)) /
                                         CAIRN_JOINT_DAMPED_BEND;
    const float fade = 4 * turn * turn + whip * whip;
    const float fraction = context->substep / 2 * cairn_max(1 - fade * fade, 0);
    return (cairn_twist){vec3_scale(bend, fraction),
                         vec3_scale(vec3_cross(spin_a, spin_b), fraction)};
}

static void build_rows(cairn_solver_context *context, cairn_solver_joint *self)
{
    const cairn_quat a = cairn_bodies_rotation(context, self->a.body);
    const cairn_quat b = cairn_bodies_rotation(context, self->b.body);
    cairn_joint_rows *rows = &self->rows;
    rows->arm_a = quat_rotate(a, self->a.frame.position);
    rows->arm_b = quat_rotate(b, self->b.frame.position);
    const cairn_vec3 shift = quad_to_vec3(context->bodies[self->a.body].delta_position -
                                          context->bodies[self->b.body].delta_position);
    const cairn_joint_pose pose = {
        quat_mul(a, self->a.frame.rotation), quat_mul(b, self->b.frame.rotation),
        vec3_add(vec3_add(self->offset, vec3_sub(rows->arm_a, rows->arm_b)), shift)};
    rows->curve = find_curve(context, self, pose.separation);
    cairn_rows_build(rows, &self->joint->def, &pose, masses_of(context, self));
    cairn_joint_damp_deflection(self, context->substep);
}

/* Moves the bodies towards where the joint has them, and leaves their velocities alone. */
static void correct_position(cairn_solver_context *context, const cairn_solver_joint *self)
{
    const cairn_joint_rows *rows = &self->rows;
    const cairn_joint_def *def = &self->joint->def;
    const float most = CAIRN_JOINT_MAX_CORRECTION_SPEED * context->substep;
    cairn_response moved = {0};
    if (self->locked_softness.leak == 0) {
        const float fraction = cairn_min(CAIRN_JOINT_BAUMGARTE, most / (rows->max_error + 1e-30f));
        for (uint32_t i = 0; i < rows->locked_count; i++) {
            const cairn_joint_row *row = &rows->held[i];
            respond(&moved, &row->response, -fraction * row->mass * row->error);
        }
    }
    if (def->limits.enabled) {
        const cairn_joint_row *row = &rows->drive;
        const float excess = row->error - cairn_clamp(row->error, low_limit(def), def->limits.high);
        respond(&moved, &row->response,
                -row->mass * cairn_clamp(CAIRN_JOINT_BAUMGARTE * excess, -most, most));
    }
    cairn_bodies_displace(context, self->a.body, moved.linear_a, moved.angular_a);
    cairn_bodies_displace(context, self->b.body, moved.linear_b, moved.angular_b);
}

static void apply(cairn_solver_context *context, const cairn_solver_joint *self,
                  const cairn_wrench *wrench, float scale)
{
    const cairn_response response = cairn_wrench_response(wrench, masses_of(context, self));
    cairn_response motion = velocities_of(context, self);
    respond(&motion, &response, scale);
    set_velocities(context, self, motion);
}

static void warm_start(cairn_solver_context *context, cairn_solver_joint *self)
{
    const cairn_wrench last = cairn_wrench_at(&self->rows, self->reaction);
    for (uint32_t i = 0; i < self->rows.locked_count; i++) {
        const cairn_joint_row *row = &self->rows.held[i];
        self->held[i] = row->mass * cairn_wrench_rate(&last, row->response);
    }
    const cairn_wrench sum = sum_impulses(self);
    apply(context, self, &sum, 1);
}

/* The bodies have been given the last sub-step's impulses again. Those are taken back first, since
 * both their directions and the bodies' inertia have turned. */
void cairn_joints_prepare_substep(cairn_solver_context *context)
{
    for (uint32_t i = 0; i < context->joints.count; i++) {
        apply(context, &context->joints.items[i], &context->joints.items[i].applied, -1);
    }
    for (uint32_t i = 0; i < context->joints.count; i++) {
        cairn_bodies_update_inertia(context, context->joints.items[i].a.body);
        cairn_bodies_update_inertia(context, context->joints.items[i].b.body);
    }
    cairn_joints_correct_positions(context);
    for (uint32_t i = 0; i < context->joints.count; i++) {
        warm_start(context, &context->joints.items[i]);
    }
}

void cairn_joints_prepare_restitution(cairn_solver_context *context)
{
    for (uint32_t i = 0; i < context->joints.count; i++) {
        build_rows(context, &context->joints.items[i]);
    }
}

void cairn_joints_correct_positions(cairn_solver_context *context)
{
    for (uint32_t i = 0; i < context->joints.count; i++) {
        build_rows(context, &context->joints.items[i]);
        correct_position(context, &context->joints.items[i]);
    }
}
