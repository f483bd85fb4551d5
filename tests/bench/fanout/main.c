/* cairn-bench-fanout: what serving many clients costs. */
#include "common/options/options.h"
#include "common/os/file.h"
#include "tests/bench/fanout/trials.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OTHER_DESCRIPTORS = 500 /* that a server keeps free beside its clients' */
};

typedef enum trial {
    TRIAL_ALL,
    TRIAL_DELIVERY,
    TRIAL_TRANSPORTS,
    TRIAL_MEMORY,
    TRIAL_RUSH,
    TRIAL_LARGE,
} trial;

typedef struct settings {
    trial only;
    double seconds;
    uint32_t rounds;
    uint32_t clients;
} settings;

static const char *const TRIALS[] = {"all",  "delivery", "transports", "memory",
                                     "rush", "large",    NULL};

static const cairn_option OPTIONS[] = {
    {"trial", "NAME", "What to measure.", CAIRN_FIELD(settings, only), .choices = TRIALS},
    {"seconds", "S", "How long each round of `delivery` and `transports` lasts.",
     CAIRN_FIELD(settings, seconds), .min = 1, .max = 60},
    {"rounds", "N", "How often those that are compared take turns.", CAIRN_FIELD(settings, rounds),
     .min = 1, .max = 20},
    {"clients", "N", "The size of their crowds.", CAIRN_FIELD(settings, clients), .min = 1,
     .max = TRIAL_MOST_CLIENTS, .default_help = "2000 and 10000, and 1000"},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-fanout",
    .summary = "measure what serving many clients costs, on loopback",
    .groups = GROUPS,
};

static void run(trial which, const settings *chosen)
{
    if (which == TRIAL_DELIVERY) {
        trial_delivery(chosen->clients, chosen->seconds, chosen->rounds);
    } else if (which == TRIAL_TRANSPORTS) {
        trial_transports(chosen->clients, chosen->seconds, chosen->rounds);
    } else if (which == TRIAL_MEMORY) {
        trial_memory();
    } else if (which == TRIAL_RUSH) {
        trial_rush();
    } else {
        trial_large_world();
    }
}

int main(int argc, char *argv[])
{
    settings chosen = {.seconds = 3, .rounds = 3};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    if (cairn_raise_descriptor_limit() < TRIAL_MOST_CLIENTS + OTHER_DESCRIPTORS) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT, "it needs %d open files: raise ulimit -n",
                        TRIAL_MOST_CLIENTS + OTHER_DESCRIPTORS);
        return cairn_program_fail(&PROGRAM, &error);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (trial which = TRIAL_DELIVERY; which <= TRIAL_LARGE; which++) {
        if (chosen.only == TRIAL_ALL || chosen.only == which) {
            run(which, &chosen);
            putchar('\n');
        }
    }
    return EXIT_SUCCESS;
}
