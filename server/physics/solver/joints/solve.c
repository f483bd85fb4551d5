/* The sweeps over joints. */
#include "server/physics/solver/joints/forest.h"
#include "server/physics/solver/joints/joint.h"
#include "server/physics/solver/joints/joints.h"

static inline void set_impulse(const cairn_joint_row *row, cairn_response *motion, float *held,
                               float wanted)
{
    respond(motion, &row->response, wanted - *held);
    *held = wanted;
}

static inline void solve_soft(const cairn_joint_row *row, cairn_softness softness,
                              cairn_response *motion, float *held)
{
    const float dragged = (1 - softness.leak) * (*held - row->mass * rate_of(row, motion));
    set_impulse(row, motion, held, dragged - row->mass * softness.pull * row->error);
}

/* `side` is 1 for the low limit, and -1 for the high. */
static void solve_limit(const cairn_joint_row *row, float side, float allowed_speed,
                        cairn_response *motion, float *held)
{
    const float rate = side * rate_of(row, motion) + allowed_speed;
    const float wanted = cairn_max(*held - row->mass * rate, 0);
    respond(motion, &row->response, side * (wanted - *held));
    *held = wanted;
}

static void solve_drive(cairn_solver_joint *self, cairn_response *motion, float h)
{
    const cairn_joint_def *def = &self->joint->def;
    const cairn_joint_row *row = &self->rows.drive;
    cairn_joint_loads *impulses = &self->impulses;
    if (def->motor.max_force > 0) {
        const float most = def->motor.max_force * h;
        const float excess = rate_of(row, motion) - def->motor.speed;
        set_impulse(row, motion, &impulses->motor,
                    cairn_clamp(impulses->motor - row->mass * excess, -most, most));
    }
    if (def->limits.enabled) {
        solve_limit(row, 1, speed_to_low(self, h), motion, &impulses->low);
        solve_limit(row, -1, speed_to_high(self, h), motion, &impulses->high);
    }
}

static void limit_grab(const cairn_solver_context *context, cairn_solver_joint *self,
                       cairn_response *motion)
{
    const float given = self->joint->def.motor.max_force;
    const float most =
        context->substep *
        (given > 0 ? given : CAIRN_GRAB_ACCELERATION / context->masses[self->a.body].linear[3]);
    const float pull = vec3_length(quad_to_vec3(sum_impulses(self).linear));
    for (uint32_t i = 0; i < self->rows.locked_count && pull > most; i++) {
        set_impulse(&self->rows.held[i], motion, &self->held[i], self->held[i] * (most / pull));
    }
}

static void solve_joint(cairn_solver_context *context, cairn_solver_joint *self)
{
    const cairn_joint_rows *rows = &self->rows;
    cairn_response motion = velocities_of(context, self);
    for (uint32_t i = 0; i < rows->locked_count; i++) {
        solve_soft(&rows->held[i], self->locked_softness, &motion, &self->held[i]);
    }
    for (uint32_t i = 0; i < rows->sprung_count; i++) {
        solve_soft(&rows->sprung[i], self->sprung_softness, &motion, &self->impulses.sprung[i]);
    }
    if (rows->driven) {
        solve_drive(self, &motion, context->substep);
    }
    if (self->joint->def.type == CAIRN_JOINT_GRAB) {
        limit_grab(context, self, &motion);
    }
    set_velocities(context, self, motion);
}

void cairn_joints_solve_first(cairn_solver_context *context)
{
    for (uint32_t i = 0; i < context->joints.count; i++) {
        solve_joint(context, &context->joints.items[i]);
    }
}

static cairn_twist at_anchor(const cairn_solver_joint *self, const cairn_wrench *wrench)
{
    const cairn_vec3 force = quad_to_vec3(wrench->linear);
    return (cairn_twist){
        force, vec3_sub(quad_to_vec3(wrench->turn_a), vec3_cross(self->rows.arm_a, force))};
}

static void add_to_total(cairn_solver_joint *self, cairn_twist impulse)
{
    self->total = (cairn_twist){vec3_add(self->total.linear, impulse.linear),
                                vec3_add(self->total.angular, impulse.angular)};
}

void cairn_joints_solve_second(cairn_solver_context *context)
{
    for (uint32_t i = context->joints.count; i-- > 0;) {
        solve_joint(context, &context->joints.items[i]);
    }
    cairn_forest_solve(context);
    for (uint32_t i = 0; i < context->joints.count; i++) {
        cairn_solver_joint *self = &context->joints.items[i];
        self->applied = sum_impulses(self);
        self->reaction = at_anchor(self, &self->applied);
        add_to_total(self, self->reaction);
    }
}

void cairn_joints_solve_restitution(cairn_solver_context *context)
{
    for (uint32_t i = 0; i < context->joints.count; i++) {
        cairn_solver_joint *self = &context->joints.items[i];
        cairn_response motion = velocities_of(context, self);
        cairn_wrench borne = {0};
        for (uint32_t k = 0; k < self->rows.locked_count && self->locked_softness.leak == 0; k++) {
            const cairn_joint_row *row = &self->rows.held[k];
            const float impulse = -row->mass * cairn_wrench_rate(&row->wrench, motion);
            respond(&motion, &row->response, impulse);
            cairn_wrench_add(&borne, &row->wrench, impulse);
        }
        set_velocities(context, self, motion);
        add_to_total(self, at_anchor(self, &borne));
    }
}
