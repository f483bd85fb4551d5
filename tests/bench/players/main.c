/* cairn-bench-players: what a world full of players costs, with cairn-load's bots on loopback. */
#include "common/options/options.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SPACING 4.0 /* m between the field's spawn points */

typedef struct settings {
    uint32_t players;
    double seconds;
} settings;

static const cairn_option OPTIONS[] = {
    {"players", "N", "How many bots play.", CAIRN_FIELD(settings, players), .min = 1, .max = 4096},
    {"seconds", "S", "How long each world is measured.", CAIRN_FIELD(settings, seconds), .min = 1,
     .max = 600},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-players",
    .summary = "measure what players cost, at 60 inputs and 30 states a second",
    .groups = GROUPS,
};

/* A floor, with a spawn point for each player. */
static const char *write_field(cairn_scratch *scratch, uint32_t players)
{
    const uint32_t columns = (uint32_t)ceil(sqrt(players));
    json_t *points = json_array();
    for (uint32_t i = 0; i < players; i++) {
        const uint32_t row = i / columns;
        json_array_append_new(points,
                              json_pack("[fff]", SPACING * (i % columns), 0.9, SPACING * row));
    }
    json_t *scene =
        json_loads("{\"bodies\": [{\"type\": \"static\", \"position\": [0, -1, 0],"
                   "  \"shape\": {\"type\": \"box\", \"size\": [1000, 2, 1000]}}],"
                   " \"players\": {\"avatar\": {\"mass\": 80, \"character\": {},"
                   "  \"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"length\": 1.2}}}}",
                   0, NULL);
    json_object_set_new(json_object_get(scene, "players"), "spawn_points", points);
    const char *path = cairn_scratch_path(scratch, "field.json");
    if (json_dump_file(scene, path, 0) != 0) {
        cairn_test_abort("cannot write %s", path);
    }
    json_decref(scene);
    return path;
}

static double figure(const json_t *report, const char *group, const char *key)
{
    return json_number_value(json_object_get(group ? json_object_get(report, group) : report, key));
}

static void measure(const char *name, const char *scene, const settings *chosen)
{
    char players[32];
    char seconds[32];
    snprintf(players, sizeof players, "--players=%u", chosen->players);
    snprintf(seconds, sizeof seconds, "--seconds=%g", chosen->seconds);
    cairn_test_process server = cairn_test_start_server(CAIRN_ARGV("cairn-server", scene));
    cairn_test_process load = cairn_test_start(CAIRN_ARGV(
        "cairn-load", "--server", server.address.text, players, seconds, "--rate=30", "--json"));
    cairn_sleep_seconds(chosen->seconds); /* which may be longer than a test would wait */
    cairn_test_wait(&load);
    json_t *report = json_loads(load.out, 0, NULL);
    if (!report) {
        cairn_test_abort("cairn-load gave no report: %s", load.err);
    }
    const double speed = figure(report, "server", "speed_percent");
    const double inputs = figure(report, NULL, "inputs") / figure(report, NULL, "seconds");
    printf("%-10s %7.1f %% %9.1f %% %8.1f %7.2f %7.2f %8.0f %6.0f%s\n", name, speed,
           figure(report, NULL, "delivered_percent"), inputs / chosen->players,
           figure(report, "server", "cpu_percent") / speed,
           figure(report, "tester", "cpu_percent") / speed, figure(report, "input_ms", "p50"),
           figure(report, "input_ms", "p99"),
           json_is_true(json_object_get(json_object_get(report, "tester"), "bottleneck"))
               ? "  the tester ran late: try an idle machine"
               : "");
    json_decref(report);
    cairn_test_process_free(&load);
    cairn_test_process_free(&server);
}

int main(int argc, char *argv[])
{
    settings chosen = {.players = 500, .seconds = 10};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%u players. The server's and the tester's CPU seconds are for a second of the world.\n"
           "world      real time   delivered inputs/s  server  tester  latency ms: p50, p99\n",
           chosen.players);
    cairn_scratch scratch = {0};
    measure("field", write_field(&scratch, chosen.players), &chosen);
    measure("playground", "playground", &chosen);
    cairn_scratch_free(&scratch);
    return EXIT_SUCCESS;
}
