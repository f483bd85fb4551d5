/* Foretelling a body's next step on each axis, and coding what the forecast missed. */
#pragma once

#include "proto/stream/model/grid.h"
#include "proto/stream/packed/coder.h"

enum {
    CAIRN_HISTORY_STEPS = 3,
    CAIRN_MAX_STEP = 1 << 16, /* a history remembers longer steps as this long */
    CAIRN_PREDICTOR_INPUTS = 6,
    CAIRN_PREDICTOR_REGIMES = 8,
    CAIRN_PREDICTOR_SCALES = 24,
};

typedef struct cairn_axis_history {
    int32_t steps[CAIRN_HISTORY_STEPS]; /* from state to state, the newest first */
    int32_t miss;                       /* a running mean of the forecasts' errors, in 16ths */
} cairn_axis_history;

/* What the last body coded in this state did. Bodies next in id are often next in space too. */
typedef struct cairn_neighbour {
    int32_t surge[CAIRN_GRID_AXES];
    int32_t miss[CAIRN_GRID_AXES];
} cairn_neighbour;

/* A zeroed one expects every body to keep its speed. */
typedef struct cairn_predictor {
    int32_t weights[CAIRN_GRID_AXES][CAIRN_PREDICTOR_REGIMES][CAIRN_PREDICTOR_INPUTS];
    cairn_number_model errors[2][CAIRN_PREDICTOR_SCALES][2];
} cairn_predictor;

/* Codes the axes of `to`, and learns from them. Both poses have the same pole. */
void cairn_predictor_code(cairn_predictor *predictor, cairn_coder *coder, cairn_precision precision,
                          cairn_axis_history *histories, cairn_neighbour *neighbour,
                          const cairn_grid_pose *from, cairn_grid_pose *to);

void cairn_predictor_code_all(cairn_predictor *predictor, cairn_coder *coder,
                              cairn_number_model *seen_model);

typedef struct cairn_history_models {
    cairn_number_model steps[CAIRN_HISTORY_STEPS];
    cairn_number_model miss;
} cairn_history_models;

void cairn_history_code(cairn_axis_history *histories, cairn_coder *coder,
                        cairn_history_models *models);
void cairn_history_hold(cairn_axis_history *histories);
uint32_t cairn_history_pace(const cairn_axis_history *histories);
void cairn_history_rescale(cairn_axis_history *histories, uint32_t old_span, uint32_t span);
void cairn_history_change_pole(cairn_axis_history *histories, cairn_grid_pose *pose, uint32_t pole,
                               cairn_precision precision);
