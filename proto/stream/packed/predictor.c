#include "proto/stream/packed/predictor.h"

_Static_assert(-3 >> 1 == -2, "a right shift must round down");

enum {
    FINE_BITS = 5, /* clues, forecasts and errors are in 32nds of the grid */
    FINE = 1 << FINE_BITS,
    WEIGHT_BITS = 12, /* a weight of 4096 takes a clue at its face value */
    MAX_WEIGHT = 1 << 16,
    MAX_CLUE = 1 << 20,
    LEARNING_RATE = 192, /* the most by which one error moves a set of weights, in sum */
    MOVES_A_LESSON = 4,  /* learning from every move takes far longer, for little gain */
    GAIN_BITS = 20,
    UP_AXIS = 1,
};

/* What the axes coded so far say of this step of the body. A body that speeds up or slows down
 * along its way, as when it topples, does so on every axis at once. */
typedef struct evidence {
    int64_t surge_along_way; /* the sum of new surge times old step */
    int64_t way_squared;     /* the sum of old step squared, on top of some rounding noise */
    int32_t miss_sum;
    int32_t usual_miss; /* their mean; before the first axis, that of the body's history */
} evidence;

typedef struct forecast {
    int32_t clues[CAIRN_PREDICTOR_CLUES];
    int32_t *weights;
    int32_t spread; /* the size of error to expect */
    cairn_number_model *model;
    int64_t step;
} forecast;

static evidence first_evidence(const cairn_history *history)
{
    int32_t sum = 0;
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        sum += history->axes[axis].miss;
    }
    return (evidence){.way_squared = 8, .usual_miss = sum / CAIRN_GRID_AXES};
}

static void gather_clues(forecast *next, const cairn_axis_history *past, int32_t neighbour_surge,
                         const evidence *so_far)
{
    const int64_t along_way = FINE * past->step * so_far->surge_along_way;
    next->clues[0] = FINE * past->surge;
    next->clues[1] = FINE * neighbour_surge;
    next->clues[2] = along_way != 0 ? cairn_within(along_way / so_far->way_squared, MAX_CLUE) : 0;
    next->clues[3] = past->step;                                   /* drag */
    next->clues[4] = FINE * ((past->step > 0) - (past->step < 0)); /* friction */
    next->clues[5] = FINE;                                         /* gravity */
}

static void choose_models(forecast *next, cairn_predictor *predictor, uint32_t axis,
                          const cairn_axis_history *past)
{
    const uint32_t length =
        cairn_bit_length((uint64_t)next->spread * (uint64_t)next->spread >> FINE_BITS);
    const uint32_t scale = length < CAIRN_PREDICTOR_SCALES ? length : CAIRN_PREDICTOR_SCALES - 1;
    const bool is_turn = axis >= CAIRN_GRID_FIRST_TURN;
    const bool is_still = past->step == 0 && past->surge == 0;
    const uint32_t role = is_turn ? 3 : axis != UP_AXIS ? 0 : past->step >= 0 ? 1 : 2;
    const uint32_t regime = scale <= 4 ? 0 : scale <= 9 ? 1 : 2;
    next->weights = predictor->weights[role * CAIRN_PREDICTOR_REGIMES + regime];
    next->model = &predictor->errors[(2U * is_turn + is_still) * CAIRN_PREDICTOR_SCALES + scale];
}

static void foretell(forecast *next, cairn_predictor *predictor, uint32_t axis,
                     const cairn_axis_history *past, const cairn_neighbour *neighbour,
                     const evidence *so_far)
{
    next->spread = (5 * past->miss + 4 * so_far->usual_miss + neighbour->miss[axis] +
                    FINE * abs(past->surge)) /
                   16;
    gather_clues(next, past, neighbour->surge[axis], so_far);
    choose_models(next, predictor, axis, past);
    int64_t correction = 0;
#pragma GCC unroll 6
    for (uint32_t i = 0; i < CAIRN_PREDICTOR_CLUES; i++) {
        correction += (int64_t)next->weights[i] * next->clues[i];
    }
    next->step = FINE * past->step + (correction >> WEIGHT_BITS);
}

