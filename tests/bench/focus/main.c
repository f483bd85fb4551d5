/* cairn-bench-focus: what viewers of a large world cost, when each gets what is near it. */
#include "common/options/options.h"
#include "common/os/clock.h"
#include "tests/server/replication/focus/country.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/wire/wire.h"

#include <stdio.h>

enum {
    SIDE = 2000,  /* metres */
    CRATES = 316, /* along it: 99,856 in all */
    TEN_TIMES_THE_CRATES = 1000,
    BALLS = 5000,
    RADIUS = 100,
    WANDER_SPEED = 10, /* m/s */
    WARM_UP_SECONDS = 2,
};

#define FOCUSED                                                                                    \
    "\"encoding\": \"packed\", \"format\": 2, \"focus\": {\"position\": [300, 0, 300], "           \
    "\"radius\": 100}"

typedef enum trial {
    TRIAL_ALL,
    TRIAL_ENCODING,
    TRIAL_VIEWER,
    TRIAL_CROWD,
} trial;

typedef struct settings {
    trial only;
    uint32_t seconds;
    const char *clients;
} settings;

static const char *const TRIALS[] = {"all", "encoding", "viewer", "crowd", NULL};

static const cairn_option OPTIONS[] = {
    {"trial", "NAME", "What to measure.", CAIRN_FIELD(settings, only), .choices = TRIALS},
    {"seconds", "S", "How long each measurement lasts.", CAIRN_FIELD(settings, seconds), .min = 1,
     .max = 60},
    {"clients", "N", "The size of the crowd.", CAIRN_FIELD(settings, clients)},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-focus",
    .summary = "measure viewers of radius 100 m, among 100,000 bodies of which 5,000 move",
    .groups = GROUPS,
};

typedef struct audience {
    const char *name;
    uint32_t crates, viewers;
    bool wanders; /* otherwise all stand at one place */
} audience;

typedef struct usage {
    double indexing, encoding; /* CPU seconds */
    uint64_t chunks, bytes;
} usage;

static cairn_focus focus_of(audience who, uint32_t viewer, double now)
{
    if (!who.wanders) {
        return stage_focus_at(300, 300, RADIUS);
    }
    cairn_random random = {viewer};
    const double heading = cairn_random_between(&random, 0, 2 * M_PI);
    const double x = cairn_random_between(&random, -SIDE / 2.0, SIDE / 2.0);
    const double z = cairn_random_between(&random, -SIDE / 2.0, SIDE / 2.0);
    return stage_focus_at(x + WANDER_SPEED * now * cos(heading),
                          z + WANDER_SPEED * now * sin(heading), RADIUS);
}

static usage run_seconds(stage *world, country made, audience who, uint32_t seconds)
{
    usage used = {.chunks = world->stream.chunks_encoded};
    for (uint32_t i = 0; i < who.viewers; i++) {
        world->clients.items[i]->bytes = 0;
    }
    for (uint32_t tick = 0; tick < seconds * STAGE_TICK_RATE; tick++) {
        for (uint32_t i = tick % STAGE_TICK_RATE; who.wanders && i < who.viewers;
             i += STAGE_TICK_RATE) {
            const cairn_focus focus = focus_of(who, i, world->now);
            cairn_view_link_put_focus(world->clients.items[i]->link, &focus);
        }
        country_bounce(world, made);
        const double began = cairn_thread_cpu_seconds();
        stage_apply(world);
        const double applied = cairn_thread_cpu_seconds();
        stage_encode(world);
        used.indexing += applied - began;
        used.encoding += cairn_thread_cpu_seconds() - applied;
        stage_deliver(world);
    }
    used.chunks = world->stream.chunks_encoded - used.chunks;
    for (uint32_t i = 0; i < who.viewers; i++) {
        used.bytes += world->clients.items[i]->bytes;
    }
    return used;
}

static void measure_encoding(audience who, uint32_t seconds)
{
    stage *world = stage_create();
    const country made = country_build(world, SIDE, who.crates, BALLS);
    for (uint32_t i = 0; i < who.viewers; i++) {
        const cairn_view_request request = {.format = CAIRN_VIEW_CHUNKED, .tier = 1};
        stage_client *client = stage_join(world, request, focus_of(who, i, 0));
        if (i > 0) { /* the first one checks the hashes */
            cairn_decoder_destroy(client->decoder);
            client->decoder = NULL;
        }
    }
    run_seconds(world, made, who, WARM_UP_SECONDS);
    const usage used = run_seconds(world, made, who, seconds);
    printf("%-44s %9.0f %9.1f %9.2f %9.0f\n", who.name, (double)used.chunks / seconds,
           1e3 * used.indexing / seconds, 1e3 * used.encoding / seconds,
           who.viewers > 0 ? (double)used.bytes / who.viewers / seconds : 0);
    stage_destroy(world);
}

