/* Linear prediction of a body's next step on each axis. Only the residual is coded.
 *
 *     prediction = last step + sum of w[i] * x[i]
 *     residual   = step - prediction
 *
 * The six features x are listed in gather_features. The weights w adapt as the stream goes, so they
 * suit any rate, gravity and precision. The residual's model is chosen by its expected size. */
#pragma once

#include "proto/stream/packed/history.h"

enum {
    CAIRN_PREDICTOR_FEATURES = 6,
    CAIRN_PREDICTOR_AXIS_CLASSES = 4, /* level, rising, falling, turning */
    CAIRN_PREDICTOR_REGIMES = 3,      /* smooth, uneven, rough */
    CAIRN_PREDICTOR_SCALES = 24,      /* of the expected error, in half octaves */
};

/* A zeroed one expects every body to keep its speed. */
typedef struct cairn_pose_predictor {
    int32_t weights[CAIRN_PREDICTOR_AXIS_CLASSES * CAIRN_PREDICTOR_REGIMES]
                   [CAIRN_PREDICTOR_FEATURES];
    cairn_number_model errors[4 * CAIRN_PREDICTOR_SCALES]; /* turning or not, still or not */
} cairn_pose_predictor;

/* What the last body coded in this state did. Bodies that are next in id often touch. */
typedef struct cairn_neighbour {
    int32_t accel[CAIRN_GRID_AXES];
    int32_t residual[CAIRN_GRID_AXES];
    uint32_t moves; /* coded so far */
} cairn_neighbour;

/* Codes the axes of `to`, and learns from them. Both poses have the same pole. */
void cairn_predictor_code(cairn_pose_predictor *predictor, cairn_coder *coder,
                          cairn_precision precision, cairn_track_history *history,
                          cairn_neighbour *neighbour, const cairn_grid_pose *from,
                          cairn_grid_pose *to);

/* For a full state. */
void cairn_predictor_code_weights(cairn_pose_predictor *predictor, cairn_coder *coder);
void cairn_predictor_code_models(cairn_pose_predictor *predictor, cairn_coder *coder,
                                 cairn_number_model *seen_model);
