#include "proto/stream/packed/predictor.h"

_Static_assert(-3 >> 1 == -2, "a right shift must round down");

enum {
    FINE_BITS = CAIRN_PREDICTOR_FINE_BITS,
    FINE = 1 << FINE_BITS,
    MAX_WEIGHT = 1 << 16,
    MAX_FEATURE = 1 << 20,
    LEARNING_RATE = 192,  /* the most by which one error moves a set of weights, in sum */
    MOVES_PER_UPDATE = 4, /* learning from every move takes far longer, for little gain */
    GAIN_BITS = 20,
    UP_AXIS = 1,
};

/* Sums over the axes of this body that are coded so far. A body that speeds up along its path, as
 * when it topples, does so on every axis: a = step * (a . step) / (step . step). */
typedef struct axis_sums {
    int64_t accel_dot_step; /* the sum of new acceleration times old step */
    int64_t step_squared;   /* the sum of old step squared, on top of some rounding noise */
    int32_t residual_sum;
    int32_t mean_residual; /* their mean; before the first axis, that of the body's history */
} axis_sums;

typedef struct prediction {
    int32_t features[CAIRN_PREDICTOR_FEATURES];
    int32_t *weights;
    int32_t spread; /* the size of error to expect */
    cairn_number_model *model;
    int64_t step;
} prediction;

static void gather_features(prediction *next, const cairn_axis_history *past,
                            int32_t neighbour_accel, const axis_sums *so_far)
{
    const int64_t tangential = FINE * past->step * so_far->accel_dot_step;
    next->features[0] = FINE * past->accel;
    next->features[1] = FINE * neighbour_accel;
    next->features[2] =
        tangential != 0 ? cairn_clamp_magnitude(tangential / so_far->step_squared, MAX_FEATURE) : 0;
    next->features[3] = past->step;                                   /* drag */
    next->features[4] = FINE * ((past->step > 0) - (past->step < 0)); /* friction */
    next->features[5] = FINE;                                         /* gravity */
}

static void choose_models(prediction *next, cairn_pose_predictor *predictor, uint32_t axis,
                          const cairn_axis_history *past)
{
    const uint32_t length =
        cairn_bit_length((uint64_t)next->spread * (uint64_t)next->spread >> FINE_BITS);
    const uint32_t scale = length < CAIRN_PREDICTOR_SCALES ? length : CAIRN_PREDICTOR_SCALES - 1;
    const bool is_turn = axis >= CAIRN_GRID_FIRST_TURN;
    const bool is_still = past->step == 0 && past->accel == 0;
    const uint32_t axis_class = is_turn ? 3 : axis != UP_AXIS ? 0 : past->step >= 0 ? 1 : 2;
    const uint32_t regime = scale <= 4 ? 0 : scale <= 9 ? 1 : 2;
    next->weights = predictor->weights[axis_class * CAIRN_PREDICTOR_REGIMES + regime];
    next->model = &predictor->errors[(2U * is_turn + is_still) * CAIRN_PREDICTOR_SCALES + scale];
}

static void predict(prediction *next, cairn_pose_predictor *predictor, uint32_t axis,
                    const cairn_axis_history *past, const cairn_neighbour *neighbour,
                    const axis_sums *so_far)
{
    next->spread = (5 * past->residual + 4 * so_far->mean_residual + neighbour->residual[axis] +
                    FINE * abs(past->accel)) /
                   16;
    gather_features(next, past, neighbour->accel[axis], so_far);
    choose_models(next, predictor, axis, past);
    int64_t correction = 0;
#pragma GCC unroll 6
    for (uint32_t i = 0; i < CAIRN_PREDICTOR_FEATURES; i++) {
        correction += (int64_t)next->weights[i] * next->features[i];
    }
    next->step = FINE * past->step + (correction >> CAIRN_PREDICTOR_WEIGHT_BITS);
}

/* Normalised least mean squares (Haykin, "Adaptive Filter Theory"), with an L1 norm:
 *
 *     w[i] += rate * clamp(error / tolerance, -1, 1) * x[i] / (1 + sum of |x|)
 *
 * The error is clamped so that one impact cannot wreck the weights. */
