#include "server/host/stats.h"

#include "common/os/clock.h"
#include "proto/value/writer.h"

#include <string.h>
#include <time.h>

static const double RECENT_SECONDS = 2; /* `status` covers from one to two times this */

static uint32_t lateness_bucket(double seconds)
{
    const double bucket = round(log2(fmax(seconds * 1e6, 1)) * CAIRN_LATENESS_BUCKETS_PER_OCTAVE);
    return (uint32_t)fmin(bucket, CAIRN_LATENESS_BUCKETS - 1);
}

void cairn_stats_record_step(cairn_world_stats *stats, double due, double began, double ended)
{
    stats->steps++;
    cairn_duration_metric_add(&stats->step_time, ended - began);
    cairn_duration_metric_add(&stats->lateness, began - due);
    stats->lateness_counts[lateness_bucket(began - due)]++;
    if (ended - stats->recent_steps_rotated_at >= RECENT_SECONDS) {
        stats->recent_steps_rotated_at = ended;
        stats->recent_steps.count -= stats->older_steps;
        for (uint32_t i = 0; i < stats->recent_steps.count; i++) {
            stats->recent_steps.items[i] = stats->recent_steps.items[stats->older_steps + i];
        }
        stats->older_steps = stats->recent_steps.count;
    }
    cairn_array_push(&stats->recent_steps, (float)(ended - began));
}

void cairn_stats_free(cairn_world_stats *stats)
{
    cairn_array_free(&stats->recent_steps);
}

uint64_t cairn_stats_tick(const cairn_world_stats *stats, double tick_rate, double now)
{
    const double origin = stats->dozing_origin;
    const double tick = (double)stats->tick;
    return (uint64_t)(origin == 0 ? tick : fmax(tick, floor((now - origin) * tick_rate)));
}

void cairn_stats_add_counters(cairn_world_stats *sum, const cairn_world_stats *stats)
{
    sum->steps += stats->steps;
    sum->stalls += stats->stalls;
    sum->far_moves += stats->far_moves;
    sum->dropped_seconds = sum->dropped_seconds + stats->dropped_seconds;
    sum->events_lost += stats->events_lost;
    sum->divergences += stats->divergences;
    sum->crowded += stats->crowded;
    sum->throttled += stats->throttled;
    sum->inputs_repeated += stats->inputs_repeated;
    sum->inputs_skipped += stats->inputs_skipped;
    sum->inputs_ignored += stats->inputs_ignored;
    sum->deferrals += stats->deferrals;
    sum->checkpoints += stats->checkpoints;
    sum->journal_bytes += stats->journal_bytes;
    sum->journal_failures += stats->journal_failures;
    sum->failed_checkpoints += stats->failed_checkpoints;
    sum->checkpoint_unix_time = fmax(sum->checkpoint_unix_time, stats->checkpoint_unix_time);
    for (size_t i = 0; i < CAIRN_COUNT_OF(sum->commands); i++) {
        sum->commands[i] += stats->commands[i];
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(sum->limit_refusals); i++) {
        sum->limit_refusals[i] += stats->limit_refusals[i];
    }
    cairn_duration_metric_merge(&sum->step_time, &stats->step_time);
    cairn_duration_metric_merge(&sum->lateness, &stats->lateness);
    cairn_duration_metric_merge(&sum->capture_time, &stats->capture_time);
}

void cairn_stats_add_gauges(cairn_world_stats *sum, const cairn_world_stats *stats)
{
    sum->bodies += stats->bodies;
    sum->awake += stats->awake;
    sum->asleep += stats->asleep;
    sum->joints += stats->joints;
    sum->broken_journals += stats->broken_journals;
    sum->saved_bytes += stats->saved_bytes;
    sum->players += stats->players;
}

void cairn_stats_record_world(cairn_world_stats *stats, const cairn_world_figures *figures)
{
    stats->tick = figures->tick;
    stats->paused = figures->paused;
    stats->bodies = figures->bodies;
    stats->awake = figures->awake;
    stats->asleep = figures->asleep;
    stats->joints = figures->joints;
    stats->saved_bytes = figures->saved_bytes;
    stats->players = figures->players;
    stats->events_lost = figures->events_lost;
    stats->divergences = figures->divergences;
    stats->crowded = figures->crowded;
    stats->throttled = figures->throttled;
}

static const char *limit_name(size_t index)
{
    return index < CAIRN_WORLD_LIMIT_COUNT ? CAIRN_WORLD_LIMIT_OPTIONS[index].name : "fixed";
}

