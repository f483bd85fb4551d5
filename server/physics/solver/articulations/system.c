/* Assembles and solves an articulation's equations, which system.h states. */
#include "server/physics/solver/articulations/system.h"

static void load_mass_block(const cairn_system_body *body, cairn_spatial_block *block)
{
    const double *is_free = body->free_axes.at;
    *block = (cairn_spatial_block){0};
    for (int k = 0; k < 3; k++) {
        const cairn_vec3 v = body->axes[k];
        const cairn_spatial_vector axis = {
            {0, 0, 0, v.x * is_free[3], v.y * is_free[4], v.z * is_free[5]}};
        const double moment = body->mass.angular[k] + body->damping.angular[k];
        for (int i = 3; i < 6; i++) {
            cairn_spatial_add(&block->columns[i], &axis, moment * axis.at[i]);
        }
        block->columns[k].at[k] = body->mass.linear + body->damping.linear;
        block->columns[3 + k].at[3 + k] += 1 - is_free[3 + k];
    }
}

static void add_joint_blocks(cairn_joint_system *system, const cairn_system_joint *joint)
{
    const cairn_block_matrix *h = &system->matrix;
    const uint32_t a = joint->columns.a;
    const uint32_t b = joint->columns.b;
    const bool coupled = a != CAIRN_NO_INDEX && b != CAIRN_NO_INDEX;
    cairn_spatial_block *between =
        coupled ? &h->blocks[cairn_block_of(&h->columns[a < b ? a : b], a < b ? b : a)] : NULL;
    for (uint32_t i = 0; i < joint->rows.count; i++) {
        const cairn_system_row *row = &system->rows.items[joint->rows.first + i];
        if (!row->active) {
            continue;
        }
        if (a != CAIRN_NO_INDEX) {
            cairn_block_add_outer(&h->diagonal[a], &row->on_a, &row->on_a, row->penalty);
        }
        if (b != CAIRN_NO_INDEX) {
            cairn_block_add_outer(&h->diagonal[b], &row->on_b, &row->on_b, row->penalty);
        }
        if (between) {
            cairn_block_add_outer(between, a < b ? &row->on_b : &row->on_a,
                                  a < b ? &row->on_a : &row->on_b, row->penalty);
        }
    }
}

static void factorise(cairn_joint_system *system)
{
    const cairn_block_matrix *h = &system->matrix;
    memset(h->blocks, 0, (system->blocks.count - h->size) * sizeof *h->blocks);
    for (uint32_t i = 0; i < h->size; i++) {
        load_mass_block(&system->bodies.items[i], &h->diagonal[i]);
    }
    for (uint32_t i = 0; i < system->joints.count; i++) {
        add_joint_blocks(system, &system->joints.items[i]);
    }
    cairn_cholesky_factorise(h);
}

/* change = H⁻¹ (change + Jᵀ p), with the impulses p given in `rates`. Those then become J change.
 */
static void respond(cairn_joint_system *system)
{
    cairn_spatial_vector *change = system->change.items;
    double *rates = system->rates.items;
    const cairn_system_row *rows = system->rows.items;
    for (uint32_t j = 0; j < system->joints.count; j++) {
        const cairn_system_joint joint = system->joints.items[j];
        for (uint32_t i = joint.rows.first; i < joint.rows.first + joint.rows.count; i++) {
            if (joint.columns.a != CAIRN_NO_INDEX) {
                cairn_spatial_add(&change[joint.columns.a], &rows[i].on_a, rates[i]);
            }
            if (joint.columns.b != CAIRN_NO_INDEX) {
                cairn_spatial_add(&change[joint.columns.b], &rows[i].on_b, rates[i]);
            }
        }
    }
    cairn_cholesky_solve(&system->matrix, change);
    for (uint32_t j = 0; j < system->joints.count; j++) {
        const cairn_system_joint joint = system->joints.items[j];
        const uint32_t a = joint.columns.a;
        const uint32_t b = joint.columns.b;
        for (uint32_t i = joint.rows.first; i < joint.rows.first + joint.rows.count; i++) {
            rates[i] = (a == CAIRN_NO_INDEX ? 0 : cairn_spatial_dot(&rows[i].on_a, &change[a])) +
                       (b == CAIRN_NO_INDEX ? 0 : cairn_spatial_dot(&rows[i].on_b, &change[b]));
        }
    }
}

