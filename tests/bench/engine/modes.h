/* The questions that the benchmark answers, each with a table. */
#pragma once

#include "tests/bench/engine/measure/summary.h"

enum {
    BENCH_MAX_ENGINES = 8
};

/* A mode's whole run. Ratios are to the first engine. */
typedef struct bench_suite {
    const bench_engine *engines[BENCH_MAX_ENGINES];
    uint32_t engine_count;
    bench_timing timing; /* for the scene in hand, as is the setup */
    bench_setup setup;
    bench_summary summary;
    /* For comparing a scene with the one before. */
    const char *last_scene;
    double last_seconds_a_body[BENCH_MAX_ENGINES];
} bench_suite;

typedef struct bench_mode {
    const char *title;
    const char *columns; /* the headings after those of the scene and the engine */
    const char *legend;
    /* The defaults. */
    const char *scenes;
    const char *engines; /* of which those that are not installed are passed over */
    uint32_t steps;      /* unless the scene has its own count */
    uint32_t threads;
    bool sleep; /* unless the scene says */
    /* Runs a scene and prints its rows. */
    bool (*run)(bench_suite *suite, const bench_scene *scene, cairn_error *error);
} bench_mode;

/* Both are in the same order, and the names end with NULL. */
extern const char *const BENCH_MODE_NAMES[];
extern const bench_mode BENCH_MODES[];

void bench_print_headings(const bench_mode *mode);