void cairn_stats_record_command(cairn_world_stats *stats, const cairn_command_outcome *outcome)
{
    const bool is_refused = outcome->status == CAIRN_COMMAND_REFUSED;
    stats->commands[is_refused ? outcome->error.code : CAIRN_ERROR_NONE]++;
    if (is_refused && outcome->limit) {
        size_t i = 0;
        while (i < CAIRN_WORLD_LIMIT_COUNT && strcmp(limit_name(i), outcome->limit) != 0) {
            i++;
        }
        stats->limit_refusals[i]++;
    }
}

/* Writes a msgpack map's keys, and counts them. */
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

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* By nearest rank. `sorted` has a zero before its `count` times, for when there are none. */
static float percentile_ms(const float *sorted, uint32_t count, uint32_t percent)
{
    return sorted[(count * percent + 99) / 100] * 1000;
}

static void write_step_times(cairn_buffer *out, const cairn_world_stats *stats)
{
    const uint32_t count = stats->recent_steps.count;
    float *sorted = cairn_allocate(count + 1, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i + 1] = stats->recent_steps.items[i];
    }
    qsort(sorted + 1, count, sizeof *sorted, compare_floats);
    pair_writer pairs = {out, 0};
    cairn_write_map(out, 3);
    cairn_write_float(key(&pairs, "p50"), percentile_ms(sorted, count, 50));
    cairn_write_float(key(&pairs, "p99"), percentile_ms(sorted, count, 99));
    cairn_write_float(key(&pairs, "max"), percentile_ms(sorted, count, 100));
    free(sorted);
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

uint32_t cairn_stats_write_status(const cairn_world_stats *stats, cairn_route_stats service,
                                  cairn_buffer *pairs)
{
    pair_writer own = {pairs, 0};
    cairn_write_uint(key(&own, "clients"), service.clients);
    cairn_write_uint(key(&own, "stalls"), stats->stalls);
    cairn_write_real(key(&own, "dropped_seconds"), stats->dropped_seconds);
    cairn_write_uint(key(&own, "bytes_sent"), service.bytes_sent);
    cairn_write_uint(key(&own, "skips"), service.skips);
    cairn_write_real(key(&own, "cpu_seconds"), (double)clock() / CLOCKS_PER_SEC);
    write_step_times(key(&own, "step_ms"), stats);
    write_lateness(key(&own, "tick_lateness_us"), stats->lateness_counts);
    cairn_write_float(key(&own, "tick_age"), (float)(cairn_monotonic_seconds() - stats->last_due));
    return own.count;
}

static void write_clock_metrics(const cairn_world_stats *stats, cairn_buffer *page)
{
    cairn_metrics_counter(page, "cairn_steps_total", "Steps that the clock took.",
                          (double)stats->steps);
    cairn_metrics_durations(page, "cairn_step_seconds", "Time that a step took.",
                            &stats->step_time);
    cairn_metrics_durations(page, "cairn_tick_lateness_seconds",
                            "Time from a step's deadline to its start.", &stats->lateness);
    cairn_metrics_counter(page, "cairn_stalls_total", "Wakes that came more than max-dt apart.",
                          (double)stats->stalls);
    cairn_metrics_counter(page, "cairn_dropped_seconds_total",
                          "Time thrown away, in stalls and under overload.",
                          stats->dropped_seconds);
    cairn_metrics_counter(page, "cairn_far_moves_total",
                          "Wakes in which a body moved farther than log-move.",
                          (double)stats->far_moves);
}

static void write_world_metrics(const cairn_world_stats *stats, cairn_buffer *page)
{
    cairn_metrics_gauge(page, "cairn_tick", "Steps in this epoch.", (double)stats->tick);
    cairn_metrics_gauge(page, "cairn_paused", "1 while the world is paused.", stats->paused);
    const double awake = stats->awake;
    const double asleep = stats->asleep;
    cairn_metrics_family(page, "cairn_bodies", "Bodies; static and kinematic ones are driven.",
                         CAIRN_METRIC_GAUGE);
    cairn_metrics_labelled(page, "cairn_bodies", "state", "awake", awake);
    cairn_metrics_labelled(page, "cairn_bodies", "state", "asleep", asleep);
    cairn_metrics_labelled(page, "cairn_bodies", "state", "driven",
                           fmax(0, stats->bodies - awake - asleep));
    cairn_metrics_gauge(page, "cairn_joints", "Joints.", stats->joints);
    cairn_metrics_counter(page, "cairn_divergences_total",
                          "Times that a body was stopped because the solver diverged.",
                          (double)stats->divergences);
    cairn_metrics_counter(page, "cairn_crowded_total",
                          "Times that a body waited a step for new contacts, past --max-crowding.",
                          (double)stats->crowded);
    cairn_metrics_counter(page, "cairn_throttled_total",
                          "Steps that were solved less well, past --max-solver-work.",
                          (double)stats->throttled);
    cairn_metrics_counter(page, "cairn_world_events_lost_total",
                          "Events beyond what one subscriber may get in a tick.",
                          (double)stats->events_lost);
}

