/* A host's page of metrics: sums over its worlds, and series for a bounded number of them. */
#include "common/os/clock.h"
#include "server/host/registry.h"

typedef enum world_series {
    TICK,
    BODIES,
    AWAKE,
    CLIENTS,
    PLAYERS,
    STEP_SECONDS,
    DROPPED_SECONDS,
    SENT_BYTES,
    SERIES_COUNT,
} world_series;

static const struct {
    const char *name, *help;
    cairn_metric_type type;
} SERIES[SERIES_COUNT] = {
    [TICK] = {"cairn_world_tick", "One world's steps in this epoch.", CAIRN_METRIC_GAUGE},
    [BODIES] = {"cairn_world_bodies", "One world's bodies.", CAIRN_METRIC_GAUGE},
    [AWAKE] = {"cairn_world_awake_bodies", "One world's awake bodies.", CAIRN_METRIC_GAUGE},
    [CLIENTS] = {"cairn_world_clients", "One world's clients.", CAIRN_METRIC_GAUGE},
    [PLAYERS] = {"cairn_world_players", "One world's players.", CAIRN_METRIC_GAUGE},
    [STEP_SECONDS] = {"cairn_world_step_seconds_total", "Time that one world's steps took.",
                      CAIRN_METRIC_COUNTER},
    [DROPPED_SECONDS] = {"cairn_world_dropped_seconds_total", "Time that one world threw away.",
                         CAIRN_METRIC_COUNTER},
    [SENT_BYTES] = {"cairn_world_sent_bytes_total", "Bytes sent to one world's clients.",
                    CAIRN_METRIC_COUNTER},
};

typedef struct world_sample {
    cairn_world_name name;
    double values[SERIES_COUNT];
} world_sample;

typedef struct host_sample {
    cairn_world_stats totals;
    uint32_t active, dozing, loading, damaged, stuck, unlabelled;
    CAIRN_ARRAY(world_sample) worlds;
} host_sample;

static world_sample sample_world(const cairn_hosted_world *hosted, double now)
{
    const cairn_world_stats *stats = &hosted->stats;
    const cairn_route_stats route = cairn_route_get_stats(hosted->route);
    return (world_sample){
        hosted->name,
        {[TICK] = (double)cairn_stats_tick(stats, hosted->settings->tick_rate, now),
         [BODIES] = stats->bodies,
         [AWAKE] = stats->awake,
         [CLIENTS] = (double)route.clients,
         [PLAYERS] = stats->players,
         [STEP_SECONDS] = (double)stats->step_time.nanoseconds / 1e9,
         [DROPPED_SECONDS] = stats->dropped_seconds,
         [SENT_BYTES] = (double)route.bytes_sent}};
}

static void add_entry(host_sample *sample, cairn_host_entry *entry, double now)
{
    cairn_host *host = entry->host;
    const cairn_world_stats *stats = &entry->hosted.stats;
    const cairn_world_phase phase = entry->phase;
    cairn_stats_add_counters(&sample->totals, stats);
    cairn_stats_add_gauges(&sample->totals, stats);
    sample->loading += phase == CAIRN_WORLD_LOADING;
    sample->damaged += phase == CAIRN_WORLD_DAMAGED;
    if (phase != CAIRN_WORLD_RUNNING) {
        return;
    }
    *(stats->dozing_origin != 0 ? &sample->dozing : &sample->active) += 1;
    sample->stuck += cairn_stats_is_stuck(stats, host->settings.health_timeout, now);
    if (!entry->has_metrics && host->with_metrics < host->settings.max_world_metrics) {
        entry->has_metrics = true; /* in the place of a world that has closed */
        host->with_metrics++;
    }
    if (entry->has_metrics) {
        cairn_array_push(&sample->worlds, sample_world(&entry->hosted, now));
    } else {
        sample->unlabelled++;
    }
}

static void take_sample(cairn_host *host, host_sample *sample)
{
    const double now = cairn_monotonic_seconds();
    pthread_mutex_lock(&host->lock);
    cairn_stats_add_counters(&sample->totals, &host->of_closed_worlds);
    for (uint32_t i = 0; i < host->entries.count; i++) {
        add_entry(sample, host->entries.items[i], now);
    }
    pthread_mutex_unlock(&host->lock);
    sample->totals.tick = host->main->hosted.stats.tick;
    sample->totals.paused = host->main->hosted.stats.paused;
}

static void write_counts(const cairn_host *host, const host_sample *sample, cairn_buffer *page)
{
    cairn_metrics_family(page, "cairn_worlds", "Worlds, by what they are doing.",
                         CAIRN_METRIC_GAUGE);
    cairn_metrics_labelled(page, "cairn_worlds", "state", "active", sample->active);
    cairn_metrics_labelled(page, "cairn_worlds", "state", "dozing", sample->dozing);
    cairn_metrics_labelled(page, "cairn_worlds", "state", "loading", sample->loading);
    cairn_metrics_labelled(page, "cairn_worlds", "state", "damaged", sample->damaged);
    cairn_metrics_gauge(page, "cairn_max_worlds", "The most worlds at once.",
                        host->settings.max_worlds);
    cairn_metrics_gauge(page, "cairn_worlds_stuck", "Worlds whose tick is past health-timeout.",
                        sample->stuck);
    cairn_metrics_gauge(page, "cairn_worlds_unlabelled",
                        "Worlds past max-world-metrics, which count only in the sums.",
                        sample->unlabelled);
    cairn_metrics_counter(page, "cairn_worlds_opened_total", "Worlds created or resumed.",
                          (double)host->counters.opened);
    cairn_metrics_counter(page, "cairn_worlds_closed_total", "Worlds removed or handed over.",
                          (double)host->counters.closed);
    cairn_metrics_counter(page, "cairn_worlds_expired_total", "Worlds that reached world-ttl.",
                          (double)host->counters.expired);
    cairn_metrics_counter(page, "cairn_worlds_refused_total", "Worlds refused at max-worlds.",
                          (double)host->counters.refused);
    cairn_metrics_counter(page, "cairn_journal_late_syncs_total",
                          "Times that a journal took over 0.1 s to reach the disk.",
                          host->syncer ? (double)cairn_syncer_late_count(host->syncer) : 0);
}

void cairn_host_write_metrics(cairn_host *host, cairn_buffer *page)
{
    host_sample sample = {0};
    take_sample(host, &sample);
    cairn_stats_write_metrics(&sample.totals, page);
    write_counts(host, &sample, page);
    for (world_series series = 0; series < SERIES_COUNT; series++) {
        cairn_metrics_family(page, SERIES[series].name, SERIES[series].help, SERIES[series].type);
        for (uint32_t i = 0; i < sample.worlds.count; i++) {
            const world_sample *world = &sample.worlds.items[i];
            cairn_metrics_labelled(page, SERIES[series].name, "world", world->name.text,
                                   world->values[series]);
        }
    }
    cairn_array_free(&sample.worlds);
}
