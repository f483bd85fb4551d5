/* cairn-bench-worlds: what many worlds cost, and what they cost each other. */
#include "common/options/options.h"
#include "common/os/usage.h"
#include "tests/support/process.h"
#include "tests/support/wait.h"
#include "tests/support/wire/wire.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SCENES CAIRN_SOURCE_DIR "/tests/bench/worlds"
#define START_SERVER(...)                                                                          \
    cairn_test_start_server(                                                                       \
        CAIRN_ARGV("cairn-server", (SCENES "/room.json"), "--scene-dir", (SCENES), __VA_ARGS__))

enum {
    RESTING_WORLDS = 1000,
    AWAKE_WORLDS = 100,
    PLAYERS_EACH = 4,
    TICK_RATE = 60,
};

typedef enum trial {
    TRIAL_ALL,
    TRIAL_RESTING,
    TRIAL_AWAKE,
    TRIAL_NEIGHBOURS,
} trial;

typedef struct settings {
    trial only;
    double seconds;
} settings;

static const char *const TRIALS[] = {"all", "resting", "awake", "neighbours", NULL};

static const cairn_option OPTIONS[] = {
    {"trial", "NAME", "What to measure.", CAIRN_FIELD(settings, only), .choices = TRIALS},
    {"seconds", "S", "How long each measurement lasts.", CAIRN_FIELD(settings, seconds), .min = 1,
     .max = 60},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-worlds",
    .summary = "measure what many worlds in one server cost, on loopback",
    .groups = GROUPS,
};

static void create_rooms(cairn_wire *admin, uint32_t count)
{
    for (uint32_t i = 1; i <= count; i++) {
        cairn_wire_do(admin,
                      "{\"op\": \"create_world\", \"world\": \"load.%u\", \"scene\": \"room\"}", i);
    }
}

/* Over the first page of worlds, but for the default one, which comes first. */
static double sum_of(cairn_wire *admin, const char *key)
{
    const msgpack_object *worlds = cairn_wire_find(
        cairn_wire_do(admin, "{\"op\": \"worlds\", \"after\": \"default\"}"), "worlds");
    double sum = 0;
    for (uint32_t i = 0; i < cairn_value_length(worlds); i++) {
        sum += cairn_wire_number(cairn_value_at(worlds, i), key);
    }
    return sum;
}

/* Prints what the server uses for that long, and how fast its `count` worlds run. */
static void report_cost(const cairn_test_process *server, cairn_wire *admin, uint32_t count,
                        double seconds)
{
    const double ticks = sum_of(admin, "tick");
    const double began = cairn_monotonic_seconds();
    const cairn_usage before = cairn_usage_of(server->pid);
    cairn_sleep_seconds(seconds);
    const cairn_usage after = cairn_usage_of(server->pid);
    const double ticked = sum_of(admin, "tick") - ticks;
    const double elapsed = cairn_monotonic_seconds() - began;
    printf("  %.1f %% of a core, %.0f MiB, %.1f %% of real time\n",
           100 * (after.cpu_seconds - before.cpu_seconds) / elapsed,
           (double)after.resident_bytes / (1 << 20), 100 * ticked / count / TICK_RATE / elapsed);
}

static void finish(cairn_test_process *server, cairn_wire *wire)
{
    cairn_wire_close(wire);
    cairn_test_stop(server);
    cairn_test_process_free(server);
}

static void trial_resting(double seconds)
{
    printf("%d resting worlds of 50 crates:\n", RESTING_WORLDS);
    cairn_test_process server = START_SERVER("--log-level=warn");
    cairn_wire *admin = cairn_wire_join(server.port, "\"rate\": 1");
    create_rooms(admin, RESTING_WORLDS);
    CAIRN_AWAIT(sum_of(admin, "awake") == 0);
    cairn_sleep_seconds(1);
    report_cost(&server, admin, RESTING_WORLDS, seconds);
    finish(&server, admin);
}

