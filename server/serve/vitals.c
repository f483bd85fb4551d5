#include "server/serve/vitals.h"

#include "common/os/clock.h"
#include "proto/value/writer.h"

#include <string.h>
#include <time.h>

enum {
    RECENT_SECONDS = 2 /* `status` covers from one to two times this */
};

static uint32_t lateness_bucket(double seconds)
{
    const double bucket = round(log2(fmax(seconds * 1e6, 1)) * CAIRN_LATENESS_BUCKETS_PER_OCTAVE);
    return (uint32_t)fmin(bucket, CAIRN_LATENESS_BUCKETS - 1);
}

void cairn_vitals_note_step(cairn_vitals *vitals, double due, double began, double ended)
{
    vitals->steps++;
    cairn_duration_metric_add(&vitals->step_time, ended - began);
    cairn_duration_metric_add(&vitals->lateness, began - due);
    vitals->lateness_counts[lateness_bucket(began - due)]++;
    if (ended - vitals->recent_steps_turned_at >= RECENT_SECONDS) {
        vitals->recent_steps_turned_at = ended;
        vitals->recent_steps[0] = vitals->recent_steps[1];
        memset(&vitals->recent_steps[1], 0, sizeof(cairn_histogram));
    }
    cairn_histogram_add(&vitals->recent_steps[0], ended - began);
    cairn_histogram_add(&vitals->recent_steps[1], ended - began);
}

void cairn_vitals_note_world(cairn_vitals *vitals, const cairn_world_figures *figures)
{
    vitals->tick = figures->tick;
    vitals->paused = figures->paused;
    vitals->bodies = figures->bodies;
    vitals->awake = figures->awake;
    vitals->asleep = figures->asleep;
    vitals->joints = figures->joints;
    vitals->events_lost = figures->events_lost;
}

void cairn_vitals_note_command(cairn_vitals *vitals, const cairn_command_outcome *outcome)
{
    const bool is_refused = outcome->status == CAIRN_COMMAND_REFUSED;
    vitals->commands[is_refused ? outcome->error.code : CAIRN_ERROR_NONE]++;
    for (size_t i = 0; is_refused && outcome->limit && i < CAIRN_WORLD_LIMIT_COUNT; i++) {
        cairn_limit_count *count = &vitals->limits[i];
        if (!count->name || strcmp(count->name, outcome->limit) == 0) {
            count->name = outcome->limit;
            count->refusals++;
            break;
        }
    }
}

/* The keys of a map as they are written. */
typedef struct pair_writer {
    cairn_buffer *out;
    uint32_t count;
} pair_writer;

static cairn_buffer *key(pair_writer *pairs, const char *name)
{
    pairs->count++;
    cairn_write_string(pairs->out, name);
    return pairs->out;
}

static void write_step_times(cairn_buffer *out, const cairn_histogram *seconds)
{
    pair_writer pairs = {out, 0};
    cairn_write_map(out, 3);
    cairn_write_float(key(&pairs, "p50"), (float)(cairn_histogram_percentile(seconds, 50) * 1e3));
    cairn_write_float(key(&pairs, "p99"), (float)(cairn_histogram_percentile(seconds, 99) * 1e3));
    cairn_write_float(key(&pairs, "max"), (float)(seconds->max * 1e3));
}

static void write_lateness(cairn_buffer *out, const uint64_t counts[CAIRN_LATENESS_BUCKETS])
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < CAIRN_LATENESS_BUCKETS; i++) {
        used += counts[i] > 0;
    }
    cairn_write_array(out, used);
    for (uint32_t i = 0; i < CAIRN_LATENESS_BUCKETS; i++) {
        if (counts[i] > 0) {
            const double microseconds = exp2((double)i / CAIRN_LATENESS_BUCKETS_PER_OCTAVE);
            cairn_write_array(out, 2);
            cairn_write_uint(out, (uint64_t)round(microseconds));
            cairn_write_uint(out, counts[i]);
        }
    }
}

uint32_t cairn_vitals_write_status(const cairn_vitals *vitals, cairn_service_figures service,
                                   cairn_buffer *pairs)
{
    pair_writer own = {pairs, 0};
    cairn_write_uint(key(&own, "clients"), service.clients);
    cairn_write_uint(key(&own, "stalls"), vitals->stalls);
    cairn_write_real(key(&own, "dropped_seconds"), vitals->dropped_seconds);
    cairn_write_uint(key(&own, "bytes_sent"), service.bytes_sent);
    cairn_write_uint(key(&own, "skips"), service.skips);
    cairn_write_real(key(&own, "cpu_seconds"), (double)clock() / CLOCKS_PER_SEC);
    write_step_times(key(&own, "step_ms"), &vitals->recent_steps[0]);
    write_lateness(key(&own, "tick_lateness_us"), vitals->lateness_counts);
    cairn_write_float(key(&own, "tick_age"), (float)(cairn_monotonic_seconds() - vitals->last_due));
    return own.count;
}

