/* Casts the same rays in several engines, which take turns. */
#pragma once

#include "tests/bench/engine/measure/run.h"

enum {
    BENCH_RAYS_A_TURN = 2000
};

typedef struct bench_ray_result {
    double seconds; /* a ray */
    uint32_t hits;
    uint32_t disagreements; /* with the first engine that ran, by over a centimetre */
} bench_ray_result;

/* Each ray runs from a random point above the scene to one beneath it, so none starts in a body.
 * `timing.steps` counts turns. Of each run's own result, only `skipped` is set. */
bool bench_cast_rays(const bench_scene *scene, bench_timing timing, bench_run *runs,
                     bench_ray_result *results, uint32_t count, cairn_error *error);
