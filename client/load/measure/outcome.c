#include "client/load/measure/outcome.h"

#include <math.h>
#include <string.h>

void cairn_load_outcome_reset(cairn_load_outcome *outcome, uint32_t clients)
{
    memset(outcome, 0, sizeof *outcome);
    outcome->clients = clients;
    outcome->age_error_ms = outcome->own_cpu_percent = NAN;
    const cairn_load_status never = {0};
    cairn_load_server_figures_between(&never, &never, &outcome->server);
}

uint64_t cairn_load_outcome_failed(const cairn_load_outcome *outcome)
{
    return outcome->fault.code != CAIRN_ERROR_NONE ? outcome->clients - outcome->stats.connected
                                                   : outcome->stats.failed;
}

double cairn_load_outcome_bytes_per_client(const cairn_load_outcome *outcome)
{
    const cairn_load_stats *stats = &outcome->stats;
    const double client_seconds = outcome->seconds * stats->steady_connected;
    return client_seconds > 0
               ? (double)stats->window.traffic[CAIRN_LOAD_STEADY].bytes / client_seconds
               : NAN;
}
