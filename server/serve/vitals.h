/* How the world's thread is doing. That thread writes it. The atomic members may be read from any
 * other, for metrics and health. */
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

typedef struct cairn_limit_count {
    const char *_Atomic name; /* NULL until it is first met */
    _Atomic uint64_t refusals;
} cairn_limit_count;

/* A zeroed one is that of a world that is still loading. */
typedef struct cairn_vitals {
    _Atomic double next_due; /* on the monotonic clock; 0 until the world ticks */
    _Atomic uint64_t steps, stalls, far_moves;
    _Atomic double dropped_seconds;
    cairn_duration_metric step_time, lateness;

    _Atomic uint64_t tick, events_lost;
    _Atomic uint32_t bodies, awake, asleep, joints;
    _Atomic bool paused;

    _Atomic uint64_t commands[CAIRN_ERROR_NO_MEMORY + 1]; /* by the code of their outcome */
    _Atomic uint64_t deferrals;
    cairn_limit_count limits[CAIRN_WORLD_LIMIT_COUNT];

    _Atomic uint64_t checkpoints, failed_checkpoints;
    _Atomic double checkpoint_unix_time;
    cairn_duration_metric capture_time;

    /* For `status`, so for the world's thread alone. */
    double last_due;
    cairn_histogram recent_steps[2]; /* the last few seconds are in the first; both get each step */
    double recent_steps_turned_at;
    uint64_t lateness_counts[CAIRN_LATENESS_BUCKETS];
} cairn_vitals;

/* All three times are on the monotonic clock. */
void cairn_vitals_note_step(cairn_vitals *vitals, double due, double began, double ended);

void cairn_vitals_note_world(cairn_vitals *vitals, const cairn_world_figures *figures);
void cairn_vitals_note_command(cairn_vitals *vitals, const cairn_command_outcome *outcome);

/* Appends the server's keys and values for `status`, and says how many pairs. */
uint32_t cairn_vitals_write_status(const cairn_vitals *vitals, cairn_service_figures service,
                                   cairn_buffer *pairs);

void cairn_vitals_write_metrics(const cairn_vitals *vitals, cairn_buffer *page);

/* False while the world loads. */
bool cairn_vitals_is_stuck(const cairn_vitals *vitals, double timeout, double now);
