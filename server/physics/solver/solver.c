#include "server/physics/solver/solver.h"

#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/colouring.h"
#include "server/physics/solver/contacts/kernel.h"
#include "server/physics/solver/joints/joints.h"

enum {
    BODY_GRAIN = 64,
    MANIFOLD_GRAIN = 32
};

struct cairn_solver {
    cairn_plan plan;
    uint32_t threads;
    cairn_desk desks[]; /* by thread */
};

/* A group being solved, by all the threads or by one. */
typedef struct sitting {
    cairn_desk *desk;
    const cairn_kernel *kernel;
    cairn_workers *workers;
} sitting;

const cairn_kernel *cairn_solver_find_kernel(cairn_simd simd)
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
    cairn_solver *solver = cairn_allocate(1, sizeof *solver + threads * sizeof(cairn_desk));
    solver->threads = threads;
    return solver;
}

static void free_desk(cairn_desk *desk)
{
    cairn_array_free(&desk->slots);
    cairn_array_free(&desk->tallies);
    cairn_array_free(&desk->links);
    cairn_array_free(&desk->batch_points);
    cairn_array_free(&desk->batch_places);
    cairn_array_free(&desk->stages);
    cairn_array_free(&desk->joints);
    cairn_array_free(&desk->nodes);
    cairn_array_free(&desk->branches);
    cairn_array_free(&desk->coloured);
    free(desk->body_memory.memory);
    free(desk->mass_memory.memory);
    free(desk->drive_memory.memory);
    free(desk->batch_memory.memory);
    free(desk->extras_memory.memory);
}

void cairn_solver_destroy(cairn_solver *solver)
{
    for (uint32_t i = 0; i < solver->threads; i++) {
        free_desk(&solver->desks[i]);
    }
    cairn_plan_free(&solver->plan);
    free(solver);
}

static void for_bodies(const sitting *at, cairn_task *pass)
{
    cairn_workers_run(at->workers, pass, at->desk, at->desk->slots.count - 1, BODY_GRAIN);
}

static void sweep(const sitting *at, cairn_task *pass)
{
    for (uint32_t i = 0; i < at->desk->stages.count; i++) {
        const cairn_span stage = at->desk->stages.items[i];
        cairn_workers_run_from(at->workers, pass, at->desk, stage.first, stage.count,
                               MANIFOLD_GRAIN / at->kernel->width);
    }
}

static void allot_batches(cairn_desk *desk, const cairn_kernel *kernel)
{
    const uint32_t count = desk->batch_points.count;
    size_t size = 0;
    cairn_array_resize(&desk->batch_places, count);
    for (uint32_t i = 0; i < count; i++) {
        desk->batch_places.items[i] = size;
        size += kernel->batch_sizes[desk->batch_points.items[i]];
    }
    desk->batches = cairn_scratch_take(&desk->batch_memory, size, 1);
    desk->batch_extras = cairn_scratch_take(&desk->extras_memory, count, kernel->extras_size);
}

static void lay_out(const sitting *at)
{
    cairn_desk *desk = at->desk;
    const cairn_span bodies = desk->group->bodies;
    cairn_array_resize(&desk->slots, bodies.count + 1);
    cairn_array_resize(&desk->tallies, bodies.count + 1);
    memcpy(desk->slots.items + 1, desk->plan->bodies.items + bodies.first,
           bodies.count * sizeof(uint32_t));
    memset(desk->tallies.items, 0, desk->tallies.count * sizeof(cairn_tally));
    cairn_colour_contacts(desk, at->kernel->width);
    cairn_joints_load(desk);
    cairn_bodies_allot(desk);
    allot_batches(desk, at->kernel);
    for_bodies(at, cairn_bodies_load);
}

static uint32_t afford(const cairn_group *group, uint32_t budget, uint32_t fewest, uint32_t most)
{
    const uint32_t times = budget / (group->touches.count + group->joints.count + 1);
    return times < fewest ? fewest : times < most ? times : most;
}

