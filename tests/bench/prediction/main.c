/* cairn-bench-prediction: a player who wanders, on a simulated link and clock. */
#include "common/options/options.h"
#include "tests/client/lib/model/match.h"

#include <stdio.h>

#define CRATES                                                                                     \
    "{'shape': {'type': 'box', 'size': [0.8, 0.8, 0.8]}, 'mass': 20, 'position': [-5, 0.4, -6],"   \
    " 'repeat': {'count': [6, 1, 2], 'step': [2, 0, 1.5]}}"

#define TURNTABLE                                                                                  \
    "{'type': 'kinematic', 'shape': {'type': 'cylinder', 'radius': 400, 'length': 1},"             \
    " 'position': [0, -0.5, 0], 'velocity': [1, 0.5, 0], 'angular_velocity': [0, 0.1, 0]}"

/* Metres that the player must have been seen to move. */
#define VISIBLE 0.01

typedef struct settings {
    uint32_t runs;
    double seconds;
} settings;

static const cairn_option OPTIONS[] = {
    {"runs", "N", "Runs for each row, with seeds from 1 up.", CAIRN_FIELD(settings, runs),
     .min = 1},
    {"seconds", "S", "Simulated time in each.", CAIRN_FIELD(settings, seconds), .min = 1},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-prediction",
    .summary = "measure how soon and how truly a player sees its own movement",
    .groups = (const cairn_option_group[]){{"Options", OPTIONS, 0}, {0}},
};

typedef struct row {
    const char *name;
    cairn_match_setup setup;
} row;

/* From a key, which the game reads just after a frame. */
static uint32_t frames_until_it_moves(cairn_match *match)
{
    const double start = cairn_match_find(match, "player.ann")->position.z;
    uint32_t frames = 1;
    cairn_match_walk(match, 0, 1, false);
    while (cairn_match_frame(match)->position.z < start + VISIBLE) {
        frames++;
    }
    return frames;
}

static void print_row(row of, settings chosen)
{
    cairn_match all = {0};
    uint32_t frames = 0;
    uint64_t late = 0;
    double latency = 0;
    for (of.setup.seed = 1; of.setup.seed <= chosen.runs; of.setup.seed++) {
        cairn_match match;
        cairn_match_open(&match, of.setup);
        const uint32_t needed = frames_until_it_moves(&match);
        frames = needed > frames ? needed : frames;
        match.inputs.repeated = 0;
        match.predicting_seconds = 0;
        cairn_match_wander(&match, chosen.seconds);
        for (uint32_t i = 0; i < match.corrections.count; i++) {
            cairn_array_push(&all.corrections, match.corrections.items[i]);
        }
        late += match.inputs.repeated;
        latency += match.controller.figures.mean_latency / chosen.runs;
        all.predicting_seconds += match.predicting_seconds;
        cairn_match_close(&match);
    }
    const double ticks = chosen.runs * chosen.seconds * CAIRN_MATCH_TICK_RATE;
    printf("%-34s %6u %8.3f %8.3f %8.3f %7.2f %10.0f %9.1f\n", of.name, frames,
           1e3 * cairn_match_correction(&all, 0.5), 1e3 * cairn_match_correction(&all, 0.99),
           1e3 * cairn_match_correction(&all, 1), 100 * (double)late / ticks, 1e3 * latency,
           1e6 * all.predicting_seconds / ticks);
    cairn_array_free(&all.corrections);
}

int main(int argc, char **argv)
{
    settings chosen = {.runs = 20, .seconds = 60};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    cairn_buffer cluttered = {0};
    cairn_buffer_printf(&cluttered, "%s, " CRATES, CAIRN_MATCH_YARD);
    const row rows[] = {
        {"static bodies, 200 ms", {CAIRN_MATCH_YARD, 0.2}},
        {"static bodies, 200 ms, 30 jitter", {CAIRN_MATCH_YARD, 0.2, 0.03}},
        {"static bodies, 500 ms", {CAIRN_MATCH_YARD, 0.5}},
        {"a moving turntable, 200 ms", {TURNTABLE, 0.2}},
        {"loose crates, 200 ms", {cairn_buffer_text(&cluttered), 0.2}},
    };
    printf("%-34s %6s %26s %7s %10s %9s\n", "", "frames", "correction, mm", "late", "input",
           "us a");
    printf("%-34s %6s %8s %8s %8s %7s %10s %9s\n", "world and round trip", "to show", "p50", "p99",
           "max", "%", "latency ms", "frame");
    for (size_t i = 0; i < CAIRN_COUNT_OF(rows); i++) {
        print_row(rows[i], chosen);
    }
    cairn_buffer_free(&cluttered);
    return EXIT_SUCCESS;
}
