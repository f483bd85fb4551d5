#include "proto/stream/packed/quick_predictor.h"

/* Reading and writing each get a copy with the axes unrolled, in which their tests fold away. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    FINE_BITS = CAIRN_PREDICTOR_FINE_BITS,
    FINE = 1 << FINE_BITS,
    FEATURES = 4,
    UP_AXIS = 1,
    EAGER_MOVES = 64,   /* the first of a chunk, each of which adapts the odds */
    MOVES_PER_ODDS = 4, /* after those */
    MOVES_PER_WEIGHTS = 8,
};

/* Smooth, uneven or rough, by scale. */
static const uint8_t REGIMES[CAIRN_PREDICTOR_SCALES] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2,
                                                        2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2};

/* One body's move. */
typedef struct move_coder {
    cairn_pose_predictor *predictor;
    cairn_neighbour *neighbour;
    bool adapts_odds, adapts_weights;
    uint32_t mean_residual; /* of its axes so far; before the first, that of its history */
    uint32_t residual_sum;
} move_coder;

typedef struct axis_prediction {
    uint32_t spread; /* the size of error to expect */
    cairn_residual_model *model;
    int32_t *weights;
    int32_t features[FEATURES]; /* in whole steps */
    int64_t step;
} axis_prediction;

ALWAYS_INLINE void choose_models(axis_prediction *next, cairn_pose_predictor *predictor,
                                 uint32_t axis, const cairn_axis_history *past)
{
    const uint64_t square = (uint64_t)next->spread * next->spread;
    const uint32_t length = cairn_bit_length(square >> (FINE_BITS - 1) | 1) - 1;
    const uint32_t scale = length < CAIRN_PREDICTOR_SCALES ? length : CAIRN_PREDICTOR_SCALES - 1;
    const bool is_turn = axis >= CAIRN_GRID_FIRST_TURN;
    const bool is_still = (past->step | past->accel) == 0;
    const uint32_t axis_class = is_turn ? 3 : axis != UP_AXIS ? 0 : 1U + (past->step < 0);
    next->weights = predictor->weights[axis_class * CAIRN_PREDICTOR_REGIMES + REGIMES[scale]];
    next->model = &predictor->residuals[(2U * is_turn + is_still) * CAIRN_PREDICTOR_SCALES + scale];
    if (__builtin_expect(cairn_residual_model_is_fresh(next->model), false)) {
        cairn_residual_model_start(next->model, scale / 2);
    }
}

ALWAYS_INLINE axis_prediction predict(const move_coder *move, uint32_t axis,
                                      const cairn_axis_history *past)
{
    const cairn_neighbour *neighbour = move->neighbour;
    const int32_t unrest = 5 * past->residual + neighbour->residual[axis] + FINE * abs(past->accel);
    const int32_t direction = (past->step > 0) - (past->step < 0);
    axis_prediction next = {.spread = ((uint32_t)unrest + 4 * move->mean_residual) / 16,
                            .features = {past->accel, neighbour->accel[axis],
                                         direction /* friction */, 1 /* gravity */}};
    choose_models(&next, move->predictor, axis, past);
    int64_t correction = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < FEATURES; i++) {
        correction += (int64_t)next.weights[i] * next.features[i];
    }
    next.step = FINE * past->step + (correction >> (CAIRN_PREDICTOR_WEIGHT_BITS - FINE_BITS));
    return next;
}

/* Negated if the prediction was rounded up, so that the likelier residual always has one sign. */
ALWAYS_INLINE int64_t code_step(cairn_coder *coder, bool is_reading, const axis_prediction *made,
                                bool adapts, int64_t step)
{
    const int64_t whole_step = (made->step + FINE / 2) >> FINE_BITS;
    const int64_t sign = made->step & FINE / 2 ? -1 : 1;
    if (is_reading) {
        return whole_step + sign * cairn_residual_read(coder, made->model, adapts);
    }
    cairn_residual_write(coder, made->model, adapts, sign * (step - whole_step));
    return step;
}

ALWAYS_INLINE void learn(move_coder *move, uint32_t axis, const axis_prediction *made,
                         cairn_axis_history *past, int64_t step)
{
    const int64_t error = FINE * step - made->step;
    if (move->adapts_weights) {
        const int32_t *whole = made->features;
        const int32_t fine[FEATURES] = {FINE * whole[0], FINE * whole[1], FINE * whole[2], FINE};
        cairn_predictor_learn(made->weights, fine, FEATURES, (int32_t)made->spread, error);
    }
    const int64_t size = llabs(error);
    const int32_t residual =
        size < CAIRN_HISTORY_MAX_RESIDUAL ? (int32_t)size : CAIRN_HISTORY_MAX_RESIDUAL;
    cairn_track_history_record(past, step, residual);
    move->neighbour->accel[axis] = past->accel;
    move->neighbour->residual[axis] = residual;
    move->residual_sum += (uint32_t)residual;
    move->mean_residual = move->residual_sum / (axis + 1);
}

ALWAYS_INLINE void code_axes(move_coder *move, cairn_coder *coder, bool is_reading,
                             cairn_precision precision, cairn_track_history *history,
                             const cairn_grid_pose *from, cairn_grid_pose *to)
{
#pragma GCC unroll 6
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        const axis_prediction made = predict(move, axis, &history->axes[axis]);
        const int64_t start = from->axes[axis];
        const int64_t step =
            code_step(coder, is_reading, &made, move->adapts_odds, to->axes[axis] - start);
        const int64_t reach = cairn_grid_reach(axis, precision);
        if (__builtin_expect(start + step < -reach || start + step > reach, false)) {
            coder->failed = true;
            return;
        }
        to->axes[axis] = (int32_t)(start + step);
        learn(move, axis, &made, &history->axes[axis], step);
    }
}

void cairn_quick_predictor_code(cairn_pose_predictor *predictor, cairn_coder *coder,
                                cairn_precision precision, cairn_track_history *history,
                                cairn_neighbour *neighbour, const cairn_grid_pose *from,
                                cairn_grid_pose *to)
{
    const uint32_t moves = neighbour->moves++;
    move_coder move = {predictor, neighbour, moves < EAGER_MOVES || moves % MOVES_PER_ODDS == 0,
                       moves % MOVES_PER_WEIGHTS == 0, cairn_track_history_mean_residual(history)};
    if (cairn_coder_is_reading(coder)) {
        code_axes(&move, coder, true, precision, history, from, to);
    } else {
        code_axes(&move, coder, false, precision, history, from, to);
    }
}
