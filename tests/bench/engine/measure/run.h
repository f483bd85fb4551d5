/* Runs one scene in several engines. They take turns of a few steps, so that whatever else slows
 * the machine slows them all alike. */
#pragma once

#include "server/physics/physics.h"
#include "tests/bench/engine/engines/engine.h"
#include "tests/bench/engine/measure/clock.h"

typedef struct bench_timing {
    uint32_t steps; /* to time, after the first */
    bench_clock clock;
} bench_timing;

/* Times are seconds, and lengths metres. */
typedef struct bench_result {
    cairn_error skipped;          /* if it has a code, why the engine could not build the scene */
    double load;                  /* creating the world and its bodies */
    double first_step;            /* in which an engine may finish loading */
    double mean, median, slowest; /* of the steps after that */
    double drift;                 /* the greatest after any turn */
    double stretch;               /* the greatest after any step */
    double overlap;               /* at the end */
    uint32_t lost;                /* likewise */
    uint64_t hash;                /* of the last poses */
    double bytes;                 /* resident, at the end; only from bench_run_alone */
    cairn_physics_stats stats;    /* only from BENCH_CAIRN. Its times leave out the first step */
} bench_result;

/* One engine's run of a scene. */
typedef struct bench_run {
    const bench_engine *engine;
    bench_setup setup;
    bench_result result;
} bench_run;

static inline bool bench_was_skipped(const bench_run *run)
{
    return run->result.skipped.code != CAIRN_ERROR_NONE;
}

bool bench_run_in_turns(const bench_scene *scene, bench_timing timing, bench_run *runs,
                        uint32_t count, cairn_error *error);

/* In a process of its own, where its memory can be told from the others'. */
bool bench_run_alone(const bench_scene *scene, bench_timing timing, bench_run *run,
                     cairn_error *error);
