/* cairn-bench-journal: what a journal adds to a tick, in the world's thread and in all. */
#include "common/containers/array.h"
#include "common/os/clock.h"
#include "proto/json/json.h"
#include "proto/stream/play.h"
#include "proto/value/document.h"
#include "server/world/journal.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TICK_RATE 60.0

#define SCENE                                                                                      \
    "{\"bodies\": [{\"type\": \"static\", \"position\": [0, -1, 0], \"shape\": {\"type\": "        \
    "\"box\","                                                                                     \
    " \"size\": [900, 2, 900]}}, {\"position\": [0, 0.5, 0], \"shape\": {\"type\": \"box\","       \
    " \"size\": [1, 1, 1]}, \"repeat\": {\"count\": [5, 2, %u], \"step\": [1.1, 1, 1.1]}}],"       \
    " \"players\": {\"avatar\": {\"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"length\":"  \
    " 1.2}, \"mass\": 80, \"character\": {}}, \"spawn_points\": ["

typedef struct settings {
    const char *path;
    double seconds;
    cairn_journal_mode mode;
} settings;

static const cairn_option OPTIONS[] = {
    {"state", "FILE", "A file on the disk to measure, which must not exist.",
     CAIRN_FIELD(settings, path)},
    {"seconds", "S", "Time for each row.", CAIRN_FIELD(settings, seconds), .min = 0.1},
    {"sync-journal", NULL, "As the server's.", CAIRN_FIELD(settings, mode.is_synchronous)},
    {"fenced", NULL, "Check the generation, as in a cluster.",
     CAIRN_FIELD(settings, mode.is_fenced)},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-journal",
    .summary = "measure what a journal adds to a tick",
    .description = "Two equal worlds take each tick in turn, in real time, one of them with a "
                   "journal. Times are CPU time, but for the wait.",
    .groups = (const cairn_option_group[]){{"Options", OPTIONS, 0}, {0}},
};

typedef struct load {
    const char *name;
    uint32_t crates, players, commands; /* the last in each tick */
} load;

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void require(bool holds, const cairn_error *error)
{
    if (!holds) {
        exit(cairn_program_fail(&PROGRAM, error));
    }
}

static cairn_world *open_world(load of)
{
    cairn_buffer text = {0};
    cairn_buffer_printf(&text, SCENE, of.crates / 10);
    for (uint32_t i = 0; i <= of.players; i++) {
        cairn_buffer_printf(&text, "[%u, 0.9, %u]%s", 20 + i % 25 * 8, i / 25 * 8,
                            i < of.players ? "," : "]}}");
    }
    cairn_world_config config = cairn_world_default_config();
    config.no_sleep = of.players > 0;
    config.send_rate = 30;
    cairn_error error;
    cairn_world *world = cairn_world_load_text(cairn_buffer_bytes(&text), &config, &error);
    require(world, &error);
    for (cairn_id client = 1, avatar; client <= of.players; client++) {
        cairn_buffer_clear(&text);
        cairn_buffer_printf(&text, "p%u", (unsigned)client);
        require(cairn_world_join(world, (cairn_newcomer){client, cairn_buffer_text(&text)}, &avatar,
                                 &error),
                &error);
    }
    for (int i = 0; i < TICK_RATE; i++) {
        cairn_world_step(world);
    }
    cairn_buffer_free(&text);
    return world;
}

/* Gives its CPU seconds, and adds the wall time of its commits to `waited`. */
static double tick(cairn_world *world, cairn_journal *journal, load of,
                   const msgpack_object *command, double *waited)
{
    const double began = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    const float angle = (float)cairn_world_get_figures(world).tick / 20;
    for (cairn_id client = 1; client <= of.players; client++) {
        const cairn_input input = {
            .direction = {cosf(angle), 0, sinf(angle)}, .facing = angle, .has_facing = true};
        cairn_world_apply_input(world, client, &input, (cairn_text){0});
    }
    cairn_buffer result = {0};
    for (uint32_t i = 0; i <= of.commands; i++) {
        if (i == 0) {
            cairn_world_step(world);
        } else {
            cairn_world_execute(world, (cairn_caller){UINT32_MAX, true}, command, &result);
        }
        const double before = cairn_monotonic_seconds();
        *waited +=
            journal && cairn_journal_commit(journal) ? cairn_monotonic_seconds() - before : 0;
    }
    cairn_buffer_free(&result);
    return seconds_of(CLOCK_THREAD_CPUTIME_ID) - began;
}

