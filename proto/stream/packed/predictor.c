#include "proto/stream/packed/predictor.h"

enum {
    MAX_MISS = 1 << 16,
    MAX_WEIGHT = 1 << 14,
};

static int32_t clamp(int64_t value, int32_t reach)
{
    return value < -reach ? -reach : value > reach ? reach : (int32_t)value;
}

static void push(cairn_axis_history *history, int32_t step)
{
    for (uint32_t i = CAIRN_HISTORY_STEPS - 1; i > 0; i--) {
        history->steps[i] = history->steps[i - 1];
    }
    history->steps[0] = step;
}

static uint32_t scale_of(uint32_t miss)
{
    const uint32_t scale = cairn_bit_length((uint64_t)miss * miss);
    return scale < CAIRN_PREDICTOR_SCALES ? scale : CAIRN_PREDICTOR_SCALES - 1;
}

void cairn_predictor_code(cairn_predictor *predictor, cairn_coder *coder, cairn_precision precision,
                          cairn_axis_history *histories, cairn_neighbour *neighbour,
                          const cairn_grid_pose *from, cairn_grid_pose *to)
{
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        cairn_axis_history *history = &histories[axis];
        const int64_t expected = (int64_t)from->axes[axis] + history->steps[0];
        const uint32_t scale = scale_of((uint32_t)(3 * history->miss + neighbour->miss[axis]) / 4);
        to->axes[axis] =
            (int32_t)cairn_code_near(coder, &predictor->errors[axis / 3][scale][0], to->axes[axis],
                                     expected, cairn_grid_reach(axis, precision));
        neighbour->miss[axis] = clamp(16 * llabs(to->axes[axis] - expected), MAX_MISS);
        history->miss = (history->miss + neighbour->miss[axis]) / 2;
        push(history, clamp((int64_t)to->axes[axis] - from->axes[axis], CAIRN_MAX_STEP));
    }
}

void cairn_predictor_code_all(cairn_predictor *predictor, cairn_coder *coder,
                              cairn_number_model *seen_model)
{
    for (uint32_t kind = 0; kind < 2; kind++) {
        for (uint32_t scale = 0; scale < CAIRN_PREDICTOR_SCALES; scale++) {
            cairn_number_model *model = &predictor->errors[kind][scale][0];
            cairn_code_models(coder, seen_model, model->is_longer, CAIRN_NUMBER_MODEL_LENGTHS);
            cairn_code_models(coder, seen_model, model->second_bit, CAIRN_NUMBER_MODEL_LENGTHS);
            cairn_code_models(coder, seen_model, &model->is_negative, 1);
        }
    }
}

void cairn_history_code(cairn_axis_history *histories, cairn_coder *coder,
                        cairn_history_models *models)
{
    for (cairn_axis_history *history = histories; history < histories + CAIRN_GRID_AXES;
         history++) {
        int32_t newer = 0;
        for (uint32_t i = 0; i < CAIRN_HISTORY_STEPS; i++) {
            newer = (int32_t)cairn_code_near(coder, &models->steps[i], history->steps[i], newer,
                                             CAIRN_MAX_STEP);
            history->steps[i] = newer;
        }
        history->miss =
            (int32_t)cairn_code_bounded(coder, &models->miss, (uint64_t)history->miss, MAX_MISS);
    }
}

void cairn_history_hold(cairn_axis_history *histories)
{
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        push(&histories[axis], 0);
        histories[axis].miss /= 2;
    }
}

uint32_t cairn_history_pace(const cairn_axis_history *histories)
{
    int32_t sum = 0;
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        sum += abs(histories[axis].steps[0]) + abs(histories[axis].steps[1]);
    }
    return (uint32_t)((sum > 1) + (sum > 3) + (sum > 7));
}

void cairn_history_rescale(cairn_axis_history *histories, uint32_t old_span, uint32_t span)
{
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        for (uint32_t i = 0; i < CAIRN_HISTORY_STEPS; i++) {
            int32_t *step = &histories[axis].steps[i];
            const int64_t length = ((int64_t)abs(*step) * span + old_span / 2) / old_span;
            *step = clamp(*step < 0 ? -length : length, CAIRN_MAX_STEP);
        }
    }
}

void cairn_history_change_pole(cairn_axis_history *histories, cairn_grid_pose *pose, uint32_t pole,
                               cairn_precision precision)
{
    cairn_grid_pose past = *pose;
    cairn_grid_change_pole(pose, pole, precision);
    cairn_grid_pose newer = *pose;
    for (uint32_t i = 0; i < CAIRN_HISTORY_STEPS; i++) {
        for (uint32_t axis = CAIRN_GRID_FIRST_TURN; axis < CAIRN_GRID_AXES; axis++) {
            past.axes[axis] = clamp(past.axes[axis] - histories[axis].steps[i],
                                    cairn_grid_reach(axis, precision));
        }
        cairn_grid_pose older = past;
        cairn_grid_change_pole(&older, pole, precision);
        for (uint32_t axis = CAIRN_GRID_FIRST_TURN; axis < CAIRN_GRID_AXES; axis++) {
            histories[axis].steps[i] = clamp(newer.axes[axis] - older.axes[axis], CAIRN_MAX_STEP);
        }
        newer = older;
    }
}
