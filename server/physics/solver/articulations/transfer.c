/* Copies an articulation from the solver context into a system of equations, and back. */
#include "server/physics/bodies/inertia.h"
#include "server/physics/solver/articulations/system.h"
#include "server/physics/solver/bodies/bodies.h"

static cairn_spatial_vector spatial_of_quads(cairn_quad linear, cairn_quad angular)
{
    return cairn_spatial_of(quad_to_vec3(linear), quad_to_vec3(angular));
}

static cairn_spatial_vector motion_of(const cairn_articulation_job *job, uint32_t index)
{
    const cairn_solver_body *body = &job->context->bodies[index];
    return job->level == CAIRN_SOLVE_VELOCITIES
               ? spatial_of_quads(body->velocity, body->angular_velocity)
               : spatial_of_quads(body->delta_position, body->delta_rotation);
}

static cairn_spatial_vector incoming_motion_of(const cairn_articulation_job *job, uint32_t index)
{
    const cairn_solver_pose *pose = &job->context->poses[index];
    return spatial_of_quads(pose->velocity, pose->angular_velocity);
}

/* These equations leave contacts out. So in correcting positions, a body that touches something
 * counts as far heavier, or a chain would be drawn straight through the peg that it hangs over. A
 * link that has only just landed bears nothing yet, so its joint's tension counts too. */
static double mass_of(const cairn_articulation_job *job, const cairn_body *body, uint32_t index)
{
    const double mass = 1 / (double)body->inverse_mass;
    const cairn_contact_totals *totals = &job->context->contact_totals.items[index];
    if (job->level == CAIRN_SOLVE_VELOCITIES || totals->colours == 0) {
        return mass;
    }
    const cairn_joint *joint = &job->context->physics->joints.all.items[body->first_joint];
    const float load =
        cairn_max(totals->supported_load, vec3_length(joint->solved.reaction.linear));
    return mass + load * (totals->flags & CAIRN_CONTACT_ONE_IMMOVABLE
                              ? CAIRN_DIRECT_MASS_ON_IMMOVABLE
                              : CAIRN_DIRECT_MASS_ON_DYNAMIC);
}

static void load_body(cairn_joint_system *system, const cairn_articulation_job *job,
                      uint32_t column)
{
    const cairn_solver_context *context = job->context;
    const uint32_t index = job->columns[column].body;
    const cairn_body *body = &context->physics->bodies.items[context->slots.items[index]];
    const cairn_quad q = context->poses[index].rotation;
    const cairn_mat3 axes = mat3_from_quat(quat_mul(
        (cairn_quat){q[0], q[1], q[2], q[3]}, quat_mul(body->rotation, body->principal.axes)));
    const cairn_twist free_axes = cairn_free_axes(body->properties.locks);
    const cairn_vec3 moments = body->principal.moments;
    const double mass = mass_of(job, body, index);
    cairn_system_body *self = &system->bodies.items[column];
    *self =
        (cairn_system_body){motion_of(job, index), incoming_motion_of(job, index),
                            .free_axes = cairn_spatial_of(free_axes.linear, free_axes.angular),
                            .axes = {axes.x, axes.y, axes.z},
                            .mass = {mass, {mass * moments.x, mass * moments.y, mass * moments.z}}};
    const cairn_mean_motion *mean = &job->means[index];
    const bool has_mean =
        job->level == CAIRN_SOLVE_VELOCITIES && mean->good_for == context->substeps_done + 1;
    self->mean =
        has_mean ? cairn_spatial_of(mean->twist.linear, mean->twist.angular) : self->incoming;
    system->may_be_redundant |= body->properties.locks != 0;
}

/* One body's part in a joint's rows. */
typedef struct row_side {
    const cairn_system_body *body; /* NULL if it cannot be pushed */
    cairn_spatial_vector motion, incoming;
    cairn_vec3 arm;
    const cairn_solver_mass *mass;
    double sign;
} row_side;

static row_side side_of(const cairn_joint_system *system, const cairn_articulation_job *job,
                        uint32_t index, uint32_t column)
{
    return (row_side){column == CAIRN_NO_INDEX ? NULL : &system->bodies.items[column],
                      motion_of(job, index), incoming_motion_of(job, index),
                      .mass = &job->context->masses[index]};
}

static cairn_vec3 apply_inverse_inertia(const cairn_solver_mass *mass, cairn_vec3 torque)
{
    const cairn_quad d = mass->diagonal;
    const cairn_quad p = mass->products;
    return mat3_apply((cairn_mat3){{d[0], p[0], p[1]}, {p[0], d[1], p[2]}, {p[1], p[2], d[2]}},
                      torque);
}

