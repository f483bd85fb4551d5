#include "client/load/measure/stats.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void cairn_load_stats_cause(cairn_load_stats *stats, const char *text)
{
    for (uint32_t i = 0; i < stats->cause_count; i++) {
        if (strcmp(stats->causes[i].text, text) == 0) {
            stats->causes[i].count++;
            return;
        }
    }
    if (stats->cause_count < CAIRN_LOAD_MAX_CAUSES) {
        cairn_load_cause *cause = &stats->causes[stats->cause_count++];
        snprintf(cause->text, sizeof cause->text, "%s", text);
        cause->count = 1;
    }
}

cairn_load_traffic cairn_load_window_traffic(const cairn_load_window *window)
{
    cairn_load_traffic total = {0};
    for (int role = 0; role < CAIRN_LOAD_ROLE_COUNT; role++) {
        total.frames += window->traffic[role].frames;
        total.bytes += window->traffic[role].bytes;
        total.catch_ups += window->traffic[role].catch_ups;
    }
    return total;
}

double cairn_load_window_delivered_percent(const cairn_load_window *window)
{
    const double delivered = (double)window->traffic[CAIRN_LOAD_STEADY].frames;
    const double entitled = delivered + (double)window->missed;
    return entitled > 0 ? 100 * delivered / entitled : NAN;
}

cairn_load_gap cairn_load_gap_between(const cairn_state_header *earlier,
                                      const cairn_state_header *later, double tick_rate,
                                      double rate)
{
    if (later->epoch != earlier->epoch) {
        return (cairn_load_gap){0};
    }
    if (earlier->paused || later->paused || later->tick <= earlier->tick) {
        return (cairn_load_gap){.caught_up = later->full};
    }
    /* Until `since` nothing moved, so nothing was owed. A full state does not say. */
    const bool rested = !later->full && later->since > earlier->tick;
    const uint64_t owed_from = rested ? later->since : earlier->tick;
    const double ticks = later->tick > owed_from ? (double)(later->tick - owed_from) : 0;

    /* After a stall the server takes several steps at once, and sends one state for them all. */
    const bool stalled = later->dropped_seconds > earlier->dropped_seconds && !later->full;
    const double owed = fmin(floor(ticks * rate / tick_rate + 1e-6), UINT32_MAX);
    return (cairn_load_gap){
        .moving = !rested || (double)(owed_from - earlier->tick) < tick_rate / rate,
        .caught_up = later->full,
        .missed = owed > 1 && !stalled ? (uint64_t)owed - 1 : 0,
    };
}
