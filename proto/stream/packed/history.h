/* How one body has moved of late, on each axis of the grid. */
#pragma once

#include "proto/stream/model/grid.h"
#include "proto/stream/packed/coder.h"

/* Greater values are remembered as these, which keeps every product of the predictor in 64 bits. */
enum {
    CAIRN_HISTORY_MAX_STEP = 1 << 15,
    CAIRN_HISTORY_MAX_MISS = 1 << 20,
    CAIRN_HISTORY_PACES = 4,
};

typedef struct cairn_axis_history {
    int32_t step;  /* from the state before last to the last one */
    int32_t surge; /* that step, less the one before it */
    int32_t miss;  /* a running mean of the forecasts' errors, in 32nds of the grid */
} cairn_axis_history;

/* A zeroed one has always kept still. */
typedef struct cairn_history {
    cairn_axis_history axes[CAIRN_GRID_AXES];
} cairn_history;

static inline int32_t cairn_within(int64_t value, int32_t reach)
{
    return value < -reach ? -reach : value > reach ? reach : (int32_t)value;
}

static inline void cairn_history_record(cairn_axis_history *axis, int64_t step, int32_t miss)
{
    const int32_t kept = cairn_within(step, CAIRN_HISTORY_MAX_STEP);
    *axis = (cairn_axis_history){kept, cairn_within(kept - axis->step, CAIRN_HISTORY_MAX_STEP),
                                 (axis->miss + miss) / 2};
}

/* Records a state in which the body was not listed. */
void cairn_history_hold(cairn_history *history);

/* From 0, for all but still, up to CAIRN_HISTORY_PACES - 1. */
uint32_t cairn_history_pace(const cairn_history *history);

/* For when states come at another interval. `old_span` is not 0. */
void cairn_history_rescale(cairn_history *history, uint32_t old_span, uint32_t span);

/* Restates the body's pose, and the rotations that led to it, about another pole. */
void cairn_history_change_pole(cairn_history *history, cairn_grid_pose *pose, uint32_t pole,
                               cairn_precision precision);

typedef struct cairn_history_models {
    cairn_number_model step, surge, miss;
} cairn_history_models;

/* For a joiner. */
void cairn_history_code(cairn_history *history, cairn_coder *coder, cairn_history_models *models);
