#include "client/load/capacity.h"

#include <math.h>
#include <stdio.h>

uint32_t cairn_load_search_next(const cairn_load_search *search)
{
    if (search->broke == 0) {
        const uint64_t next = search->held > 0 ? 2 * (uint64_t)search->held : CAIRN_LOAD_FIRST_TRY;
        if (search->held == search->ceiling) {
            return 0;
        }
        return next < search->ceiling ? (uint32_t)next : search->ceiling;
    }
    const uint32_t interval = search->broke - search->held;
    const bool is_narrow =
        100 * (uint64_t)interval <= CAIRN_LOAD_RESOLUTION_PERCENT * (uint64_t)search->held;
    return interval == 1 || is_narrow ? 0 : search->held + interval / 2;
}

const cairn_load_step *cairn_load_search_record(cairn_load_search *search,
                                                const cairn_load_outcome *outcome,
                                                const cairn_load_verdict *verdict)
{
    const cairn_load_window *window = &outcome->stats.window;
    const cairn_load_server_figures *server = &outcome->server;
    cairn_load_step step = {
        .clients = outcome->clients,
        .held = verdict->problems.count == 0,
        .delivered_percent = cairn_load_window_delivered_percent(window),
        .age_p99_ms = window->age.count > 0 ? cairn_histogram_percentile(&window->age, 99) : NAN,
        .server_cpu_percent =
            isnan(server->relay_cpu_percent) ? server->cpu_percent : server->relay_cpu_percent,
        .own_cpu_percent = outcome->own_cpu_percent,
    };
    if (step.held) {
        search->held = step.clients;
        search->bound = search->broke == 0 ? CAIRN_LOAD_BOUND_CEILING : search->bound;
    } else {
        const cairn_load_stats *stats = &outcome->stats;
        snprintf(step.problem, sizeof step.problem, "%.120s%s%s", verdict->problems.lines[0],
                 stats->cause_count > 0 ? ": " : "", stats->causes[0].text);
        search->broke = step.clients;
        search->bound = verdict->self_limited ? CAIRN_LOAD_BOUND_TESTER : CAIRN_LOAD_BOUND_SERVER;
    }
    cairn_array_push(&search->steps, step);
    return &search->steps.items[search->steps.count - 1];
}

const cairn_load_step *cairn_load_search_breaking_step(const cairn_load_search *search)
{
    for (uint32_t i = 0; i < search->steps.count; i++) {
        if (search->steps.items[i].clients == search->broke) {
            return &search->steps.items[i];
        }
    }
    return NULL;
}

void cairn_load_search_free(cairn_load_search *search)
{
    cairn_array_free(&search->steps);
}
