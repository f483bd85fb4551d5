/* How one body has moved recently, on each axis of the grid. */
#pragma once

#include "proto/stream/model/grid.h"
#include "proto/stream/packed/coder.h"

/* Greater values are remembered as these, which keeps every product of the predictor in 64 bits. */
enum {
    CAIRN_HISTORY_MAX_STEP = 1 << 15,
    CAIRN_HISTORY_MAX_RESIDUAL = 1 << 20,
    CAIRN_HISTORY_ACTIVITIES = 4,
};

typedef struct cairn_axis_history {
    int32_t step;     /* from the state before last to the last one */
    int32_t accel;    /* that step, less the one before it */
    int32_t residual; /* a running mean of the predictions' errors, in 32nds of the grid */
} cairn_axis_history;

/* A zeroed one has always kept still. */
typedef struct cairn_track_history {
    cairn_axis_history axes[CAIRN_GRID_AXES];
} cairn_track_history;

static inline int32_t cairn_clamp_magnitude(int64_t value, int32_t reach)
{
    return value < -reach ? -reach : value > reach ? reach : (int32_t)value;
}

static inline void cairn_track_history_record(cairn_axis_history *axis, int64_t step,
                                              int32_t residual)
{
    int64_t accel = step - axis->step;
    /* One test for both, which nearly always passes. */
    if (__builtin_expect(((uint64_t)(step + CAIRN_HISTORY_MAX_STEP) |
                          (uint64_t)(accel + CAIRN_HISTORY_MAX_STEP)) >=
                             2U * CAIRN_HISTORY_MAX_STEP,
                         false)) {
        step = cairn_clamp_magnitude(step, CAIRN_HISTORY_MAX_STEP);
        accel = cairn_clamp_magnitude(step - axis->step, CAIRN_HISTORY_MAX_STEP);
    }
    *axis = (cairn_axis_history){(int32_t)step, (int32_t)accel, (axis->residual + residual) >> 1};
}

static inline uint32_t cairn_track_history_mean_residual(const cairn_track_history *history)
{
    uint32_t sum = 0;
#pragma GCC unroll 6
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        sum += (uint32_t)history->axes[axis].residual;
    }
    return sum / CAIRN_GRID_AXES;
}

/* Records a state in which the body was not listed. */
void cairn_track_history_hold(cairn_track_history *history);

/* How fast it has moved: from 0, for nearly still, to CAIRN_HISTORY_ACTIVITIES - 1. */
uint32_t cairn_track_history_activity(const cairn_track_history *history);

/* For when states come at another interval. `old_span` is not 0. */
void cairn_track_history_rescale(cairn_track_history *history, uint32_t old_span, uint32_t span);

/* Restates the body's pose, and the rotations that led to it, about another pole. */
void cairn_track_history_change_pole(cairn_track_history *history, cairn_grid_pose *pose,
                                     uint32_t pole, cairn_precision precision);

typedef struct cairn_track_history_models {
    cairn_number_model step, accel, residual;
} cairn_track_history_models;

/* Codes the whole history, for a full state. */
void cairn_track_history_code(cairn_track_history *history, cairn_coder *coder,
                              cairn_track_history_models *models);
