/* All that one trial found. It is large, so keep it off the stack. */
#pragma once

#include "client/load/measure/server.h"
#include "client/load/measure/stats.h"

typedef struct cairn_load_outcome {
    uint32_t clients;       /* that were asked for */
    double rate;            /* states a second that the server granted */
    double seconds;         /* that were measured; 0 if the trial never got that far */
    double age_error_ms;    /* by which frame ages may be off; NaN if that is not known */
    double own_cpu_percent; /* of one core, which is all that this program can use */
    bool interrupted;       /* the user stopped it */
    cairn_error fault;      /* why no load could be made at all, if its code is set */
    cairn_load_stats stats;
    cairn_load_server_figures server;
} cairn_load_outcome;

/* Makes it that of a trial that has not begun. */
void cairn_load_outcome_reset(cairn_load_outcome *outcome, uint32_t clients);

/* If there was a fault, every client that was asked for has failed. */
uint64_t cairn_load_outcome_failed(const cairn_load_outcome *outcome);

/* What a steady client received in a second. NaN if nothing was measured. */
double cairn_load_outcome_bytes_per_client(const cairn_load_outcome *outcome);
