/* A joint while its group is being solved. */
#pragma once

#include "server/physics/solver/joints/rows.h"

/* A spring in one sub-step, after Erin Catto's soft constraints. */
typedef struct cairn_softness {
    float pull; /* per second: the speed that it adds for each unit of error */
    float leak; /* the share of the impulse that a sweep forgets; zero if it is rigid */
} cairn_softness;

typedef struct cairn_joint_end {
    uint32_t body;         /* in the solver */
    cairn_transform frame; /* about that body's centre */
} cairn_joint_end;

typedef struct cairn_solver_joint {
    cairn_joint_rows rows;
    cairn_wrench applied; /* in this sub-step */
    cairn_joint *joint;
    cairn_joint_end a, b;
    cairn_vec3 offset; /* from b's centre to a's, when the step began */
    cairn_softness locked_softness, sprung_softness;
    bool alone; /* no other joint pulls on its bodies, so it is no link of a chain */
    float held[CAIRN_MAX_LOCKED_ROWS];
    cairn_joint_loads impulses;
    cairn_twist reaction; /* an impulse */
    cairn_twist total;    /* over the step */
} cairn_solver_joint;

/* Sets its softness for sub-steps of `h` seconds. */
void cairn_joint_soften(cairn_solver_joint *self, float h, float least_damping);

/* Does so again once its rows are built, for a spring on several axes. */
void cairn_joint_damp_deflection(cairn_solver_joint *self, float h);

static inline cairn_row_masses masses_of(const cairn_solver_context *context,
                                         const cairn_solver_joint *self)
{
    return (cairn_row_masses){&context->masses[self->a.body], &context->masses[self->b.body]};
}

static inline cairn_response velocities_of(const cairn_solver_context *context,
                                           const cairn_solver_joint *self)
{
    const cairn_solver_body *a = &context->bodies[self->a.body];
    const cairn_solver_body *b = &context->bodies[self->b.body];
    return (cairn_response){a->velocity, a->angular_velocity, b->velocity, b->angular_velocity};
}

/* Never the ground's, through which an overflow would spread to other islands. */
static inline void set_velocity(cairn_solver_context *context, uint32_t body, cairn_quad linear,
                                cairn_quad angular)
{
    if (body != CAIRN_SOLVER_GROUND) {
        context->bodies[body].velocity = linear;
        context->bodies[body].angular_velocity = angular;
    }
}

static inline void set_velocities(cairn_solver_context *context, const cairn_solver_joint *self,
                                  cairn_response motion)
{
    set_velocity(context, self->a.body, motion.linear_a, motion.angular_a);
    set_velocity(context, self->b.body, motion.linear_b, motion.angular_b);
}

static inline void respond(cairn_response *motion, const cairn_response *response, float impulse)
{
    motion->linear_a += response->linear_a * impulse;
    motion->angular_a += response->angular_a * impulse;
    motion->linear_b += response->linear_b * impulse;
    motion->angular_b += response->angular_b * impulse;
}

static inline float rate_of(const cairn_joint_row *row, const cairn_response *motion)
{
    return cairn_wrench_rate(&row->wrench, *motion) + row->drift;
}

/* A ball's swing has no lower limit. */
static inline float low_limit(const cairn_joint_def *def)
{
    return def->type == CAIRN_JOINT_BALL ? -CAIRN_NO_GAP : def->limits.low;
}

/* The speeds at which the joint may near its limits in a sub-step of `h` seconds. */
static inline float speed_to_low(const cairn_solver_joint *self, float h)
{
    return cairn_max(self->rows.drive.error - low_limit(&self->joint->def), 0) / h;
}

static inline float speed_to_high(const cairn_solver_joint *self, float h)
{
    return cairn_max(self->joint->def.limits.high - self->rows.drive.error, 0) / h;
}

static inline cairn_wrench sum_impulses(const cairn_solver_joint *self)
{
    const cairn_joint_rows *rows = &self->rows;
    const cairn_joint_loads *impulses = &self->impulses;
    cairn_wrench sum = {0};
    for (uint32_t i = 0; i < rows->locked_count; i++) {
        cairn_wrench_add(&sum, &rows->held[i].wrench, self->held[i]);
    }
    for (uint32_t i = 0; i < rows->sprung_count; i++) {
        cairn_wrench_add(&sum, &rows->sprung[i].wrench, impulses->sprung[i]);
    }
    if (rows->driven) {
        cairn_wrench_add(&sum, &rows->drive.wrench,
                         impulses->motor + impulses->low - impulses->high);
    }
    return sum;
}