/* Sets the side's part of J and adds its part of the rates. Gives its part of J M⁻¹ Jᵀ. */
static double load_side(cairn_system_row *row, const row_side *side, cairn_spatial_vector *jacobian)
{
    const cairn_vec3 v = row->equation.direction;
    const double d[] = {side->sign * v.x, side->sign * v.y, side->sign * v.z};
    const cairn_vec3 r = side->arm;
    const cairn_spatial_vector whole =
        row->equation.angular
            ? (cairn_spatial_vector){{0, 0, 0, d[0], d[1], d[2]}}
            : (cairn_spatial_vector){{d[0], d[1], d[2], r.y * d[2] - r.z * d[1],
                                      r.z * d[0] - r.x * d[2], r.x * d[1] - r.y * d[0]}};
    row->rate += cairn_spatial_dot(&whole, &side->motion);
    row->incoming_rate += cairn_spatial_dot(&whole, &side->incoming);
    if (!side->body) {
        return 0;
    }
    for (int k = 0; k < 6; k++) {
        jacobian->at[k] = whole.at[k] * side->body->free_axes.at[k];
    }
    const cairn_vec3 torque = {(float)whole.at[3], (float)whole.at[4], (float)whole.at[5]};
    const float linear = vec3_dot(vec3_mul(v, v), quad_to_vec3(side->mass->linear));
    return (row->equation.angular ? 0 : linear) +
           vec3_dot(torque, apply_inverse_inertia(side->mass, torque));
}

/* The inverse mass of a row below which nothing can move along it, as in the batches. */
static double immobile_below(const row_side *a, const row_side *b, bool angular)
{
    const cairn_quad diagonal = a->mass->diagonal + b->mass->diagonal;
    return CAIRN_IMMOBILE_ROW * (angular ? diagonal[0] + diagonal[1] + diagonal[2]
                                         : a->mass->linear[3] + b->mass->linear[3]);
}

/* Each row's `penalty` is the most that it may have. */
static void load_joint(cairn_joint_system *system, const cairn_articulation_job *job,
                       const cairn_articulated_joint *joint)
{
    cairn_joint_equations equations;
    job->context->joints->kernel->get_equations(job->context, joint->place, job->level, &equations);
    row_side a = side_of(system, job, joint->a, joint->columns.a);
    row_side b = side_of(system, job, joint->b, joint->columns.b);
    a.arm = equations.arm_a;
    a.sign = 1;
    b.arm = equations.arm_b;
    b.sign = -1;
    system->any_new |= equations.is_new;
    const uint32_t first = system->rows.count;
    cairn_array_resize(&system->rows, first + equations.count);
    for (uint32_t i = 0; i < equations.count; i++) {
        const cairn_joint_equation *equation = &equations.items[i];
        cairn_system_row *row = &system->rows.items[first + i];
        row->equation = *equation;
        row->rate = row->incoming_rate = 0;
        row->target = equation->target;
        row->impulse = equation->impulse;
        const double inverse_mass = load_side(row, &a, &row->on_a) + load_side(row, &b, &row->on_b);
        row->penalty = inverse_mass > immobile_below(&a, &b, equation->angular)
                           ? 1 / (inverse_mass / CAIRN_DIRECT_MAX_PENALTY + equation->compliance)
                           : 0;
    }
    cairn_array_push(&system->joints,
                     (cairn_system_joint){
                         {first, equations.count}, joint->columns, a.arm, b.arm, equations.length});
}

/* A rigid row is far stiffer than anything that the articulation could put on it: its whole mass,
 * at its whole length. */
static void limit_penalties(cairn_joint_system *system)
{
    double mass = 0;
    double inertia = 0;
    double length = 0;
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        const cairn_body_diagonal *own = &system->bodies.items[i].mass;
        mass += own->linear;
        inertia += own->angular[0] + own->angular[1] + own->angular[2];
    }
    for (uint32_t i = 0; i < system->joints.count; i++) {
        const cairn_system_joint *joint = &system->joints.items[i];
        length += vec3_length(joint->arm_a) + vec3_length(joint->arm_b) + joint->length;
    }
    const double linear = CAIRN_DIRECT_PENALTY * mass;
    const double angular = CAIRN_DIRECT_PENALTY * (inertia + mass * length * length);
    for (uint32_t i = 0; i < system->rows.count; i++) {
        cairn_system_row *row = &system->rows.items[i];
        const double rigid = row->equation.angular ? angular : linear;
        row->penalty = row->penalty < rigid ? row->penalty : rigid;
    }
}

