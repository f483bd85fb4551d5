/* The counters and timings behind /metrics, /healthz and the `status` command. A world's turns
 * write them, and any thread may read the atomic members. */
#pragma once

#include "common/containers/array.h"
#include "server/net/route.h"
#include "server/ops/metrics.h"
#include "server/world/world.h"

enum {
    CAIRN_LATENESS_BUCKETS_PER_OCTAVE = 8,
    CAIRN_LATENESS_BUCKETS = 32 * CAIRN_LATENESS_BUCKETS_PER_OCTAVE, /* from 1 µs to over an hour */
    /* Each refusal with the code `limit` is counted under the name of a world's limit. */
    CAIRN_WORLD_LIMIT_COUNT = sizeof(cairn_world_limits) / sizeof(uint64_t),
};

/* All zero while the world loads. */
typedef struct cairn_world_stats {
    _Atomic double next_due; /* on the monotonic clock; 0 until the world ticks */
    /* 0 unless it dozes, and then when its tick 0 would have been due, or INFINITY if paused. */
    _Atomic double dozing_origin;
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
    _Atomic uint64_t journal_bytes, journal_failures;
    _Atomic uint32_t broken_journals; /* 0 or 1, but in a sum */
    _Atomic uint64_t saved_bytes;
    _Atomic double checkpoint_unix_time;
    cairn_duration_metric capture_time;

    /* Only for `status`, which runs in the world's turn. */
    double last_due;
    CAIRN_ARRAY(float) recent_steps; /* seconds that each took, oldest first */
    uint32_t older_steps;            /* those from before the last rotation */
    double recent_steps_rotated_at;
    uint64_t lateness_counts[CAIRN_LATENESS_BUCKETS];
} cairn_world_stats;

/* All three times are on the monotonic clock. */
void cairn_stats_record_step(cairn_world_stats *stats, double due, double began, double ended);

void cairn_stats_record_world(cairn_world_stats *stats, const cairn_world_figures *figures);
void cairn_stats_record_command(cairn_world_stats *stats, const cairn_command_outcome *outcome);

/* Appends the server's keys and values for `status`, and says how many pairs. */
uint32_t cairn_stats_write_status(const cairn_world_stats *stats, cairn_route_stats service,
                                  cairn_buffer *pairs);

void cairn_stats_free(cairn_world_stats *stats);

/* The world's tick at `now`, even while it dozes. */
uint64_t cairn_stats_tick(const cairn_world_stats *stats, double tick_rate, double now);

/* For sums over worlds. The tick and the pause are in neither. */
void cairn_stats_add_counters(cairn_world_stats *sum, const cairn_world_stats *stats);
void cairn_stats_add_gauges(cairn_world_stats *sum, const cairn_world_stats *stats);

void cairn_stats_write_metrics(const cairn_world_stats *stats, cairn_buffer *page);

/* Whether a step is more than `timeout` seconds overdue. False while the world loads. */
bool cairn_stats_is_stuck(const cairn_world_stats *stats, double timeout, double now);