void cairn_predictor_learn(int32_t *weights, const int32_t *features, uint32_t count,
                           int32_t spread, int64_t error)
{
    const int32_t tolerance = spread + 4;
    int64_t feature_sum = FINE;
    for (uint32_t i = 0; i < count; i++) {
        feature_sum += abs(features[i]);
    }
    const int64_t gain = ((int64_t)LEARNING_RATE << GAIN_BITS) *
                         cairn_clamp_magnitude(error, tolerance) / (tolerance * feature_sum);
    for (uint32_t i = 0; i < count; i++) {
        const int64_t change = (gain * features[i] + (1 << (GAIN_BITS - 1))) >> GAIN_BITS;
        weights[i] = cairn_clamp_magnitude(weights[i] + change, MAX_WEIGHT);
    }
}

/* Negated if the prediction was rounded up, so that the likelier residual always has one sign. */
static int32_t code_axis(cairn_coder *coder, const prediction *made, int32_t from, int32_t to,
                         int32_t reach)
{
    const int64_t whole_step = (made->step + FINE / 2) >> FINE_BITS;
    const int64_t sign = made->step < FINE * whole_step ? -1 : 1;
    return (int32_t)(sign * cairn_code_near(coder, made->model, sign * to,
                                            sign * (from + whole_step), reach));
}

void cairn_predictor_code(cairn_pose_predictor *predictor, cairn_coder *coder,
                          cairn_precision precision, cairn_track_history *history,
                          cairn_neighbour *neighbour, const cairn_grid_pose *from,
                          cairn_grid_pose *to)
{
    axis_sums so_far = {.step_squared = 8,
                        .mean_residual = (int32_t)cairn_track_history_mean_residual(history)};
    const bool updates_weights = neighbour->moves++ % MOVES_PER_UPDATE == 0;
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        cairn_axis_history *past = &history->axes[axis];
        prediction made;
        predict(&made, predictor, axis, past, neighbour, &so_far);
        to->axes[axis] = code_axis(coder, &made, from->axes[axis], to->axes[axis],
                                   cairn_grid_reach(axis, precision));

        const int64_t old_step = past->step;
        const int64_t step = (int64_t)to->axes[axis] - from->axes[axis];
        const int64_t error = FINE * step - made.step;
        const int32_t residual = abs(cairn_clamp_magnitude(error, CAIRN_HISTORY_MAX_RESIDUAL));
        if (updates_weights) {
            cairn_predictor_learn(made.weights, made.features, CAIRN_PREDICTOR_FEATURES,
                                  made.spread, error);
        }
        cairn_track_history_record(past, step, residual);
        neighbour->accel[axis] = past->accel;
        neighbour->residual[axis] = residual;
        so_far.accel_dot_step += past->accel * old_step;
        so_far.step_squared += old_step * old_step;
        so_far.residual_sum += residual;
        so_far.mean_residual = so_far.residual_sum / (int32_t)(axis + 1);
    }
}

void cairn_predictor_code_models(cairn_pose_predictor *predictor, cairn_coder *coder,
                                 cairn_number_model *seen_model)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(predictor->errors); i++) {
        cairn_number_model *model = &predictor->errors[i];
        cairn_code_models(coder, seen_model, model->is_longer, CAIRN_NUMBER_MODEL_LENGTHS);
        cairn_code_models(coder, seen_model, model->second_bit, CAIRN_NUMBER_MODEL_LENGTHS);
        cairn_code_models(coder, seen_model, &model->is_negative, 1);
    }
}

void cairn_predictor_code_weights(cairn_pose_predictor *predictor, cairn_coder *coder)
{
    cairn_number_model weight_model = {0};
    for (size_t set = 0; set < CAIRN_COUNT_OF(predictor->weights); set++) {
        for (uint32_t i = 0; i < CAIRN_PREDICTOR_FEATURES; i++) {
            int32_t *weight = &predictor->weights[set][i];
            *weight = (int32_t)cairn_code_near(coder, &weight_model, *weight, 0, MAX_WEIGHT);
        }
    }
}
