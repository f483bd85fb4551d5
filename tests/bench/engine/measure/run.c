#include "tests/bench/engine/measure/run.h"

#include "common/containers/hash.h"
#include "common/math/histogram.h"
#include "common/os/memory.h"
#include "common/os/usage.h"
#include "tests/bench/engine/measure/quality.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TURN_STEPS = 30 /* enough that the cold caches of a turn's first step hardly count */
};

/* A run in progress. */
typedef struct simulation {
    bench_run *run;
    void *world;
    cairn_histogram steps;
    cairn_physics_stats first_stats;
} simulation;

/* What the runs of a scene share. */
typedef struct comparison {
    const bench_scene *scene;
    bench_timing timing;
    cairn_pose *poses;
    cairn_error *error;
} comparison;

static double resident_bytes(void)
{
    malloc_trim(0);
    return (double)cairn_usage_of(getpid()).resident_bytes;
}

static void forget_poses(const comparison *c)
{
    for (uint32_t i = 0; i < c->scene->body_count; i++) {
        c->poses[i] = (cairn_pose){.position = {NAN, NAN, NAN}};
    }
}

static void read_poses(const comparison *c, const simulation *sim)
{
    forget_poses(c);
    sim->run->engine->read_poses(sim->world, c->poses);
}

static cairn_physics_stats stats_of(const simulation *sim)
{
    return sim->run->engine == &BENCH_CAIRN
               ? cairn_physics_get_stats(bench_cairn_physics(sim->world))
               : (cairn_physics_stats){0};
}

/* Only the engine's step is timed: not the script before it, nor the measuring after it. */
static bool take_step(const comparison *c, simulation *sim, uint32_t number, double *seconds)
{
    const bench_engine *engine = sim->run->engine;
    for (uint32_t i = 0; engine->apply && i < c->scene->command_count; i++) {
        if (bench_command_is_due(&c->scene->commands[i], number)) {
            engine->apply(sim->world, &c->scene->commands[i]);
        }
    }
    const double began = bench_seconds(c->timing.clock);
    if (!engine->step(sim->world)) {
        return cairn_fail(c->error, CAIRN_ERROR_LIMIT, "%s ran out of room in %s", engine->name,
                          c->scene->name);
    }
    *seconds = bench_seconds(c->timing.clock) - began;
    if (c->scene->joint_count > 0) {
        bench_result *result = &sim->run->result;
        read_poses(c, sim);
        result->stretch = fmax(result->stretch, bench_stretch(c->scene, c->poses));
    }
    return true;
}

/* Leaves no world, yet is true, if the engine cannot build the scene. */
static bool start(const comparison *c, simulation *sim)
{
    bench_result *result = &sim->run->result;
    const double began = bench_seconds(c->timing.clock);
    sim->world = sim->run->engine->create(c->scene, sim->run->setup, c->error);
    *result = (bench_result){.load = bench_seconds(c->timing.clock) - began};
    if (!sim->world) {
        result->skipped = *c->error;
        return c->error->code == CAIRN_ERROR_UNSUPPORTED;
    }
    const bool ok = take_step(c, sim, 0, &result->first_step);
    sim->first_stats = stats_of(sim);
    return ok;
}

static bool take_turn(const comparison *c, simulation *sim)
{
    for (uint32_t i = 0; i < TURN_STEPS && sim->steps.count < c->timing.steps; i++) {
        double seconds = 0;
        if (!take_step(c, sim, (uint32_t)sim->steps.count + 1, &seconds)) {
            return false;
        }
        cairn_histogram_add(&sim->steps, seconds);
    }
    if (!c->scene->traits.flows) {
        bench_result *result = &sim->run->result;
        read_poses(c, sim);
        result->drift = fmax(result->drift, bench_drift(c->scene, c->poses));
    }
    return true;
}

static void finish(const comparison *c, const simulation *sim)
{
    bench_result *result = &sim->run->result;
    result->mean = cairn_histogram_mean(&sim->steps);
    result->median = cairn_histogram_percentile(&sim->steps, 50);
    result->slowest = sim->steps.max;
    read_poses(c, sim);
    result->overlap = bench_deepest_overlap(c->scene, c->poses);
    result->lost = bench_lost_bodies(c->scene, c->poses);
    result->hash = cairn_hash_bytes(0, c->poses, c->scene->body_count * sizeof *c->poses);
    result->stats = stats_of(sim);
    for (int phase = 0; phase < CAIRN_PHASE_COUNT; phase++) {
        result->stats.phase_seconds[phase] -= sim->first_stats.phase_seconds[phase];
    }
}

bool bench_run_in_turns(const bench_scene *scene, bench_timing timing, bench_run *runs,
                        uint32_t count, cairn_error *error)
{
    const comparison c = {scene, timing, cairn_allocate(scene->body_count, sizeof *c.poses), error};
    simulation *sims = cairn_allocate(count, sizeof *sims);
    forget_poses(&c); /* so that their pages count before, not after */
    const double bytes_before = resident_bytes();

    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        sims[i].run = &runs[i];
        ok = start(&c, &sims[i]);
    }
    for (uint32_t done = 0; ok && done < timing.steps; done += TURN_STEPS) {
        for (uint32_t i = 0; ok && i < count; i++) {
            ok = !sims[i].world || take_turn(&c, &sims[i]);
        }
    }
    if (count == 1) {
        runs->result.bytes = resident_bytes() - bytes_before;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (sims[i].world) {
            if (ok) {
                finish(&c, &sims[i]);
            }
            runs[i].engine->destroy(sims[i].world);
        }
    }
    free(sims);
    free(c.poses);
    return ok;
}

bool bench_run_alone(const bench_scene *scene, bench_timing timing, bench_run *run,
                     cairn_error *error)
{
    struct {
        bench_run run;
        cairn_error error;
        bool ok;
    } *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        cairn_out_of_memory();
    }
    shared->run = *run;
    cairn_error_set(&shared->error, CAIRN_ERROR_IO, "%s crashed in %s", run->engine->name,
                    scene->name);

    const pid_t child = fork();
    if (child == 0) {
        shared->ok = bench_run_in_turns(scene, timing, &shared->run, 1, &shared->error);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, NULL, 0) < 0) {
        cairn_error_set(&shared->error, CAIRN_ERROR_IO, "cannot run a process: %s",
                        strerror(errno));
    }
    *run = shared->run;
    *error = shared->error;
    const bool ok = shared->ok;
    munmap(shared, sizeof *shared);
    return ok;
}