static bool is_locked(const cairn_system_row *row)
{
    return row->equation.kind == CAIRN_EQUATION_LOCKED;
}

/* Finds the least motion whose locked rows have these rates, as nearly as they can: `weight` times
 * the incoming rate, plus the target if `with_target`. Gives twice its kinetic energy. */
static double fit_locked_rows(cairn_joint_system *system, double weight, bool with_target)
{
    memset(system->change.items, 0, system->change.count * sizeof *system->change.items);
    for (uint32_t i = 0; i < system->rows.count; i++) {
        const cairn_system_row *row = &system->rows.items[i];
        const double wanted = weight * row->incoming_rate + (with_target ? row->target : 0);
        system->rates.items[i] = is_locked(row) ? row->penalty * wanted : 0;
    }
    respond(system);
    double energy = 0;
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        const cairn_system_body *body = &system->bodies.items[i];
        const cairn_spatial_vector *motion = &system->change.items[i];
        const cairn_spatial_vector momentum = cairn_diagonal_apply(body, &body->mass, motion);
        energy += cairn_spatial_dot(&momentum, motion);
    }
    return energy;
}

/* Rows that repeat each other may have targets that disagree, and would strain against each other
 * with the whole penalty. So the targets give way to the nearest that agree. Near a singular pose,
 * meeting a small curvature could also take a great motion. That may have no more energy than the
 * motion which the rows are about to stop. */
static void reconcile_targets(cairn_joint_system *system, cairn_solve_level level)
{
    const bool positions = level == CAIRN_SOLVE_POSITIONS;
    const double stopped = positions ? INFINITY : fit_locked_rows(system, 1, false);
    const double added = fit_locked_rows(system, positions ? -1 : 0, true);
    const double scale = added > stopped ? sqrt(stopped / added) : 1;
    for (uint32_t i = 0; i < system->rows.count; i++) {
        cairn_system_row *row = &system->rows.items[i];
        if (is_locked(row)) {
            row->target = (positions ? row->incoming_rate : 0) + scale * system->rates.items[i];
        }
    }
}

/* From the motion that the iterations left, whose impulses are the equations' own. */
static void solve_active_rows(cairn_joint_system *system)
{
    static const cairn_spatial_vector none = {0};
    double *rates = system->rates.items;
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        const cairn_system_body *body = &system->bodies.items[i];
        system->change.items[i] = cairn_is_damped(body) ? cairn_damping_impulse(body, &none) : none;
    }
    for (uint32_t i = 0; i < system->rows.count; i++) {
        const cairn_system_row *row = &system->rows.items[i];
        const double impulse =
            row->active ? row->penalty * (row->target - row->rate) : row->impulse;
        rates[i] = impulse - row->equation.impulse;
    }
    respond(system);
    for (uint32_t i = 0; i < system->rows.count; i++) {
        cairn_system_row *row = &system->rows.items[i];
        if (row->active) {
            row->impulse = row->penalty * ((row->target - row->rate) - rates[i]);
        }
        rates[i] += row->rate;
    }
}

/* A force F at the arm r resists a turn about an axis with the stiffness |F| |r across the axis|, a
 * torque with about half its size, and a rod resists a sideways shift with |F| / length. */
static void add_stiffness(cairn_system_body *body, cairn_twist impulse, cairn_vec3 arm,
                          float length)
{
    const double force = vec3_length(impulse.linear);
    for (int k = 0; k < 3; k++) {
        body->stiffness.angular[k] += force * vec3_length(vec3_cross(arm, body->axes[k])) +
                                      vec3_length(vec3_cross(impulse.angular, body->axes[k])) / 2;
    }
    body->stiffness.linear += length > 0 ? 2 * force / length : 0;
}

