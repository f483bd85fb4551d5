/* The solver's main loop: sequential impulses (projected Gauss–Seidel; Catto, "Iterative Dynamics
 * with Temporal Coherence", 2005) in small sub-steps (Macklin and others, "Small Steps in Physics
 * Simulation", 2019).
 *
 * Awake islands are packed into groups, which share no dynamic body. A group is copied into a
 * solver context, a set of packed arrays, and then each sub-step of h seconds does:
 *
 *   1. impacts     apply restitution, if the group has any to apply
 *   2. velocities  v += h M⁻¹ f, plus the impulses of the last sub-step (the warm start)
 *   3. solve       λ = clamp(λ - (J M⁻¹ Jᵀ)⁻¹ (J v + bias)), v += M⁻¹ Jᵀ Δλ for each constraint
 *                  with Jacobian J and impulse λ: joints, contacts, contacts again, joints again
 *   4. direct      where that has left too great an error in a joint, solve all the joints of its
 *                  articulation at once, by a sparse factorisation
 *   5. positions   x += h v. Jointed bodies are "tracked": their rotations and inertias are brought
 *                  up to date too, so that their joints' Jacobians can be built anew. Others
 *                  that precess get a torque-free rotation
 *
 * After the last one, overlaps and joint errors are corrected in position only, and the results are
 * stored in the world. Constraints are solved in SIMD batches by kernels, whose iterations are in
 * contacts/solve.c and joints/solve.c. A pass is a function over a range of bodies or batches. */
#include "server/physics/solver/solver.h"

#include "server/physics/solver/articulations/articulations.h"
#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/bodies/precession.h"
#include "server/physics/solver/bodies/tracking.h"
#include "server/physics/solver/colouring.h"
#include "server/physics/solver/contacts/kernel.h"
#include "server/physics/solver/context_setup.h"

enum {
    /* Bodies and constraints that a thread takes at a time: multiples of any SIMD width. */
    BODY_GRAIN = 64,
    MANIFOLD_GRAIN = 32,
    JOINT_GRAIN = 64
};

struct cairn_solver {
    cairn_solver_plan plan;
    uint32_t threads;
    cairn_solver_context contexts[]; /* by thread */
};

/* What solving one group needs. `workers` is NULL if the calling thread does it alone. */
typedef struct group_job {
    cairn_solver_context *context;
    const cairn_contact_kernel *kernel;
    cairn_workers *workers;
} group_job;

const cairn_contact_kernel *cairn_solver_find_kernel(cairn_simd simd)
{
#ifdef CAIRN_HAS_AVX2
    if (simd != CAIRN_SIMD_PORTABLE && __builtin_cpu_supports("avx2")) {
        return &cairn_kernel_8;
    }
#endif
    return simd == CAIRN_SIMD_AVX2 ? NULL : &cairn_kernel_4;
}

cairn_solver *cairn_solver_create(uint32_t threads)
{
    cairn_solver *solver =
        cairn_allocate(1, sizeof *solver + threads * sizeof(cairn_solver_context));
    solver->threads = threads;
    for (uint32_t i = 0; i < threads; i++) {
        cairn_solver_context_init(&solver->contexts[i]);
    }
    return solver;
}

void cairn_solver_destroy(cairn_solver *solver)
{
    for (uint32_t i = 0; i < solver->threads; i++) {
        cairn_solver_context_free(&solver->contexts[i]);
    }
    cairn_plan_free(&solver->plan);
    free(solver);
}

/* Runs a pass over every solver body but the ground, which is body 0. */
static void for_bodies(const group_job *job, cairn_task *pass)
{
    cairn_workers_run(job->workers, pass, job->context, job->context->slots.count - 1, BODY_GRAIN);
}

static void for_precessing(const group_job *job, cairn_task *pass)
{
    const uint32_t width = job->kernel->width;
    cairn_workers_run(job->workers, pass, job->context,
                      (job->context->precessing.count + width - 1) / width, BODY_GRAIN / width);
}

/* Runs a pass over every contact, a stage at a time. A stage is one colour of the contact graph:
 * its contacts share no body, so threads can solve them at once. */