static void print_row(load of, const settings *chosen, const msgpack_object *command)
{
    cairn_error error;
    cairn_world *plain = open_world(of);
    cairn_world *kept = open_world(of);
    const cairn_journal_config config = {chosen->path, chosen->mode,
                                         cairn_syncer_create(NULL, &error)};
    require(config.syncer, &error);
    cairn_journal *journal = cairn_journal_open(&config, &error);
    require(journal && cairn_journal_attach(journal, kept, &error), &error);
    const uint64_t bytes = cairn_journal_get_figures(journal).bytes;
    const uint32_t ticks = (uint32_t)(chosen->seconds * TICK_RATE);
    const double start = cairn_monotonic_seconds();
    double syncing = seconds_of(CLOCK_THREAD_CPUTIME_ID) - seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    double cpu[2] = {0};
    double waited = 0;
    for (uint32_t i = 0; i < 2 * ticks; i++) {
        const uint32_t is_kept = (i + 1) / 2 % 2; /* each goes first in turn */
        cpu[is_kept] +=
            tick(is_kept ? kept : plain, is_kept ? journal : NULL, of, command, &waited);
        const uint32_t done = (i + 1) / 2;
        cairn_sleep_seconds(fmax(0, start + done / TICK_RATE - cairn_monotonic_seconds()));
    }
    syncing += seconds_of(CLOCK_PROCESS_CPUTIME_ID) - seconds_of(CLOCK_THREAD_CPUTIME_ID);
    const double added = cpu[1] - cpu[0];
    printf("%-38s %8.1f %8.1f %8.1f %8.1f %9.2f %9.0f %5u\n", of.name, 1e6 * cpu[0] / ticks,
           1e6 * cpu[1] / ticks, 1e6 * waited / ticks, 1e6 * syncing / ticks,
           100 * (added + syncing) / chosen->seconds,
           (double)(cairn_journal_get_figures(journal).bytes - bytes) / chosen->seconds,
           (unsigned)cairn_syncer_late_count(config.syncer));
    require(cairn_journal_erase(journal, &error), &error);
    cairn_journal_close(journal);
    cairn_syncer_destroy(config.syncer);
    cairn_world_destroy(kept);
    cairn_world_destroy(plain);
}

int main(int argc, char **argv)
{
    static const char COMMAND[] = "{\"op\": \"impulse\", \"body\": 2, \"impulse\": [0, 0.01, 0]}";
    static const load LOADS[] = {
        {"50 crates at rest", 50, 0, 0},
        {"50 crates, 4 players", 50, 4, 0},
        {"1,000 crates, 64 players, 10 commands", 1000, 64, 10},
        {"1,000 crates, 500 players, 50 commands", 1000, 500, 50},
    };
    settings chosen = {.path = "cairn-bench-journal.state", .seconds = 4};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    if (access(chosen.path, F_OK) == 0) {
        return cairn_usage_error(&PROGRAM, "--state: that file exists");
    }
    cairn_buffer packed = {0};
    cairn_document command;
    cairn_error error;
    require(cairn_json_to_msgpack(&packed, (cairn_bytes){(const uint8_t *)COMMAND, strlen(COMMAND)},
                                  &error) &&
                cairn_document_parse(cairn_buffer_bytes(&packed), CAIRN_DOCUMENT_ANY_SIZE, &command,
                                     &error),
            &error);
    printf("%-38s %8s %8s %8s %8s %9s %9s %5s\n", "us a tick", "without", "with", "wait", "syncer",
           "% of tick", "bytes/s", "late");
    for (size_t i = 0; i < CAIRN_COUNT_OF(LOADS); i++) {
        print_row(LOADS[i], &chosen, &command.root);
    }
    cairn_document_free(&command);
    cairn_buffer_free(&packed);
    return EXIT_SUCCESS;
}
