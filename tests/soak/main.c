#include "common/options/options.h"
#include "common/os/clock.h"
#include "tests/soak/churn.h"
#include "tests/soak/cluster/soak.h"

#include <stdio.h>

/* Memory is still rising to its working size for the first minutes. */
#define SECONDS_TO_CHECK_MEMORY 300

typedef struct settings {
    double seconds;
    uint32_t clients;
    uint32_t seed;
    bool cluster;
    uint32_t worlds, players;
} settings;

static const cairn_option OPTIONS[] = {
    {"seconds", "S", "How long to run. Memory is judged from 300 on.",
     CAIRN_FIELD(settings, seconds), .min = 1, .max = 7 * 24 * 3600},
    {"clients", "N", "Lasting clients of the server, and of each relay.",
     CAIRN_FIELD(settings, clients), .min = 1, .max = 10000},
    {"seed", "N", "Chooses what is frozen, and for how long.", CAIRN_FIELD(settings, seed)},
    {"cluster", NULL,
     "Run three servers on a Valkey instead, with players over TLS. Servers are stopped, killed "
     "and frozen, and Valkey is emptied. It fails if a command, a tick or an avatar is lost.",
     CAIRN_FIELD(settings, cluster)},
    {"worlds", "N", "With --cluster.", CAIRN_FIELD(settings, worlds), .min = 1, .max = 1000},
    {"players", "N", "In each of those worlds.", CAIRN_FIELD(settings, players), .max = 100},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};

static const cairn_program PROGRAM = {
    .name = "cairn-soak",
    .summary = "run a server and two levels of relays under churn, on loopback",
    .description = "Clients and bodies come and go, processes are frozen, and clients are killed. "
                   "It fails if a hash does not match, a lasting client is dropped, or memory or "
                   "descriptors grow.",
    .groups = GROUPS,
};

static bool soak_relays(settings chosen)
{
    cairn_fleet fleet;
    cairn_fleet_start(&fleet, chosen.clients, chosen.seconds);
    cairn_churn churn = {.random = {chosen.seed}};
    const double start = cairn_monotonic_seconds();
    for (double elapsed = 0, next_note = 60; elapsed < chosen.seconds;) {
        cairn_churn_round(&churn, &fleet);
        cairn_fleet_sample(&fleet);
        elapsed = cairn_monotonic_seconds() - start;
        if (elapsed > next_note) {
            fprintf(stderr, "%.0f of %.0f s\n", next_note, chosen.seconds);
            next_note += 60;
        }
    }
    printf("%u rounds, %u freezes, %u resets, up to %u bodies\n", churn.rounds, churn.freezes,
           churn.resets, churn.most_bodies);
    return cairn_fleet_finish(&fleet, chosen.seconds >= SECONDS_TO_CHECK_MEMORY);
}

int main(int argc, char *argv[])
{
    settings chosen = {.seconds = 600, .clients = 50, .seed = 1, .worlds = 12, .players = 4};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    const cairn_cluster_soak_plan plan = {chosen.seconds, chosen.worlds, chosen.players,
                                          chosen.seed, chosen.seconds >= SECONDS_TO_CHECK_MEMORY};
    const bool passed = chosen.cluster ? cairn_soak_cluster(&plan) : soak_relays(chosen);
    puts(passed ? "the soak held" : "the soak FAILED");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
