#include "common/options/options.h"
#include "tests/bench/codec/trial.h"

#include <stdio.h>

#define OWN_SCENE(name) CAIRN_SOURCE_DIR "/tests/bench/codec/" name ".json"

enum {
    MAX_STREAMS = 4
};

typedef struct subject {
    const char *title;
    const char *scene;
    double seconds;
    bench_stream streams[MAX_STREAMS]; /* a rate of 0 ends them */
} subject;

static const subject SUBJECTS[] = {
    {"The wrecked tower",
     "tower",
     12,
     {{30, {10, 11}}, {60, {10, 11}}, {10, {10, 11}}, {5, {10, 11}}}},
    {"A re-creation of Glenn Fiedler's 901 cubes, not his recording",
     OWN_SCENE("cubes"),
     16,
     {{60, {9, 9}}, {60, {9, 10}}}},
    {"The endless fountain", "fountain", 20, {{30, {10, 11}}}},
    {"10,000 crates at rest", OWN_SCENE("rest"), 30, {{30, {10, 11}}}},
};

typedef struct settings {
    double seconds;
    double rate;
    double metres;
    double degrees;
} settings;

static const cairn_option OPTIONS[] = {
    {"seconds", "S", "How long to run it.", CAIRN_FIELD(settings, seconds), .min = 1, .max = 600},
    {"rate", "HZ", "States a second.", CAIRN_FIELD(settings, rate), .min = 1,
     .max = FILM_TICK_RATE},
    {"metres", "M", "The largest error of a position.", CAIRN_FIELD(settings, metres),
     .above_min = true},
    {"degrees", "D", "The largest error of a rotation.", CAIRN_FIELD(settings, degrees),
     .above_min = true},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options, with a SCENE", OPTIONS, 0}, {0}};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-codec",
    .summary = "measure the size and speed of states, on the engine's own motion",
    .description = "With no SCENE, it runs a standard set.",
    .operands = {"[SCENE]", 0, 1},
    .groups = GROUPS,
};

static const char LEGEND[] = "Bytes are all that a client reads after its first full state: "
                             "lengths, envelopes and hashes too.\n"
                             "mm and deg are the largest errors. \"moving\" is the bodies listed "
                             "in a state. \"join\" is a full\n"
                             "state at the peak. Times are ns a listed body, and encoding includes "
                             "rounding every tick's poses.\n";

static void print_row(bench_stream stream, bench_format format, const bench_tally *tally,
                      double seconds)
{
    static const char *const NAMES[BENCH_FORMATS] = {"plain", "packed1", "packed2"};
    const double rows = (double)tally->rows;
    printf("  %-7s %3g %5.2f %5.2f %7.1f %5u %9.2f %8llu", NAMES[format], stream.rate,
           cairn_precision_metres(stream.precision) * 1e3,
           cairn_precision_degrees(stream.precision), rows / (double)tally->states,
           tally->most_rows, (double)tally->bytes * 8e-3 / seconds,
           (unsigned long long)tally->join_bytes);
    if (tally->rows > 0) {
        printf(" %8.3f %7.0f %7.0f", (double)tally->bytes / rows,
               tally->encode_seconds * 1e9 / rows, tally->decode_seconds * 1e9 / rows);
    } else {
        printf(" %8s %7s %7s", "-", "-", "-");
    }
}

static bool compare_encodings(const bench_film *film, bench_stream stream, double seconds,
                              cairn_error *error)
{
    bench_tally tallies[BENCH_FORMATS];
    for (uint32_t format = 0; format < BENCH_FORMATS; format++) {
        if (!bench_trial_run(film, stream, format, &tallies[format], error)) {
            return false;
        }
        print_row(stream, format, &tallies[format], seconds);
        printf(" %7.1fx\n", (double)tallies[BENCH_PLAIN].bytes / (double)tallies[format].bytes);
    }
    return true;
}

static bool measure(const subject *of, cairn_error *error)
{
    bench_film film = {0};
    bool ok = bench_film_shoot(&film, of->scene, of->seconds, error);
    if (ok) {
        printf("%s (%g s)\n"
               "           Hz    mm   deg  moving  peak    kbit/s   join B   B/body  encode  decode"
               "  smaller\n",
               of->title, of->seconds);
    }
    for (size_t i = 0; ok && i < MAX_STREAMS && of->streams[i].rate > 0; i++) {
        ok = compare_encodings(&film, of->streams[i], of->seconds, error);
    }
    printf("\n");
    fflush(stdout);
    bench_film_free(&film);
    return ok;
}

int main(int argc, char *argv[])
{
    settings given = {.seconds = 12, .rate = 30, .metres = 0.001, .degrees = 0.1};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &given, &arguments)) {
        return arguments.exit_status;
    }
    const char *scene = arguments.operands[0];
    subject chosen = {scene, scene, given.seconds, {{given.rate}}};
    cairn_error error;
    if (!cairn_precision_within(given.metres, given.degrees, &chosen.streams[0].precision,
                                &error)) {
        return cairn_usage_error(&PROGRAM, "%s", error.message);
    }
    const subject *subjects = scene ? &chosen : SUBJECTS;
    for (size_t i = 0; i < (scene ? 1 : CAIRN_COUNT_OF(SUBJECTS)); i++) {
        if (!measure(&subjects[i], &error)) {
            return cairn_program_fail(&PROGRAM, &error);
        }
    }
    fputs(LEGEND, stdout);
    return EXIT_SUCCESS;
}
