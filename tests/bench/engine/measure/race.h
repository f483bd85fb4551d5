/* Runs one scene in several engines. They take turns of a few steps, so that whatever else slows
 * the machine slows them all alike. */
#pragma once

#include "server/physics/physics.h"
#include "tests/bench/engine/engines/engine.h"

typedef struct bench_rules {
    uint32_t steps;
    bool cpu_time; /* count the process's time on a core, not the time on the wall */
} bench_rules;

/* Times are seconds, and lengths metres. */
typedef struct bench_result {
    double load;               /* creating the world and its bodies */
    double first_step;         /* in which an engine may finish loading */
    double mean, median, p99;  /* of a step */
    double drift;              /* the greatest after any turn */
    double overlap;            /* at the end */
    uint32_t lost;             /* likewise */
    uint64_t hash;             /* of the last poses */
    double bytes;              /* resident, at the end; only from bench_run_alone */
    cairn_physics_stats stats; /* only from BENCH_CAIRN */
} bench_result;

typedef struct bench_entrant {
    const bench_engine *engine;
    bench_setup setup;
    bench_result result;
} bench_entrant;

bool bench_race(const bench_scene *scene, bench_rules rules, bench_entrant *entrants,
                uint32_t count, cairn_error *error);

/* In a process of its own, where its memory can be told from the others'. */
bool bench_run_alone(const bench_scene *scene, bench_rules rules, bench_entrant *entrant,
                     cairn_error *error);
