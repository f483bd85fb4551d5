#include "common/math/histogram.h"
#include "tests/bench/playout/baseline.h"
#include "tests/bench/playout/paths.h"
#include "tests/bench/playout/tables.h"

#include <stdio.h>

#define WARM_UP_SECONDS 2.0

/* Shown time that is off by more than this share of a frame's time is a visible hitch. */
#define UNEVEN 0.1

typedef struct scenario {
    const char *name;
    cairn_trial_link link;
    double seconds;
    double stall; /* of the server, every ten seconds */
} scenario;

static const scenario scenarios[] = {
    {"clean", {.delay = 0}, 300, 0},
    {"300 ms", {.delay = 0.3}, 300, 0},
    {"100 +-50 ms", {.delay = 0.1, .jitter = 0.05}, 300, 0},
    {"100 +-50 ms, 300 ms pauses", {0.1, 0.05, .pause = 0.3, .pause_every = 4}, 300, 0},
    {"100 +-50 ms, +500 ppm, 1 h", {0.1, 0.05, .skew = 500e-6}, 3600, 0},
    {"100 +-50 ms, -500 ppm, 1 h", {0.1, 0.05, .skew = -500e-6}, 3600, 0},
    {"server stalls of 0.3 s", {.delay = 0.02}, 300, 0.3},
};

typedef struct score {
    cairn_histogram delay, error;
    uint64_t held, uneven;
    double time; /* of the last frame */
} score;

typedef struct contest {
    cairn_trial trial;
    bench_baseline baseline;
    score ours, theirs;
} contest;

static void note_frame(score *tally, const cairn_trial *trial, double time, bool held)
{
    cairn_histogram_add(&tally->delay, cairn_trial_world_time(trial) - time);
    tally->held += held;
    tally->uneven += fabs((time - tally->time) * trial->frame_rate - 1) > UNEVEN;
}

static void note_body(score *tally, const cairn_trial *trial, uint32_t index, double time,
                      cairn_position shown)
{
    const cairn_model_body truth = cairn_model_world_truth(&trial->world, index, time);
    cairn_histogram_add(&tally->error, vec3_length(position_sub(shown, truth.pose.position)));
}

static void judge(contest *run, const cairn_client_frame *frame)
{
    const bench_baseline *baseline = &run->baseline;
    note_frame(&run->ours, &run->trial, frame->time, frame->held);
    note_frame(&run->theirs, &run->trial, baseline->time, baseline->held);
    for (uint32_t i = 0; i < CAIRN_BASELINE_BODIES; i++) {
        const cairn_client_vector p = frame->bodies[i].position;
        note_body(&run->ours, &run->trial, (uint32_t)frame->bodies[i].id - 1, frame->time,
                  (cairn_position){p.x, p.y, p.z});
        note_body(&run->theirs, &run->trial, i, baseline->time, baseline->positions[i]);
    }
}

static void play(contest *run, const scenario *setting)
{
    cairn_trial *trial = &run->trial;
    *trial =
        (cairn_trial){.world = {.path = cairn_bench_fairground, .count = CAIRN_BASELINE_BODIES},
                      .link = setting->link,
                      .on_state = cairn_baseline_note,
                      .context = &run->baseline};
    cairn_trial_start(trial);
    const double start = trial->wall + WARM_UP_SECONDS;
    double next_stall = start + 5;
    while (trial->wall < start + setting->seconds) {
        if (setting->stall > 0 && trial->wall >= next_stall) {
            cairn_trial_stall(trial, setting->stall);
            next_stall += 10;
        }
        const cairn_client_frame *frame = cairn_trial_frame(trial);
        if (frame->ready) {
            cairn_baseline_sample(&run->baseline, trial->wall);
        }
        if (trial->wall > start) {
            judge(run, frame);
        }
        run->ours.time = frame->time;
        run->theirs.time = run->baseline.time;
    }
    cairn_trial_free(trial);
}

static void print_score(const char *link, const char *viewer, const score *tally)
{
    const double percent = 100.0 / (double)tally->delay.count;
    printf("%-27s %-8s %8.0f %7.2f %8.2f %9.2f %9.2f", link, viewer,
           1000 * cairn_histogram_mean(&tally->delay), (double)tally->held * percent,
           (double)tally->uneven * percent, 1000 * cairn_histogram_mean(&tally->error),
           1000 * cairn_histogram_percentile(&tally->error, 99));
}

void cairn_bench_quality(void)
{
    printf("30 states and 60 frames a second. The baseline is linear, with a buffer of %.0f ms.\n"
           "Delay is the mean behind the server, link included. An uneven frame's time is off by\n"
           "over %.0f %%. Error is from the true path at the time shown.\n\n",
           1000 * CAIRN_BASELINE_BUFFER, 100 * UNEVEN);
    printf("%-27s %-8s %8s %7s %8s %9s %9s %12s\n", "link", "viewer", "delay ms", "held %",
           "uneven %", "error mm", "p99 mm", "delay, error");
    for (size_t i = 0; i < CAIRN_COUNT_OF(scenarios); i++) {
        contest *run = cairn_allocate(1, sizeof *run);
        play(run, &scenarios[i]);
        print_score(scenarios[i].name, "cairn", &run->ours);
        printf(" %4.2fx, %4.2fx\n", run->ours.delay.sum / run->theirs.delay.sum,
               run->ours.error.sum / run->theirs.error.sum);
        print_score("", "baseline", &run->theirs);
        putchar('\n');
        free(run);
    }
}
