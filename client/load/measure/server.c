#include "client/load/measure/server.h"

#include "proto/value/value.h"

#include <math.h>

enum {
    MAX_BUCKETS = 2 * CAIRN_HISTOGRAM_BUCKETS, /* more than a server has; bounds the search below */
    MAX_TICKS = 1 << 26                        /* 12 days at 60 Hz; bounds a false count's cost */
};

static double figure_of(const msgpack_object *result, const char *key)
{
    double value = NAN;
    cairn_value_to_real(cairn_value_find(result, key), &value);
    return value;
}

void cairn_load_status_read(cairn_load_status *status, const msgpack_object *result, double at)
{
    status->at = at;
    status->bodies = figure_of(result, "bodies");
    status->awake = figure_of(result, "awake");
    status->stalls = figure_of(result, "stalls");
    status->dropped_seconds = figure_of(result, "dropped_seconds");
    status->cpu_seconds = figure_of(result, "cpu_seconds");
    status->relay_cpu_seconds = figure_of(cairn_value_find(result, "relay"), "cpu_seconds");

    status->lateness.count = 0;
    const msgpack_object *buckets = cairn_value_find(result, "tick_lateness_us");
    for (uint32_t i = 0; i < cairn_value_length(buckets) && i < MAX_BUCKETS; i++) {
        const msgpack_object *pair = cairn_value_at(buckets, i);
        cairn_load_bucket bucket;
        if (cairn_value_to_real(cairn_value_at(pair, 0), &bucket.microseconds) &&
            cairn_value_to_uint(cairn_value_at(pair, 1), &bucket.count)) {
            cairn_array_push(&status->lateness, bucket);
        }
    }
}

void cairn_load_status_free(cairn_load_status *status)
{
    cairn_array_free(&status->lateness);
}

static uint64_t count_of(const cairn_load_status *status, double microseconds)
{
    for (uint32_t i = 0; i < status->lateness.count; i++) {
        if (status->lateness.items[i].microseconds == microseconds) {
            return status->lateness.items[i].count;
        }
    }
    return 0;
}

void cairn_load_server_figures_between(const cairn_load_status *opening,
                                       const cairn_load_status *closing,
                                       cairn_load_server_figures *figures)
{
    if (opening->at == 0 || closing->at <= opening->at) {
        *figures = (cairn_load_server_figures){NAN, NAN, NAN, NAN, NAN, NAN, NAN, {0}};
        return;
    }
    const double seconds = closing->at - opening->at;
    const double dropped = closing->dropped_seconds - opening->dropped_seconds;
    *figures = (cairn_load_server_figures){
        .bodies = closing->bodies,
        .awake = closing->awake,
        .stalls = closing->stalls - opening->stalls,
        .dropped_seconds = dropped,
        .speed_percent = dropped > seconds ? 0 : 100 * (1 - dropped / seconds),
        .cpu_percent = 100 * (closing->cpu_seconds - opening->cpu_seconds) / seconds,
        .relay_cpu_percent =
            100 * (closing->relay_cpu_seconds - opening->relay_cpu_seconds) / seconds,
    };
    for (uint32_t i = 0; i < closing->lateness.count; i++) {
        const cairn_load_bucket bucket = closing->lateness.items[i];
        for (uint64_t tick = count_of(opening, bucket.microseconds);
             tick < bucket.count && figures->lateness.count < MAX_TICKS; tick++) {
            cairn_histogram_add(&figures->lateness, bucket.microseconds / 1e3);
        }
    }
}