static void write_clock_metrics(const cairn_vitals *vitals, cairn_buffer *page)
{
    cairn_metrics_counter(page, "cairn_steps_total", "Steps that the clock took.",
                          (double)vitals->steps);
    cairn_metrics_durations(page, "cairn_step_seconds", "Time that a step took.",
                            &vitals->step_time);
    cairn_metrics_durations(page, "cairn_tick_lateness_seconds",
                            "Time from a step's deadline to its start.", &vitals->lateness);
    cairn_metrics_counter(page, "cairn_stalls_total", "Wakes that came more than max-dt apart.",
                          (double)vitals->stalls);
    cairn_metrics_counter(page, "cairn_dropped_seconds_total",
                          "Time thrown away, in stalls and under overload.",
                          vitals->dropped_seconds);
    cairn_metrics_counter(page, "cairn_far_moves_total",
                          "Wakes in which a body moved farther than log-move.",
                          (double)vitals->far_moves);
}

static void write_world_metrics(const cairn_vitals *vitals, cairn_buffer *page)
{
    cairn_metrics_gauge(page, "cairn_tick", "Steps in this epoch.", (double)vitals->tick);
    cairn_metrics_gauge(page, "cairn_paused", "1 while the world is paused.", vitals->paused);
    const double awake = vitals->awake;
    const double asleep = vitals->asleep;
    cairn_metrics_family(page, "cairn_bodies", "Bodies; static and kinematic ones are driven.",
                         CAIRN_METRIC_GAUGE);
    cairn_metrics_labelled(page, "cairn_bodies", "state", "awake", awake);
    cairn_metrics_labelled(page, "cairn_bodies", "state", "asleep", asleep);
    cairn_metrics_labelled(page, "cairn_bodies", "state", "driven",
                           fmax(0, vitals->bodies - awake - asleep));
    cairn_metrics_gauge(page, "cairn_joints", "Joints.", vitals->joints);
    cairn_metrics_counter(page, "cairn_world_events_lost_total",
                          "Events beyond what one subscriber may get in a tick.",
                          (double)vitals->events_lost);
}

static void write_command_metrics(const cairn_vitals *vitals, cairn_buffer *page)
{
    cairn_metrics_family(page, "cairn_commands_total", "Commands, by how they ended.",
                         CAIRN_METRIC_COUNTER);
    for (cairn_error_code code = CAIRN_ERROR_NONE; code <= CAIRN_ERROR_UNSUPPORTED; code++) {
        cairn_metrics_labelled(page, "cairn_commands_total", "result",
                               code == CAIRN_ERROR_NONE ? "ok" : cairn_error_code_name(code),
                               (double)vitals->commands[code]);
    }
    cairn_metrics_counter(page, "cairn_deferrals_total",
                          "Times that a client's commands had to wait for a later tick.",
                          (double)vitals->deferrals);
    cairn_metrics_family(page, "cairn_limit_refusals_total",
                         "Commands refused at one of the world's limits.", CAIRN_METRIC_COUNTER);
    for (size_t i = 0; i < CAIRN_WORLD_LIMIT_COUNT && vitals->limits[i].name; i++) {
        cairn_metrics_labelled(page, "cairn_limit_refusals_total", "limit", vitals->limits[i].name,
                               (double)vitals->limits[i].refusals);
    }
}

static void write_checkpoint_metrics(const cairn_vitals *vitals, cairn_buffer *page)
{
    cairn_metrics_counter(page, "cairn_checkpoints_total", "Checkpoints written.",
                          (double)vitals->checkpoints);
    cairn_metrics_counter(page, "cairn_checkpoint_failures_total",
                          "Checkpoints that could not be written.",
                          (double)vitals->failed_checkpoints);
    cairn_metrics_gauge(page, "cairn_checkpoint_timestamp_seconds",
                        "Unix time of the last checkpoint written, or 0.",
                        vitals->checkpoint_unix_time);
    cairn_metrics_durations(page, "cairn_checkpoint_capture_seconds",
                            "Time that a checkpoint took from the world's thread.",
                            &vitals->capture_time);
}

void cairn_vitals_write_metrics(const cairn_vitals *vitals, cairn_buffer *page)
{
    write_clock_metrics(vitals, page);
    write_world_metrics(vitals, page);
    write_command_metrics(vitals, page);
    write_checkpoint_metrics(vitals, page);
}

bool cairn_vitals_is_stuck(const cairn_vitals *vitals, double timeout, double now)
{
    const double next_due = vitals->next_due;
    return next_due > 0 && now - next_due > timeout;
}