static void measure_stiffness(cairn_joint_system *system)
{
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        system->bodies.items[i].stiffness = (cairn_body_diagonal){0};
    }
    for (uint32_t j = 0; j < system->joints.count; j++) {
        const cairn_system_joint *joint = &system->joints.items[j];
        cairn_twist impulse = {0};
        for (uint32_t i = 0; i < joint->rows.count; i++) {
            const cairn_system_row *row = &system->rows.items[joint->rows.first + i];
            cairn_vec3 *part = row->equation.angular ? &impulse.angular : &impulse.linear;
            *part = vec3_add_scaled(*part, row->equation.direction, (float)row->impulse);
        }
        if (joint->columns.a != CAIRN_NO_INDEX) {
            add_stiffness(&system->bodies.items[joint->columns.a], impulse, joint->arm_a,
                          joint->length);
        }
        if (joint->columns.b != CAIRN_NO_INDEX) {
            add_stiffness(&system->bodies.items[joint->columns.b], impulse, joint->arm_b,
                          joint->length);
        }
    }
}

/* Raises D until M + D is the `needed` h² K, if it is short of that by more than `slack` times. */
static bool raise_damping(double *damping, double mass, double needed, double slack)
{
    const bool short_of = needed > slack * (mass + *damping);
    *damping = short_of ? needed - mass : *damping;
    return short_of;
}

/* `time` turns an impulse into h² times a force. Gives whether D has changed. */
static bool update_damping(cairn_joint_system *system, double time, double slack)
{
    bool changed = false;
    measure_stiffness(system);
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        cairn_system_body *body = &system->bodies.items[i];
        changed |= raise_damping(&body->damping.linear, body->mass.linear,
                                 time * body->stiffness.linear, slack);
        for (int k = 0; k < 3; k++) {
            changed |= raise_damping(&body->damping.angular[k], body->mass.angular[k],
                                     time * body->stiffness.angular[k], slack);
        }
    }
    system->any_damped |= changed;
    return changed;
}

static void fix_inequalities(cairn_joint_system *system)
{
    for (uint32_t i = 0; i < system->rows.count; i++) {
        cairn_system_row *row = &system->rows.items[i];
        row->active &= row->equation.kind != CAIRN_DRIVE_LIMITS && isinf(row->equation.bound);
    }
}

/* Solves until the active set and D agree with the solution. */
static void find_solution(cairn_joint_system *system, cairn_solve_level level, double time,
                          bool reconciles)
{
    cairn_guess_active_set(system->rows.items, system->rows.count);
    for (int iteration = 1;; iteration++) {
        factorise(system);
        if (iteration == 1 && reconciles) {
            reconcile_targets(system, level);
        }
        solve_active_rows(system);
        if (iteration == CAIRN_DIRECT_ITERATIONS) {
            return;
        }
        /* Rows that are about to leave the set may have any impulse, so D waits for them. */
        if (!cairn_update_active_set(system->rows.items, system->rates.items, system->rows.count,
                                     iteration <= CAIRN_DIRECT_ACTIVATIONS) &&
            !update_damping(system, time, CAIRN_DIRECT_DAMPING_SLACK)) {
            return;
        }
        if (iteration == CAIRN_DIRECT_ITERATIONS - 1) {
            fix_inequalities(system);
        }
    }
}

void cairn_system_solve(cairn_joint_system *system, const cairn_articulation_job *job)
{
    const bool velocities = job->level == CAIRN_SOLVE_VELOCITIES;
    const double time = velocities ? job->context->substep : 1;
    update_damping(system, time, 1);
    find_solution(system, job->level, time, system->may_be_redundant);
    if (velocities && cairn_system_adds_energy(system)) {
        cairn_system_make_dissipative(system);
        find_solution(system, job->level, time, false);
    }
}