static void trial_encoding(uint32_t seconds)
{
    static const audience AUDIENCES[] = {
        {"No viewer", CRATES, 0},
        {"1 viewer", CRATES, 1},
        {"1 viewer, ten times the sleeping bodies", TEN_TIMES_THE_CRATES, 1},
        {"2,000 viewers at one place", CRATES, 2000},
        {"200 viewers, wandering", CRATES, 200, true},
        {"2,000 viewers, wandering", CRATES, 2000, true},
    };
    printf(
        "The encoder's thread, for each second of the world at 15 Hz. `apply` rounds and indexes\n"
        "the poses, and `encode` makes the chunks and gathers them.\n\n"
        "%-44s %9s %9s %9s %9s\n",
        "", "chunks", "apply ms", "encode ms", "B/viewer");
    for (size_t i = 0; i < CAIRN_COUNT_OF(AUDIENCES); i++) {
        measure_encoding(AUDIENCES[i], seconds);
    }
    printf("\n");
}

/* Balls fall in the gaps between the crates, one to a gap. */
static const char *write_scene(cairn_scratch *scratch)
{
    const double step = (double)SIDE / CRATES;
    cairn_random random = {1};
    cairn_buffer text = {0};
    cairn_buffer_printf(&text,
                        "{\"bodies\": [{\"type\": \"static\", \"position\": [0, -1, 0], \"shape\": "
                        "{\"type\": \"box\", \"size\": [%d, 2, %d]}},\n"
                        "{\"name\": \"crate\", \"position\": [%d, 0.5, %d], \"asleep\": true, "
                        "\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]},"
                        " \"repeat\": {\"count\": [%d, 1, %d], \"step\": [%.17g, 1, %.17g]}}",
                        SIDE + 100, SIDE + 100, -SIDE / 2, -SIDE / 2, CRATES, CRATES, step, step);
    for (uint32_t i = 0, gaps = CRATES * CRATES / BALLS; i < BALLS; i++) {
        const uint32_t gap = i * CRATES * CRATES / BALLS + cairn_random_below(&random, gaps);
        const uint32_t row = gap / CRATES;
        cairn_buffer_printf(
            &text,
            ",\n{\"name\": \"ball.%u\", \"position\": [%g, %g, %g], \"restitution\": 1, \"shape\": "
            "{\"type\": \"sphere\", \"radius\": 0.5}}",
            i, (gap % CRATES + 0.5) * step - SIDE / 2.0, cairn_random_between(&random, 2, 8),
            (row + 0.5) * step - SIDE / 2.0);
    }
    cairn_buffer_printf(&text, "]}\n");
    const char *path = cairn_scratch_text(scratch, "country.json", cairn_buffer_text(&text));
    cairn_buffer_free(&text);
    return path;
}

/* Gives the bytes of the states up to that many ticks after the next. */
static double read_ticks(cairn_wire *wire, uint64_t ticks)
{
    enum {
        FRAMING = 29 /* bytes of a packed state around its `data` */
    };
    double bytes = 0;
    for (uint64_t end = UINT64_MAX; wire->state.header.tick < end || wire->state.header.more;) {
        bytes +=
            FRAMING +
            cairn_value_find(cairn_wire_await(wire, CAIRN_MESSAGE_STATE), "data")->via.bin.size;
        end = end == UINT64_MAX ? wire->state.header.tick + ticks : end;
    }
    return bytes;
}

static void measure_viewer(uint16_t port, const char *name, const char *hello_keys,
                           uint32_t seconds)
{
    cairn_wire *wire = cairn_wire_join(port, hello_keys);
    const double first = read_ticks(wire, STAGE_TICK_RATE);
    read_ticks(wire, STAGE_TICK_RATE);
    const double later = read_ticks(wire, (uint64_t)seconds * STAGE_TICK_RATE);
    printf("%-20s holds %6u bodies: %6.1f kB in its first second, then %6.1f kbit/s\n", name,
           cairn_decoder_body_count(wire->replica), first / 1e3, later / seconds / 125);
    cairn_wire_close(wire);
}

static void run_crowd(const cairn_test_process *server, const settings *chosen)
{
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%u", chosen->seconds);
    cairn_test_process load = cairn_test_run(
        CAIRN_ARGV("cairn-load", "--server", server->address.text, "--clients", chosen->clients,
                   "--seconds", seconds, "--rate=15", "--radius=100"));
    printf("\n%s%s", load.out, load.err);
    cairn_test_process_free(&load);
}

int main(int argc, char *argv[])
{
    settings chosen = {.seconds = 8, .clients = "2000"};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    if (chosen.only == TRIAL_ALL || chosen.only == TRIAL_ENCODING) {
        trial_encoding(chosen.seconds);
    }
    if (chosen.only == TRIAL_ENCODING) {
        return EXIT_SUCCESS;
    }
    cairn_scratch scratch = {0};
    cairn_test_process server =
        cairn_test_start_server(CAIRN_ARGV("cairn-server", write_scene(&scratch)));
    if (chosen.only != TRIAL_CROWD) {
        measure_viewer(server.port, "The whole world", "\"encoding\": \"packed\"", chosen.seconds);
        measure_viewer(server.port, "A radius of 100 m", FOCUSED, chosen.seconds);
        cairn_wire *earlier = cairn_wire_join(server.port, FOCUSED);
        read_ticks(earlier, (uint64_t)chosen.seconds * STAGE_TICK_RATE);
        measure_viewer(server.port, "A second one there", FOCUSED, chosen.seconds);
        cairn_wire_close(earlier);
    }
    if (chosen.only != TRIAL_VIEWER) {
        run_crowd(&server, &chosen);
    }
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
    return EXIT_SUCCESS;
}
