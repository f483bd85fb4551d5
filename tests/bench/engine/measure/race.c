#include "tests/bench/engine/measure/race.h"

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
#include <time.h>
#include <unistd.h>

enum {
    TURN_STEPS = 30 /* enough that the cold caches of a turn's first step hardly count */
};

typedef struct lane {
    bench_entrant *entrant;
    void *world;
    cairn_histogram steps;
} lane;

typedef struct race {
    const bench_scene *scene;
    bench_rules rules;
    cairn_pose *poses;
    cairn_error *error;
} race;

static double now(const race *r)
{
    struct timespec time;
    clock_gettime(r->rules.cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double resident_bytes(void)
{
    malloc_trim(0);
    return (double)cairn_usage_of(getpid()).resident_bytes;
}

static void forget_poses(const race *r)
{
    for (uint32_t i = 0; i < r->scene->body_count; i++) {
        r->poses[i] = (cairn_pose){.position = {NAN, NAN, NAN}};
    }
}

static void read_poses(const race *r, const lane *l)
{
    forget_poses(r);
    l->entrant->engine->read_poses(l->world, r->poses);
}

static bool start(const race *r, lane *l)
{
    const double began = now(r);
    l->world = l->entrant->engine->create(r->scene, l->entrant->setup, r->error);
    l->entrant->result = (bench_result){.load = now(r) - began};
    return l->world != NULL;
}

static bool take_turn(const race *r, lane *l)
{
    const bench_engine *engine = l->entrant->engine;
    bench_result *result = &l->entrant->result;
    for (uint32_t i = 0; i < TURN_STEPS && l->steps.count < r->rules.steps; i++) {
        const double began = now(r);
        if (!engine->step(l->world)) {
            return cairn_fail(r->error, CAIRN_ERROR_LIMIT, "%s ran out of room in %s", engine->name,
                              r->scene->name);
        }
        cairn_histogram_add(&l->steps, now(r) - began);
        if (l->steps.count == 1) {
            result->first_step = l->steps.sum;
        }
    }
    if (!r->scene->flows) {
        read_poses(r, l);
        result->drift = fmax(result->drift, bench_drift(r->scene, r->poses));
    }
    return true;
}

static void judge(const race *r, const lane *l)
{
    bench_result *result = &l->entrant->result;
    result->mean = cairn_histogram_mean(&l->steps);
    result->median = cairn_histogram_percentile(&l->steps, 50);
    result->p99 = cairn_histogram_percentile(&l->steps, 99);
    read_poses(r, l);
    result->overlap = bench_deepest_overlap(r->scene, r->poses);
    result->lost = bench_lost_bodies(r->scene, r->poses);
    result->hash = cairn_hash_bytes(0, r->poses, r->scene->body_count * sizeof *r->poses);
    if (l->entrant->engine == &BENCH_CAIRN) {
        result->stats = cairn_physics_get_stats(bench_cairn_physics(l->world));
    }
}

bool bench_race(const bench_scene *scene, bench_rules rules, bench_entrant *entrants,
                uint32_t count, cairn_error *error)
{
    const race r = {scene, rules, cairn_allocate(scene->body_count, sizeof *r.poses), error};
    lane *lanes = cairn_allocate(count, sizeof *lanes);
    forget_poses(&r); /* so that their pages count before, not after */
    const double bytes_before = resident_bytes();

    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        lanes[i].entrant = &entrants[i];
        ok = start(&r, &lanes[i]);
    }
    for (uint32_t done = 0; ok && done < rules.steps; done += TURN_STEPS) {
        for (uint32_t i = 0; ok && i < count; i++) {
            ok = take_turn(&r, &lanes[i]);
        }
    }
    if (count == 1) {
        entrants->result.bytes = resident_bytes() - bytes_before;
    }
    for (uint32_t i = 0; i < count && lanes[i].world; i++) {
        if (ok) {
            judge(&r, &lanes[i]);
        }
        entrants[i].engine->destroy(lanes[i].world);
    }
    free(lanes);
    free(r.poses);
    return ok;
}

bool bench_run_alone(const bench_scene *scene, bench_rules rules, bench_entrant *entrant,
                     cairn_error *error)
{
    struct {
        bench_entrant entrant;
        cairn_error error;
        bool ok;
    } *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        cairn_out_of_memory();
    }
    shared->entrant = *entrant;
    cairn_error_set(&shared->error, CAIRN_ERROR_IO, "%s crashed in %s", entrant->engine->name,
                    scene->name);

    const pid_t child = fork();
    if (child == 0) {
        shared->ok = bench_race(scene, rules, &shared->entrant, 1, &shared->error);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, NULL, 0) < 0) {
        cairn_error_set(&shared->error, CAIRN_ERROR_IO, "cannot run a process: %s",
                        strerror(errno));
    }
    *entrant = shared->entrant;
    *error = shared->error;
    const bool ok = shared->ok;
    munmap(shared, sizeof *shared);
    return ok;
}
