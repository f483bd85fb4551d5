#include "server/physics/solver/solver.h"

#include "server/physics/solver/bodies.h"
#include "server/physics/solver/colouring.h"
#include "server/physics/solver/contacts/kernel.h"
#include "server/physics/solver/joints/joints.h"

enum {
    BODY_GRAIN = 256,
    MANIFOLD_GRAIN = 128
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
    cairn_array_free(&desk->stages);
    cairn_array_free(&desk->joints);
    cairn_array_free(&desk->coloured);
    free(desk->body_memory.memory);
    free(desk->mass_memory.memory);
    free(desk->drive_memory.memory);
    free(desk->batch_memory.memory);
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

static void for_batches(const sitting *at, cairn_task *pass, cairn_span batches)
{
    at->desk->stage_first = batches.first;
    cairn_workers_run(at->workers, pass, at->desk, batches.count,
                      MANIFOLD_GRAIN / at->kernel->width);
}

static void sweep(const sitting *at, cairn_task *pass)
{
    for (uint32_t i = 0; i < at->desk->stages.count; i++) {
        for_batches(at, pass, at->desk->stages.items[i]);
    }
}

static cairn_span all_batches(const cairn_desk *desk)
{
    return (cairn_span){0, desk->batch_points.count};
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
    desk->batches =
        cairn_scratch_take(&desk->batch_memory, desk->batch_points.count, at->kernel->batch_size);
    for_bodies(at, cairn_bodies_load);
    for_batches(at, at->kernel->prepare, all_batches(desk));
}

static void bounce(const sitting *at)
{
    const uint32_t affordable = 2 + CAIRN_BOUNCE_BUDGET / (at->desk->group->touches.count + 1);
    for (uint32_t round = 0; round < affordable && round < CAIRN_MOST_BOUNCE_ROUNDS; round++) {
        at->desk->struck = false;
        sweep(at, at->kernel->aim_bounce);
        if (!at->desk->struck) {
            return;
        }
        for_bodies(at, cairn_bodies_reach_bounce);
        for (uint32_t i = 0; i < CAIRN_BOUNCE_SWEEPS; i++) {
            sweep(at, at->kernel->bounce);
        }
        sweep(at, at->kernel->conclude_bounce);
        for_bodies(at, cairn_bodies_leave_bounce);
    }
}

static void begin_substep(const sitting *at, bool first)
{
    if (!first && !at->desk->group->bouncy) {
        for_bodies(at, cairn_bodies_move_and_accelerate);
        return;
    }
    if (!first) {
        for_bodies(at, cairn_bodies_move);
    }
    if (at->desk->group->bouncy) {
        bounce(at);
    }
    for_bodies(at, cairn_bodies_accelerate);
}

static void solve_group(const sitting *at, cairn_physics *physics, const cairn_group *group)
{
    cairn_desk *desk = at->desk;
    desk->physics = physics;
    desk->plan = &physics->solver->plan;
    desk->group = group;
    desk->substep = physics->dt / (float)group->substeps;
    lay_out(at);
    for (uint32_t substep = 0; substep < group->substeps; substep++) {
        begin_substep(at, substep == 0);
        if (substep == 0 || desk->rebounding) {
            sweep(at, substep == 0 ? at->kernel->warm_start : at->kernel->calm);
            desk->rebounding = false;
        }
        cairn_joints_aim(desk);
        cairn_joints_sweep(desk);
        sweep(at, at->kernel->solve);
        sweep(at, at->kernel->conclude);
        cairn_joints_conclude(desk);
    }
    for_bodies(at, cairn_bodies_move);
    sweep(at, at->kernel->push_out);
    cairn_joints_store(desk);
    for_batches(at, at->kernel->store, all_batches(desk));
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
