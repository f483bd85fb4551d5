/* The search for the most clients that a server holds: double until a trial fails, then halve the
 * interval between the best that held and the least that failed. */
#pragma once

#include "client/load/measure/verdict.h"
#include "common/containers/array.h"

enum {
    CAIRN_LOAD_FIRST_TRY = 100,
    /* The search ends within this much of the capacity. Two runs differ by more. */
    CAIRN_LOAD_RESOLUTION_PERCENT = 5
};

/* One trial of the search. */
typedef struct cairn_load_step {
    uint32_t clients;
    bool held;
    double delivered_percent, age_p99_ms, server_cpu_percent, own_cpu_percent; /* may be NaN */
    char problem[CAIRN_LOAD_REMARK_SIZE];                                      /* the first */
} cairn_load_step;

typedef enum cairn_load_bound {
    CAIRN_LOAD_BOUND_SERVER,      /* one trial more broke a threshold */
    CAIRN_LOAD_BOUND_TESTER,      /* the same, but this program was the bottleneck */
    CAIRN_LOAD_BOUND_CEILING,     /* the most clients that could be tried held */
    CAIRN_LOAD_BOUND_INTERRUPTED, /* the search was not finished */
} cairn_load_bound;

/* Zeroed but for `ceiling`, it has tried nothing. */
typedef struct cairn_load_search {
    uint32_t ceiling;
    uint32_t held;  /* the most that did; 0 for none */
    uint32_t broke; /* the least that did; 0 for none */
    cairn_load_bound bound;
    CAIRN_ARRAY(cairn_load_step) steps;
} cairn_load_search;

/* How many clients to try next. 0 once the search is over. */
uint32_t cairn_load_search_next(const cairn_load_search *search);

/* Returns the new step, which lasts until the next. */
const cairn_load_step *cairn_load_search_record(cairn_load_search *search,
                                                const cairn_load_outcome *outcome,
                                                const cairn_load_verdict *verdict);

/* The trial of `broke` clients, or NULL. */
const cairn_load_step *cairn_load_search_breaking_step(const cairn_load_search *search);

void cairn_load_search_free(cairn_load_search *search);