void cairn_system_load(cairn_joint_system *system, const cairn_articulation_job *job)
{
    const uint32_t size = job->column_count;
    const cairn_factor_column *last = &job->columns[size - 1];
    cairn_array_resize(&system->bodies, size);
    cairn_array_resize(&system->change, size);
    cairn_array_resize(&system->blocks, size + last->first_block + last->count);
    system->matrix =
        (cairn_block_matrix){job->columns, size, system->blocks.items, system->blocks.items + size};
    system->joints.count = system->rows.count = 0;
    system->may_be_redundant = system->any_damped = system->any_new = false;
    for (uint32_t column = 0; column < size; column++) {
        load_body(system, job, column);
    }
    bool anchored = false;
    for (uint32_t i = 0; i < job->joint_count; i++) {
        const cairn_graph_edge ends = job->joints[i].columns;
        load_joint(system, job, &job->joints[i]);
        anchored |= ends.a == CAIRN_NO_INDEX || ends.b == CAIRN_NO_INDEX;
    }
    system->may_be_redundant |= job->joint_count > (anchored ? size : size - 1);
    cairn_array_resize(&system->rates, system->rows.count);
    limit_penalties(system);
}

static cairn_twist twist_of(const cairn_spatial_vector *v)
{
    return (cairn_twist){{(float)v->at[0], (float)v->at[1], (float)v->at[2]},
                         {(float)v->at[3], (float)v->at[4], (float)v->at[5]}};
}

/* The damping's impulse counts as a force of this sub-step, so the warm start does not repeat it.
 */
static void store_velocity(const cairn_system_body *self, const cairn_spatial_vector *change,
                           const cairn_articulation_job *job, uint32_t index, cairn_twist solved)
{
    cairn_solver_context *context = job->context;
    const cairn_twist mean = twist_of(&self->mean);
    context->bodies[index].velocity = quad_of(solved.linear, 0);
    context->bodies[index].angular_velocity = quad_of(solved.angular, 0);
    job->means[index] = (cairn_mean_motion){{vec3_lerp(mean.linear, solved.linear, 0.5f),
                                             vec3_lerp(mean.angular, solved.angular, 0.5f)},
                                            context->substeps_done + 2};
    if (cairn_is_damped(self)) {
        const cairn_spatial_vector spatial = cairn_damping_impulse(self, change);
        const cairn_twist impulse = twist_of(&spatial);
        const cairn_solver_mass *mass = &context->masses[index];
        context->integrators[index].warm_linear += mass->linear * quad_of(impulse.linear, 0);
        context->integrators[index].warm_angular +=
            quad_of(apply_inverse_inertia(mass, impulse.angular), 0);
    }
}

void cairn_system_store(const cairn_joint_system *system, const cairn_articulation_job *job)
{
    for (uint32_t column = 0; column < job->column_count; column++) {
        const cairn_system_body *self = &system->bodies.items[column];
        const uint32_t index = job->columns[column].body;
        cairn_spatial_vector motion = self->motion;
        cairn_spatial_add(&motion, &system->change.items[column], 1);
        const cairn_twist solved = twist_of(&motion);
        if (job->level == CAIRN_SOLVE_VELOCITIES) {
            store_velocity(self, &system->change.items[column], job, index, solved);
        } else {
            job->context->bodies[index].delta_position = quad_of(solved.linear, 0);
            job->context->bodies[index].delta_rotation = quad_of(solved.angular, 0);
        }
    }
    for (uint32_t i = 0; i < job->joint_count && job->level == CAIRN_SOLVE_VELOCITIES; i++) {
        const cairn_index_span rows = system->joints.items[i].rows;
        float impulses[CAIRN_MAX_JOINT_EQUATIONS];
        for (uint32_t k = 0; k < rows.count; k++) {
            impulses[k] = (float)system->rows.items[rows.first + k].impulse;
        }
        job->context->joints->kernel->set_impulses(job->context, job->joints[i].place, impulses);
    }
}

void cairn_system_free(cairn_joint_system *system)
{
    cairn_array_free(&system->bodies);
    cairn_array_free(&system->joints);
    cairn_array_free(&system->rows);
    cairn_array_free(&system->blocks);
    cairn_array_free(&system->change);
    cairn_array_free(&system->rates);
}
