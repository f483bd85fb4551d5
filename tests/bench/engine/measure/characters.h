/* Walks the same characters through a static scene in several engines, which take turns. */
#pragma once

#include "tests/bench/engine/measure/run.h"

enum {
    BENCH_CHARACTERS = 500
};

typedef struct bench_character_result {
    double seconds; /* a character's step */
    double speed;   /* their mean, measured horizontally */
    uint32_t lost;  /* that ended below the scene */
} bench_character_result;

/* They are dropped over the middle of the scene, and timed once they have landed. Each walks in a
 * circle of its own, and they pass through each other. Of each run's own result, only `skipped` is
 * set. */
bool bench_walk_characters(const bench_scene *scene, bench_timing timing, bench_run *runs,
                           bench_character_result *results, uint32_t count, cairn_error *error);