/* An impact teaches no more than an error of the expected size, or it would wreck the weights. */
static void learn(const forecast *made, int64_t error)
{
    const int32_t tolerance = made->spread + 4;
    int64_t clue_sum = FINE;
    for (uint32_t i = 0; i < CAIRN_PREDICTOR_CLUES; i++) {
        clue_sum += abs(made->clues[i]);
    }
    const int64_t gain = ((int64_t)LEARNING_RATE << GAIN_BITS) * cairn_within(error, tolerance) /
                         (tolerance * clue_sum);
    for (uint32_t i = 0; i < CAIRN_PREDICTOR_CLUES; i++) {
        const int64_t change = (gain * made->clues[i] + (1 << (GAIN_BITS - 1))) >> GAIN_BITS;
        made->weights[i] = cairn_within(made->weights[i] + change, MAX_WEIGHT);
    }
}

/* Mirrored if the forecast was rounded up, so that the likelier error always has the same sign. */
static int32_t code_axis(cairn_coder *coder, const forecast *made, int32_t from, int32_t to,
                         int32_t reach)
{
    const int64_t whole_step = (made->step + FINE / 2) >> FINE_BITS;
    const int64_t mirror = made->step < FINE * whole_step ? -1 : 1;
    return (int32_t)(mirror * cairn_code_near(coder, made->model, mirror * to,
                                              mirror * (from + whole_step), reach));
}

void cairn_predictor_code(cairn_predictor *predictor, cairn_coder *coder, cairn_precision precision,
                          cairn_history *history, cairn_neighbour *neighbour,
                          const cairn_grid_pose *from, cairn_grid_pose *to)
{
    evidence so_far = first_evidence(history);
    const bool is_lesson = neighbour->moves++ % MOVES_A_LESSON == 0;
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        cairn_axis_history *past = &history->axes[axis];
        forecast made;
        foretell(&made, predictor, axis, past, neighbour, &so_far);
        to->axes[axis] = code_axis(coder, &made, from->axes[axis], to->axes[axis],
                                   cairn_grid_reach(axis, precision));

        const int64_t old_step = past->step;
        const int64_t step = (int64_t)to->axes[axis] - from->axes[axis];
        const int64_t error = FINE * step - made.step;
        const int32_t miss = abs(cairn_within(error, CAIRN_HISTORY_MAX_MISS));
        if (is_lesson) {
            learn(&made, error);
        }
        cairn_history_record(past, step, miss);
        neighbour->surge[axis] = past->surge;
        neighbour->miss[axis] = miss;
        so_far.surge_along_way += past->surge * old_step;
        so_far.way_squared += old_step * old_step;
        so_far.miss_sum += miss;
        so_far.usual_miss = so_far.miss_sum / (int32_t)(axis + 1);
    }
}

void cairn_predictor_code_all(cairn_predictor *predictor, cairn_coder *coder,
                              cairn_number_model *seen_model)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(predictor->errors); i++) {
        cairn_number_model *model = &predictor->errors[i];
        cairn_code_models(coder, seen_model, model->is_longer, CAIRN_NUMBER_MODEL_LENGTHS);
        cairn_code_models(coder, seen_model, model->second_bit, CAIRN_NUMBER_MODEL_LENGTHS);
        cairn_code_models(coder, seen_model, &model->is_negative, 1);
    }
    cairn_number_model weight_model = {0};
    for (size_t set = 0; set < CAIRN_COUNT_OF(predictor->weights); set++) {
        for (uint32_t i = 0; i < CAIRN_PREDICTOR_CLUES; i++) {
            int32_t *weight = &predictor->weights[set][i];
            *weight = (int32_t)cairn_code_near(coder, &weight_model, *weight, 0, MAX_WEIGHT);
        }
    }
}