static void iterate(const group_job *job, cairn_task *pass)
{
    for (uint32_t i = 0; i < job->context->stages.count; i++) {
        const cairn_index_span stage = job->context->stages.items[i];
        cairn_workers_run_from(job->workers, pass, job->context, stage.first, stage.count,
                               MANIFOLD_GRAIN / job->kernel->width);
    }
}

/* The same for joints, which have stages of their own. Passes that write to no body go by stages
 * too, so that each thread keeps the same batches in its cache. */
static void iterate_joints(const group_job *job, cairn_task *pass)
{
    const cairn_solver_joints *joints = job->context->joints;
    for (uint32_t i = 0; i < joints->stages.count; i++) {
        const cairn_index_span stage = joints->stages.items[i];
        cairn_workers_run_from(job->workers, pass, job->context, stage.first, stage.count,
                               JOINT_GRAIN / job->kernel->width);
    }
}

/* A batch's size depends on how many points its manifolds have. */
static void allocate_batches(cairn_solver_context *context, const cairn_contact_kernel *kernel)
{
    const uint32_t count = context->batch_points.count;
    size_t size = 0;
    cairn_array_resize(&context->batch_offsets, count);
    for (uint32_t i = 0; i < count; i++) {
        context->batch_offsets.items[i] = size;
        size += kernel->batch_sizes[context->batch_points.items[i]];
    }
    context->batches = cairn_scratch_take(&context->batch_memory, size, 1);
    context->batch_extras = cairn_scratch_take(&context->extras_memory, count, kernel->extras_size);
}

static void reset_impacts(cairn_solver_context *context)
{
    cairn_impact_state *impacts = &context->impacts;
    cairn_array_resize(&impacts->disturbances, context->slots.count);
    memset(impacts->disturbances.items, 0, context->slots.count * sizeof(cairn_disturbance));
    impacts->pass = 0;
    impacts->work = 0;
}

/* Fills the context from the world: lists each solver body's slot in the world's array, and colours
 * and batches the constraints. The contact kernel's `prepare` fills its batches later. */
static void load_group(const group_job *job)
{
    cairn_solver_context *context = job->context;
    const cairn_index_span bodies = context->group->bodies;
    cairn_array_resize(&context->slots, bodies.count + 1);
    cairn_array_resize(&context->contact_totals, bodies.count + 1);
    memcpy(context->slots.items + 1, context->plan->bodies.items + bodies.first,
           bodies.count * sizeof(uint32_t));
    memset(context->contact_totals.items, 0,
           context->contact_totals.count * sizeof(cairn_contact_totals));
    cairn_colour_contacts(context, job->kernel->width);
    cairn_joints_make_batches(context);
    cairn_articulations_reset(context->articulations);
    cairn_bodies_allocate(context);
    allocate_batches(context, job->kernel);
    for_bodies(job, cairn_bodies_load);
    cairn_bodies_list_precessing(context);
    for_precessing(job, context->precession->load);
    iterate_joints(job, context->joints->kernel->load);
    if (context->group->has_impacts) {
        reset_impacts(context);
    }
}

/* Whether impacts must be cut short: the group has used its share of --max-solver-work, which
 * counts solves of a constraint. */
static bool must_stop(cairn_solver_context *context)
{
    const bool spent = context->impacts.work > context->group->impact_work;
    context->throttled |= spent;
    return spent;
}

/* Iterates until no impulse changes a body's velocity by more than a tolerance ("disturbs" it). */
static void spread_impacts(const group_job *job)
{
    cairn_impact_state *impacts = &job->context->impacts;
    for (uint32_t i = 0; i < CAIRN_MAX_IMPACT_ITERATIONS && impacts->any_disturbed; i++) {
        if (i >= CAIRN_MIN_IMPACT_ITERATIONS && must_stop(job->context)) {
            return;
        }
        impacts->pass++;
        impacts->any_disturbed = false;
        iterate(job, job->kernel->solve_restitution);
        iterate_joints(job, job->context->joints->kernel->solve_restitution);
    }
}

