/* The counters and timings behind /metrics, /healthz and the `status` command. The world's thread
 * writes them, and any thread may read the atomic members. */
#pragma once

#include "common/math/histogram.h"
#include "server/net/service.h"
#include "server/ops/metrics.h"
#include "server/world/world.h"

enum {
    CAIRN_LATENESS_BUCKETS_PER_OCTAVE = 8,
    CAIRN_LATENESS_BUCKETS = 32 * CAIRN_LATENESS_BUCKETS_PER_OCTAVE, /* from 1 µs to over an hour */
    /* Each refusal with the code `limit` is counted under the name of a world's limit. */
    CAIRN_WORLD_LIMIT_COUNT = sizeof(cairn_world_limits) / sizeof(uint64_t),
};

/* All zero while the world loads. */
typedef struct cairn_server_stats {
    _Atomic double next_due; /* on the monotonic clock; 0 until the world ticks */
    _Atomic uint64_t steps, stalls, far_moves;
    _Atomic double dropped_seconds;
    cairn_duration_metric step_time, lateness;

    _Atomic uint64_t tick, events_lost, divergences, crowded, throttled;
    _Atomic uint32_t bodies, awake, asleep, joints, players;
    _Atomic uint64_t inputs_repeated, inputs_skipped, inputs_ignored;
    _Atomic bool paused;

    _Atomic uint64_t commands[CAIRN_ERROR_CODE_COUNT]; /* by the code of their outcome */
    _Atomic uint64_t deferrals;
    _Atomic uint64_t limit_refusals[CAIRN_WORLD_LIMIT_COUNT + 1]; /* by flag, and then "fixed" */

    _Atomic uint64_t checkpoints, failed_checkpoints;
    _Atomic double checkpoint_unix_time;
    cairn_duration_metric capture_time;

    /* Only for `status`, which runs on the world's thread. */
    double last_due;
    cairn_histogram
        recent_steps[2]; /* a sliding window: both get each step, and [0] is the older */
    double recent_steps_rotated_at;
    uint64_t lateness_counts[CAIRN_LATENESS_BUCKETS];
} cairn_server_stats;

/* All three times are on the monotonic clock. */
void cairn_stats_record_step(cairn_server_stats *stats, double due, double began, double ended);

void cairn_stats_record_world(cairn_server_stats *stats, const cairn_world_figures *figures);
void cairn_stats_record_command(cairn_server_stats *stats, const cairn_command_outcome *outcome);

/* Appends the server's keys and values for `status`, and says how many pairs. */
uint32_t cairn_stats_write_status(const cairn_server_stats *stats, cairn_service_stats service,
                                  cairn_buffer *pairs);

void cairn_stats_write_metrics(const cairn_server_stats *stats, cairn_buffer *page);

/* Whether a step is more than `timeout` seconds overdue. False while the world loads. */
bool cairn_stats_is_stuck(const cairn_server_stats *stats, double timeout, double now);
