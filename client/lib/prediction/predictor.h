/* Client-side prediction with reconciliation: runs the server's mover on each input as it is sent,
 * and from each state that the server reports, replays the inputs that came after. */
#pragma once

#include "client/lib/prediction/history.h"
#include "client/lib/prediction/obstacles.h"

/* Where the character is at one moment. */
typedef struct cairn_prediction {
    cairn_pose pose;
    bool is_airborne;
    cairn_id platform;        /* what it stands on, unless that is static */
    cairn_pose platform_pose; /* as predicted for the same moment */
    float speed;              /* the greater of its walking speed and its present one */
} cairn_prediction;

/* Set the obstacles' `timeline`, and zero the rest. */
typedef struct cairn_predictor {
    cairn_obstacles obstacles;
    bool is_active; /* the rest holds */
    cairn_own base; /* the report that it went on from */
    bool has_report;
    cairn_own report; /* a newer one, which may wait for the state that brings its body */
    cairn_id named;   /* the `body` of the input that led to `base` */

    uint64_t seq; /* the state is that after this input */
    cairn_character_state state;
    double time;
    cairn_pose earlier_pose; /* before that input */
    double earlier_time;
    float walking_speed;
    cairn_id platform;
    cairn_trajectory platform_path;

    /* It moves for only so many ticks beyond `base`, so that it waits for a server that is silent.
     */
    uint32_t horizon;
    uint32_t moves;
} cairn_predictor;

/* What a report did to the prediction. */
typedef struct cairn_correction {
    bool has_happened;
    bool is_cut;      /* it began afresh, or the body was teleported; the rest is then zero */
    float distance;   /* between the old and the new result of the newest input */
    cairn_vec3 shift; /* of the place that is shown, from the new to the old */
} cairn_correction;

void cairn_predictor_note(cairn_predictor *predictor, const cairn_own *own);

/* Applies the inputs that are new, then any new report. `phase` is the fraction of a tick by which
 * the shown moment is past the start of the newest input. */
cairn_correction cairn_predictor_update(cairn_predictor *predictor,
                                        const cairn_input_history *history, double phase);

/* It must be active. */
cairn_prediction cairn_predictor_at(const cairn_predictor *predictor, double phase);

/* Where the prediction would be if its platform had this pose. */
cairn_position cairn_prediction_on(const cairn_prediction *prediction, cairn_pose platform);

/* Leaves it as new. */
void cairn_predictor_free(cairn_predictor *predictor);
