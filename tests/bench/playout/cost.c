#include "common/math/histogram.h"
#include "tests/bench/playout/paths.h"
#include "tests/bench/playout/tables.h"
#include "tests/client/lib/model/trial.h"

#include <stdio.h>
#include <time.h>

enum {
    WARM_UP_FRAMES = 30,
    FRAMES = 600
};

typedef struct workload {
    const char *name;
    cairn_model_path *path;
    uint32_t bodies;
    cairn_client_interpolation mode;
    bool is_format_1;
} workload;

/* The first is the measure of the others. */
static const workload workloads[] = {
    {"10,000 moving, linear", cairn_bench_fairground, 10000, CAIRN_CLIENT_LINEAR},
    {"10,000 moving", cairn_bench_fairground, 10000, CAIRN_CLIENT_CUBIC},
    {"10,000 moving, in format 1", cairn_bench_fairground, 10000, CAIRN_CLIENT_CUBIC, true},
    {"100 moving, 100,000 asleep", cairn_bench_dormitory, 100000 + CAIRN_BENCH_AWAKE_AMONG_SLEEPERS,
     CAIRN_CLIENT_CUBIC},
};

/* Milliseconds. */
typedef struct timings {
    cairn_histogram sample, state;
} timings;

/* Unlike wall time, it leaves out what other programs take. */
static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void measure(const workload *load, timings *taken)
{
    cairn_trial trial = {
        .world = {.path = load->path, .count = load->bodies, .is_format_1 = load->is_format_1}};
    cairn_trial_start(&trial);
    trial.receiver.playout.mode = load->mode;
    for (int i = 0; i < WARM_UP_FRAMES; i++) {
        cairn_trial_frame(&trial);
    }
    for (int i = 0; i < FRAMES; i++) {
        cairn_trial_freeze(&trial, 1 / trial.frame_rate);
        const uint64_t states = trial.receiver.states;
        const double start = cpu_seconds();
        cairn_trial_poll(&trial);
        const double polled = cpu_seconds();
        cairn_playout_sample(&trial.receiver.playout, trial.wall);
        cairn_histogram_add(&taken->sample, 1000 * (cpu_seconds() - polled));
        if (trial.receiver.states > states) {
            cairn_histogram_add(&taken->state, 1000 * (polled - start));
        }
    }
    cairn_trial_free(&trial);
}

void cairn_bench_cost(void)
{
    printf("CPU milliseconds to sample a frame, and to decode a state and fit its curves.\n\n"
           "%-27s %11s %11s %10s %10s\n",
           "bodies", "sample mean", "sample p99", "to linear", "state p50");
    double linear = 0;
    for (size_t i = 0; i < CAIRN_COUNT_OF(workloads); i++) {
        timings *taken = cairn_allocate(1, sizeof *taken);
        measure(&workloads[i], taken);
        const double mean = cairn_histogram_mean(&taken->sample);
        linear = i == 0 ? mean : linear;
        printf("%-27s %11.3f %11.3f %9.2fx %10.3f\n", workloads[i].name, mean,
               cairn_histogram_percentile(&taken->sample, 99), mean / linear,
               cairn_histogram_percentile(&taken->state, 50));
        free(taken);
    }
}