static void write_command_metrics(const cairn_world_stats *stats, cairn_buffer *page)
{
    cairn_metrics_family(page, "cairn_commands_total", "Commands, by how they ended.",
                         CAIRN_METRIC_COUNTER);
    for (cairn_error_code code = CAIRN_ERROR_NONE; code <= CAIRN_ERROR_STALE; code++) {
        cairn_metrics_labelled(page, "cairn_commands_total", "result",
                               code == CAIRN_ERROR_NONE ? "ok" : cairn_error_code_name(code),
                               (double)stats->commands[code]);
    }
    cairn_metrics_counter(page, "cairn_deferrals_total",
                          "Times that a client's commands had to wait for a later tick.",
                          (double)stats->deferrals);
    cairn_metrics_family(page, "cairn_limit_refusals_total",
                         "Commands refused at one of the world's limits.", CAIRN_METRIC_COUNTER);
    for (size_t i = 0; i <= CAIRN_WORLD_LIMIT_COUNT; i++) {
        cairn_metrics_labelled(page, "cairn_limit_refusals_total", "limit", limit_name(i),
                               (double)stats->limit_refusals[i]);
    }
}

static void write_player_metrics(const cairn_world_stats *stats, cairn_buffer *page)
{
    cairn_metrics_gauge(page, "cairn_players", "Players that are connected.", stats->players);
    cairn_metrics_counter(page, "cairn_inputs_repeated_total",
                          "Ticks at which a player's input was late, and its last was repeated.",
                          (double)stats->inputs_repeated);
    cairn_metrics_counter(page, "cairn_inputs_skipped_total",
                          "Inputs that got no tick, since they came too late, too fast or twice.",
                          (double)stats->inputs_skipped);
    cairn_metrics_counter(page, "cairn_inputs_ignored_total",
                          "Inputs for a body that was not a character of their player's.",
                          (double)stats->inputs_ignored);
}

static void write_checkpoint_metrics(const cairn_world_stats *stats, cairn_buffer *page)
{
    cairn_metrics_counter(page, "cairn_checkpoints_total", "Checkpoints written.",
                          (double)stats->checkpoints);
    cairn_metrics_counter(page, "cairn_checkpoint_failures_total",
                          "Checkpoints that could not be written.",
                          (double)stats->failed_checkpoints);
    cairn_metrics_gauge(page, "cairn_checkpoint_timestamp_seconds",
                        "Unix time of the last checkpoint written, or 0.",
                        stats->checkpoint_unix_time);
    cairn_metrics_durations(page, "cairn_checkpoint_capture_seconds",
                            "Time that a checkpoint took from its world's turn.",
                            &stats->capture_time);
    cairn_metrics_counter(page, "cairn_journal_bytes_total", "Bytes written to journals.",
                          (double)stats->journal_bytes);
    cairn_metrics_counter(page, "cairn_journal_failures_total",
                          "Times that a journal could not be written.",
                          (double)stats->journal_failures);
    cairn_metrics_gauge(page, "cairn_journals_broken",
                        "Worlds of which a crash would now lose something.",
                        stats->broken_journals);
    cairn_metrics_gauge(page, "cairn_saved_bytes", "Bytes in the slots of save.",
                        (double)stats->saved_bytes);
}

void cairn_stats_write_metrics(const cairn_world_stats *stats, cairn_buffer *page)
{
    write_clock_metrics(stats, page);
    write_world_metrics(stats, page);
    write_command_metrics(stats, page);
    write_player_metrics(stats, page);
    write_checkpoint_metrics(stats, page);
}

bool cairn_stats_is_stuck(const cairn_world_stats *stats, double timeout, double now)
{
    const double next_due = stats->next_due;
    return next_due > 0 && now - next_due > timeout;
}