/* Newton's impact law: a point that hits at speed u leaves at e u. Each round finds the contacts
 * that hit within this sub-step, moves their bodies to the time of impact, and solves the impulses.
 * That may cause new impacts, so rounds propagate a shock along a row of bodies. */
static void solve_restitution(const group_job *job)
{
    cairn_impact_state *impacts = &job->context->impacts;
    for (uint32_t round = 0; round < CAIRN_MAX_IMPACT_ROUNDS; round++) {
        if (round >= CAIRN_MIN_IMPACT_ROUNDS && must_stop(job->context)) {
            return;
        }
        /* Only contacts on a body that the last round disturbed need a new target speed. */
        impacts->stale_since = round == 0 ? 0 : impacts->round_start;
        impacts->round_start = ++impacts->pass;
        impacts->any_disturbed = false;
        iterate(job, job->kernel->prepare_restitution);
        if (!impacts->any_disturbed) {
            return;
        }
        for_bodies(job, cairn_bodies_advance_to_impact);
        spread_impacts(job);
        iterate(job, job->kernel->finish_restitution);
        for_bodies(job, cairn_bodies_rewind_from_impact);
    }
}

/* Step 5. */
static void integrate_positions(const group_job *job)
{
    for_bodies(job, cairn_bodies_integrate_positions);
    for_precessing(job, job->context->precession->rotate);
}

/* Steps 1 and 2. With no impacts, preparing and warm starting a batch are one pass over memory. */
static void begin_first_substep(const group_job *job)
{
    const bool has_impacts = job->context->group->has_impacts;
    if (has_impacts) {
        iterate(job, job->kernel->prepare);
        iterate_joints(job, job->context->joints->kernel->prepare);
        solve_restitution(job);
    }
    for_bodies(job, cairn_bodies_integrate_velocities);
    iterate(job, has_impacts ? job->kernel->warm_start : job->kernel->prepare_and_warm_start);
}

/* Step 5 of the sub-step before, then steps 1 and 2. After a blow, a contact's impulse is far
 * above its usual load. If its bodies have begun to part ("rebound"), it gives that excess up, or
 * the warm start would throw them apart with no restitution. */
static void begin_next_substep(const group_job *job)
{
    if (job->context->group->has_impacts) {
        integrate_positions(job);
        iterate_joints(job, job->context->joints->kernel->prepare);
        solve_restitution(job);
        for_bodies(job, cairn_bodies_integrate_velocities);
    } else if (job->context->precessing.count > 0) {
        integrate_positions(job);
        for_bodies(job, cairn_bodies_integrate_velocities);
    } else {
        for_bodies(job, cairn_bodies_integrate_both);
    }
    if (job->context->rebounding) {
        iterate(job, job->kernel->damp_rebound);
    }
}

/* An iteration over the joints. After the `last`, those that are still too far off get step 4. */
static void solve_joints(const group_job *job, cairn_solve_level level, bool last)
{
    cairn_solver_joints *joints = job->context->joints;
    joints->last_iteration = last;
    iterate_joints(job, level == CAIRN_SOLVE_VELOCITIES ? joints->kernel->solve
                                                        : joints->kernel->correct_positions);
    if (last) {
        cairn_articulations_solve(job->context, job->workers, level);
    }
}

/* Leaves step 5 of the last sub-step to the caller. A joint's `prepare` builds its Jacobians and
 * warm starts it. With impacts it has been prepared before them, and only the warm start is left.
 * The two contact iterations have the same equations. */
static void take_substeps(const group_job *job)
{
    cairn_solver_context *context = job->context;
    const cairn_joint_kernel *joints = context->joints->kernel;
    for (uint32_t substep = 0; substep < context->group->substeps; substep++) {
        context->substeps_done = substep;
        (substep == 0 ? begin_first_substep : begin_next_substep)(job);
        context->rebounding = false;
        iterate_joints(job, context->group->has_impacts ? joints->warm_start : joints->prepare);
        solve_joints(job, CAIRN_SOLVE_VELOCITIES, false);
        iterate(job, job->kernel->solve_first);
        iterate(job, job->kernel->solve_second);
        solve_joints(job, CAIRN_SOLVE_VELOCITIES, true);
    }
}

