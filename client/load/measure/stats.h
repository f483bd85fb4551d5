/* What a trial measured. Times are in milliseconds. */
#pragma once

#include "common/math/histogram.h"
#include "proto/stream/decoder.h"

typedef enum cairn_load_role {
    CAIRN_LOAD_STEADY,       /* reads everything at once */
    CAIRN_LOAD_SLOW,         /* reads fewer states than it is sent */
    CAIRN_LOAD_STOPPED,      /* joins, then reads nothing more */
    CAIRN_LOAD_RECONNECTING, /* leaves and joins again and again */
    CAIRN_LOAD_ROLE_COUNT,
} cairn_load_role;

/* What the clients of one role received. */
typedef struct cairn_load_traffic {
    uint64_t frames; /* whole states */
    uint64_t bytes;
    uint64_t catch_ups; /* full states that took the place of skipped ones */
} cairn_load_traffic;

/* Counted only while the clock runs, from when every client has joined. */
typedef struct cairn_load_window {
    cairn_load_traffic traffic[CAIRN_LOAD_ROLE_COUNT];

    /* Of steady clients alone, since the others fall behind on purpose. */
    cairn_histogram age, gap;
    uint64_t missed; /* states that their rate entitled them to, and that did not come */

    cairn_histogram command_latency;
    uint64_t commands, refusals;
    uint64_t rejoins;

    cairn_histogram input_latency;
    uint64_t inputs, late_inputs;
    cairn_histogram correction_mm; /* for each replay of the players that predict */
    uint64_t corrections;          /* those over 1 mm */

    cairn_histogram own_lag; /* how late this program's own timer fired */
} cairn_load_window;

enum {
    CAIRN_LOAD_MAX_CAUSES = 6 /* distinct ones that are kept; later kinds are only counted */
};

typedef struct cairn_load_cause {
    char text[CAIRN_ERROR_MESSAGE_SIZE];
    uint64_t count;
} cairn_load_cause;

/* A zeroed one is empty. */
typedef struct cairn_load_stats {
    uint32_t roles[CAIRN_LOAD_ROLE_COUNT];
    uint32_t verifiers, commanders;
    uint32_t players, predictors;

    uint32_t connected; /* clients that have received a whole world */
    uint32_t steady_connected;
    uint64_t failed;  /* attempts that never did */
    uint64_t dropped; /* connections lost after that */
    uint32_t evicted; /* stopped clients that the server closed, as it should */
    uint64_t verified, mismatches;
    cairn_histogram join;

    cairn_load_cause causes[CAIRN_LOAD_MAX_CAUSES]; /* of failures and drops */
    uint32_t cause_count;
    cairn_error first_refusal; /* of a command */

    cairn_load_window window;
} cairn_load_stats;

void cairn_load_stats_cause(cairn_load_stats *stats, const char *text);

/* Over all roles. */
cairn_load_traffic cairn_load_window_traffic(const cairn_load_window *window);

/* Of the states that steady clients were entitled to. NaN if there were none. */
double cairn_load_window_delivered_percent(const cairn_load_window *window);

/* What passed between two whole states of a stream. */
typedef struct cairn_load_gap {
    bool moving;     /* the world gave cause for a state at every interval */
    bool caught_up;  /* the later one replaces states that were skipped */
    uint64_t missed; /* states that a client at `rate` should have had in between */
} cairn_load_gap;

cairn_load_gap cairn_load_gap_between(const cairn_state_header *earlier,
                                      const cairn_state_header *later, double tick_rate,
                                      double rate);
