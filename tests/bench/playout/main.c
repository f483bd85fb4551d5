#include "common/options/options.h"
#include "tests/bench/playout/tables.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum table_choice {
    ALL,
    QUALITY,
    COST
} table_choice;

typedef struct settings {
    uint32_t table; /* a table_choice */
} settings;

static const cairn_option OPTIONS[] = {
    {"table", "NAME", "Which to print.", CAIRN_FIELD(settings, table),
     .choices = (const char *const[]){"all", "quality", "cost", NULL}},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-playout",
    .summary = "measure how well and how fast the client library shows a stream",
    .groups = (const cairn_option_group[]){{"Options", OPTIONS, 0}, {0}},
};

int main(int argc, char **argv)
{
    settings chosen = {ALL};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    if (chosen.table != COST) {
        cairn_bench_quality();
    }
    if (chosen.table == ALL) {
        putchar('\n');
    }
    if (chosen.table != QUALITY) {
        cairn_bench_cost();
    }
    return EXIT_SUCCESS;
}
