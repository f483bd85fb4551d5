/* Linear prediction of a body's next step on each axis. Only the residual is coded.
 *
 *     prediction = last step + sum of w[i] * x[i]
 *     residual   = step - prediction
 *
 * The six features x are listed in gather_features. The weights w adapt as the stream goes, so they
 * suit any rate, gravity and precision. The residual's model is chosen by its expected size. */
#pragma once

#include "proto/stream/packed/history.h"
#include "proto/stream/packed/residual.h"

enum {
    CAIRN_PREDICTOR_FEATURES = 6,
    CAIRN_PREDICTOR_FINE_BITS = 5, /* features, predictions and errors are in 32nds of the grid */
    CAIRN_PREDICTOR_WEIGHT_BITS = 12, /* a weight of 4096 is 1.0 */
    CAIRN_PREDICTOR_AXIS_CLASSES = 4, /* level, rising, falling, turning */
    CAIRN_PREDICTOR_REGIMES = 3,      /* smooth, uneven, rough */
    CAIRN_PREDICTOR_SCALES = 24,      /* of the expected error, in half octaves */
    CAIRN_PREDICTOR_CONTEXTS = 4 * CAIRN_PREDICTOR_SCALES, /* turning or not, still or not */
};

/* A zeroed one expects every body to keep its speed. */
typedef struct cairn_pose_predictor {
    int32_t weights[CAIRN_PREDICTOR_AXIS_CLASSES * CAIRN_PREDICTOR_REGIMES]
                   [CAIRN_PREDICTOR_FEATURES];
    union {
        cairn_number_model errors[CAIRN_PREDICTOR_CONTEXTS];      /* in format 1 */
        cairn_residual_model residuals[CAIRN_PREDICTOR_CONTEXTS]; /* in format 2 */
    };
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

/* Moves `count` weights so as to shrink an error, which was expected to be about `spread`. */
void cairn_predictor_learn(int32_t *weights, const int32_t *features, uint32_t count,
                           int32_t spread, int64_t error);

/* For a full state. */
void cairn_predictor_code_weights(cairn_pose_predictor *predictor, cairn_coder *coder);
void cairn_predictor_code_models(cairn_pose_predictor *predictor, cairn_coder *coder,
                                 cairn_number_model *seen_model);