static void bounce(const sitting *at)
{
    const cairn_group *group = at->desk->group;
    const uint32_t rounds = afford(group, CAIRN_BOUNCE_ROUND_BUDGET, 2, CAIRN_MOST_BOUNCE_ROUNDS);
    const uint32_t sweeps = afford(group, CAIRN_BOUNCE_SWEEP_BUDGET, CAIRN_FEWEST_BOUNCE_SWEEPS,
                                   CAIRN_MOST_BOUNCE_SWEEPS);
    for (uint32_t round = 0; round < rounds; round++) {
        at->desk->struck = false;
        sweep(at, at->kernel->aim_bounce);
        if (!at->desk->struck) {
            return;
        }
        cairn_joints_brace(at->desk);
        for_bodies(at, cairn_bodies_reach_bounce);
        for (uint32_t i = 0; i < sweeps; i++) {
            sweep(at, at->kernel->bounce);
            cairn_joints_bear_bounce(at->desk);
        }
        sweep(at, at->kernel->conclude_bounce);
        for_bodies(at, cairn_bodies_leave_bounce);
    }
}

/* Without bounces, two passes over the same memory can be one. */
static void begin_first_substep(const sitting *at)
{
    const bool bouncy = at->desk->group->bouncy;
    if (bouncy) {
        sweep(at, at->kernel->prepare);
        bounce(at);
    }
    for_bodies(at, cairn_bodies_accelerate);
    sweep(at, bouncy ? at->kernel->warm_start : at->kernel->prepare_and_warm_start);
}

static void begin_next_substep(const sitting *at)
{
    if (at->desk->group->bouncy) {
        for_bodies(at, cairn_bodies_move);
        bounce(at);
        for_bodies(at, cairn_bodies_accelerate);
    } else {
        for_bodies(at, cairn_bodies_move_and_accelerate);
    }
    if (at->desk->rebounding) {
        sweep(at, at->kernel->calm);
    }
}

static void take_substeps(const sitting *at)
{
    cairn_desk *desk = at->desk;
    for (uint32_t substep = 0; substep < desk->group->substeps; substep++) {
        (substep == 0 ? begin_first_substep : begin_next_substep)(at);
        desk->rebounding = false;
        cairn_joints_aim(desk);
        cairn_joints_sweep(desk);
        sweep(at, at->kernel->solve);
        sweep(at, at->kernel->conclude);
        cairn_joints_conclude(desk);
    }
}

static void solve_group(const sitting *at, cairn_physics *physics, const cairn_group *group)
{
    cairn_desk *desk = at->desk;
    desk->physics = physics;
    desk->plan = &physics->solver->plan;
    desk->group = group;
    desk->substep = physics->dt / (float)group->substeps;
    /* A joint that breaks must not first stop the blow, so the step is taken again without it. */
    const uint32_t most = afford(group, CAIRN_BREAKING_BUDGET, CAIRN_FEWEST_BREAKING_TRIES,
                                 CAIRN_MOST_BREAKING_TRIES);
    for (uint32_t tries = 1; tries <= most; tries++) {
        lay_out(at);
        take_substeps(at);
        if (!cairn_joints_tear(desk, tries < most / 2)) {
            break;
        }
    }
    for_bodies(at, cairn_bodies_move);
    sweep(at, at->kernel->push_out);
    cairn_joints_mend(desk);
    cairn_joints_store(desk);
    sweep(at, at->kernel->store);
    cairn_workers_run(at->workers, cairn_bodies_store, desk, group->bodies.count, BODY_GRAIN);
}

/* A group that is a large part of the work is shared, or the other threads would wait for it. */
static bool is_shared(const cairn_solver *solver, const cairn_group *group)
{
    return (uint64_t)group->bodies.count * solver->threads * 2 > solver->plan.bodies.count;
}

static void solve_alone(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    cairn_physics *physics = context;
    cairn_solver *solver = physics->solver;
    const sitting alone = {&solver->desks[worker], physics->kernel, NULL};
    for (uint32_t i = begin; i < end; i++) {
        if (!is_shared(solver, &solver->plan.groups.items[i])) {
            solve_group(&alone, physics, &solver->plan.groups.items[i]);
        }
    }
}

void cairn_solver_plan(cairn_physics *physics)
{
    cairn_plan_make(&physics->solver->plan, physics);
    physics->stats.solved_manifolds = physics->solver->plan.touches.count;
}

void cairn_solver_run(cairn_physics *physics)
{
    cairn_solver *solver = physics->solver;
    const sitting together = {&solver->desks[0], physics->kernel, physics->workers};
    for (uint32_t i = 0; i < solver->plan.groups.count; i++) {
        if (is_shared(solver, &solver->plan.groups.items[i])) {
            solve_group(&together, physics, &solver->plan.groups.items[i]);
        }
    }
    cairn_workers_run(physics->workers, solve_alone, physics, solver->plan.groups.count, 1);
}