/* Brings the tracked poses up to date with the contacts' corrections, stores the joints' forces,
 * and closes their gaps. */
static void finish_joints(const group_job *job)
{
    const cairn_solver_context *context = job->context;
    if (context->group->joints.count == 0) {
        return;
    }
    for_bodies(job, context->tracking->take_corrections);
    iterate_joints(job, context->joints->kernel->store);
    solve_joints(job, CAIRN_SOLVE_POSITIONS, false);
    solve_joints(job, CAIRN_SOLVE_POSITIONS, true);
}

/* Undoes overlaps, then joints' gaps, and last any penetration of static bodies that those have
 * caused. What comes later prevails. */
static void correct_positions(const group_job *job)
{
    cairn_solver_context *context = job->context;
    iterate(job, job->kernel->correct_positions);
    finish_joints(job);
    context->too_deep = true;
    for (uint32_t i = 0; i < CAIRN_STATIC_ITERATIONS && context->too_deep; i++) {
        context->too_deep = false;
        context->lifting = i == 0;
        iterate(job, job->kernel->keep_out);
    }
    if (context->group->joints.count > 0) {
        for_bodies(job, context->tracking->take_corrections);
    }
}

static void solve_group(const group_job *job, cairn_physics *physics,
                        const cairn_solver_group *group)
{
    cairn_solver_context *context = job->context;
    context->physics = physics;
    context->plan = &physics->solver->plan;
    context->group = group;
    context->substep = physics->dt / (float)group->substeps;
    context->down = vec3_normalize_or(physics->settings.gravity, (cairn_vec3){0});
    cairn_solver_context_choose_kernels(context, job->kernel->width);
    /* An overloaded joint breaks, and must not first absorb the impact. So the group is solved
     * again without it. The first half of the tries break only the most overloaded joints. */
    for (uint32_t tries = 1; tries <= CAIRN_BREAKING_TRIES; tries++) {
        load_group(job);
        take_substeps(job);
        if (!cairn_joints_mark_broken(context, tries < CAIRN_BREAKING_TRIES / 2)) {
            break;
        }
    }
    integrate_positions(job);
    correct_positions(job);
    iterate(job, job->kernel->store);
    for_precessing(job, context->precession->finish);
    cairn_workers_run(job->workers, cairn_bodies_store, context, group->bodies.count, BODY_GRAIN);
}

/* Whether all threads solve the group together. They do if it has over half of one thread's share
 * of the bodies, since they would otherwise wait for it. */
static bool is_shared(const cairn_solver *solver, const cairn_solver_group *group)
{
    return (uint64_t)group->bodies.count * solver->threads * 2 > solver->plan.bodies.count;
}

/* Solves the small groups, each on one thread with that thread's context. */
static void solve_alone(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    cairn_physics *physics = argument;
    cairn_solver *solver = physics->solver;
    const group_job alone = {&solver->contexts[worker], physics->kernel, NULL};
    for (uint32_t i = begin; i < end; i++) {
        if (!is_shared(solver, &solver->plan.groups.items[i])) {
            solve_group(&alone, physics, &solver->plan.groups.items[i]);
        }
    }
}

void cairn_solver_make_plan(cairn_physics *physics)
{
    cairn_plan_make(&physics->solver->plan, physics);
    physics->stats.solved_manifolds = physics->solver->plan.active_contacts.count;
}

void cairn_solver_run(cairn_physics *physics)
{
    cairn_solver *solver = physics->solver;
    const group_job together = {&solver->contexts[0], physics->kernel, physics->workers};
    for (uint32_t i = 0; i < solver->plan.groups.count; i++) {
        if (is_shared(solver, &solver->plan.groups.items[i])) {
            solve_group(&together, physics, &solver->plan.groups.items[i]);
        }
    }
    cairn_workers_run(physics->workers, solve_alone, physics, solver->plan.groups.count, 1);
    bool throttled = solver->plan.throttled;
    for (uint32_t i = 0; i < solver->threads; i++) {
        throttled |= solver->contexts[i].throttled;
        solver->contexts[i].throttled = false;
    }
    physics->stats.throttled += throttled;
}
