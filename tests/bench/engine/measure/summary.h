/* Cairn against the fastest peer, scene by scene and over all scenes. */
#pragma once

#include "common/containers/array.h"
#include "tests/bench/engine/measure/run.h"

typedef struct bench_summary_row {
    char scene[32];
    const char *peer;
    double speed_up;         /* the peer's mean time over Cairn's */
    double slowest_speed_up; /* the same of their slowest steps; NaN if those were not timed */
} bench_summary_row;

typedef CAIRN_ARRAY(bench_summary_row) bench_summary;

/* Adds a row, unless Cairn or every peer is missing from the runs or was skipped. */
void bench_summary_add(bench_summary *summary, const char *scene, const bench_run *runs,
                       uint32_t count);

/* Of the speed-ups. There must be a row. */
double bench_summary_geometric_mean(const bench_summary *summary);

/* Prints nothing if there is no row. */
void bench_summary_print(const bench_summary *summary);