static void trial_awake(double seconds)
{
    printf("%d such worlds, awake, each with %d players at 30 Hz:\n", AWAKE_WORLDS, PLAYERS_EACH);
    cairn_test_process server = START_SERVER("--no-sleep");
    cairn_wire *admin = cairn_wire_join(server.port, "\"rate\": 1");
    create_rooms(admin, AWAKE_WORLDS);
    char flags[3][32];
    snprintf(flags[0], sizeof flags[0], "--worlds=%d", AWAKE_WORLDS);
    snprintf(flags[1], sizeof flags[1], "--players=%d", AWAKE_WORLDS * PLAYERS_EACH);
    snprintf(flags[2], sizeof flags[2], "--seconds=%g", seconds + 1);
    cairn_test_process load = cairn_test_start(
        CAIRN_ARGV("cairn-load", "--server", server.address.text, flags[0], flags[1], flags[2]));
    CAIRN_AWAIT(sum_of(admin, "clients") == AWAKE_WORLDS * PLAYERS_EACH || !cairn_test_poll(&load));
    report_cost(&server, admin, AWAKE_WORLDS, seconds);
    cairn_test_wait(&load);
    printf("\n%s%s", load.out, load.err);
    cairn_test_process_free(&load);
    finish(&server, admin);
}

/* Watches the default world for that long. */
static void report_rates(const char *label, const cairn_test_process *server, double seconds)
{
    cairn_wire *viewer = cairn_wire_join(server->port, NULL);
    cairn_wire_next_state(viewer);
    const uint64_t first = cairn_wire_next_state(viewer)->tick;
    const double began = cairn_monotonic_seconds();
    uint64_t tick = first;
    double states = 0;
    double longest_gap = 0;
    double now = began;
    while (now < began + seconds) {
        tick = cairn_wire_next_state(viewer)->tick;
        states++;
        const double before = now;
        now = cairn_monotonic_seconds();
        longest_gap = fmax(longest_gap, now - before);
    }
    printf("  %-28s %5.1f ticks/s  %5.1f states/s  longest gap %4.0f ms\n", label,
           (double)(tick - first) / (now - began), states / (now - began), 1e3 * longest_gap);
    cairn_wire_close(viewer);
}

static void trial_neighbours(double seconds)
{
    printf("One awake world of 50 crates:\n");
    cairn_test_process server = START_SERVER("--no-sleep");
    cairn_wire *admin = cairn_wire_join(server.port, "\"rate\": 1");
    /* Crates that stand still would give a state only once a second. */
    cairn_wire_do(
        admin, "{\"op\": \"spawn\", \"body\": {\"type\": \"kinematic\", \"position\": [0, 9, 0], "
               "\"velocity\": [1, 0, 0], \"shape\": {\"type\": \"sphere\", \"radius\": 1}}}");
    report_rates("alone", &server, seconds);
    cairn_wire_do(admin, "{\"op\": \"create_world\", \"world\": \"heavy\", \"scene\": \"heavy\"}");
    report_rates("beside an overloaded one", &server, seconds);
    cairn_wire_do(admin, "{\"op\": \"remove_world\", \"world\": \"heavy\"}");
    for (uint32_t i = 0; i < 100; i++) { /* more than it gets through meanwhile */
        cairn_wire_command(admin,
                           "{\"op\": \"create_world\", \"world\": \"vast\", \"scene\": \"vast\"}");
        cairn_wire_command(admin, "{\"op\": \"remove_world\", \"world\": \"vast\"}");
    }
    report_rates("beside one that is loading", &server, seconds);
    finish(&server, admin);
}

int main(int argc, char *argv[])
{
    static void (*const RUN[])(double) = {[TRIAL_RESTING] = trial_resting,
                                          [TRIAL_AWAKE] = trial_awake,
                                          [TRIAL_NEIGHBOURS] = trial_neighbours};
    settings chosen = {.seconds = 5};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (trial which = TRIAL_RESTING; which <= TRIAL_NEIGHBOURS; which++) {
        if (chosen.only == TRIAL_ALL || chosen.only == which) {
            RUN[which](chosen.seconds);
            putchar('\n');
        }
    }
    return EXIT_SUCCESS;
}
