/* The predictor of format 2. It is that of predictor.h, cut down to what pays for its time: four
 * features, no division, residuals as symbols, and learning from only some of the moves. */
#pragma once

#include "proto/stream/packed/predictor.h"

/* As cairn_predictor_code. */
void cairn_quick_predictor_code(cairn_pose_predictor *predictor, cairn_coder *coder,
                                cairn_precision precision, cairn_track_history *history,
                                cairn_neighbour *neighbour, const cairn_grid_pose *from,
                                cairn_grid_pose *to);
