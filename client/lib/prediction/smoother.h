/* Where the predicted body is drawn. The prediction itself jumps at each correction:
 *     drawn = predicted + ride + error
 * `error` takes up each jump, and then decays. `ride` moves a rider from its platform's predicted
 * pose to the older one that is shown. It is kept during a jump. */
#pragma once

#include "client/lib/prediction/predictor.h"

/* A zeroed one is ready. */
typedef struct cairn_smoother {
    cairn_vec3 error, ride;
    cairn_id platform; /* of the last frame */
    double wall;       /* likewise */
    bool must_cut;
} cairn_smoother;

void cairn_smoother_note(cairn_smoother *smoother, const cairn_correction *correction);

typedef struct cairn_drawn_pose {
    cairn_pose pose;
    bool is_cut; /* it does not follow smoothly from the last */
} cairn_drawn_pose;

/* `platform` is the pose in which the prediction's platform is shown, or NULL. */
cairn_drawn_pose cairn_smoother_draw(cairn_smoother *smoother, const cairn_prediction *prediction,
                                     const cairn_pose *platform, double wall);
