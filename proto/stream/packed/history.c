#include "proto/stream/packed/history.h"

void cairn_track_history_hold(cairn_track_history *history)
{
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        cairn_track_history_record(&history->axes[axis], 0, 0);
    }
}

uint32_t cairn_track_history_activity(const cairn_track_history *history)
{
    int32_t sum = 0;
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES && sum <= 7; axis++) {
        const cairn_axis_history *past = &history->axes[axis];
        sum += abs(past->step) + abs(past->step - past->accel);
    }
    return (uint32_t)((sum > 1) + (sum > 3) + (sum > 7));
}

static int32_t rescaled(int32_t value, uint32_t old_span, uint32_t span)
{
    const int64_t size = ((int64_t)abs(value) * span + old_span / 2) / old_span;
    return cairn_clamp_magnitude(value < 0 ? -size : size, CAIRN_HISTORY_MAX_STEP);
}

void cairn_track_history_rescale(cairn_track_history *history, uint32_t old_span, uint32_t span)
{
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        cairn_axis_history *past = &history->axes[axis];
        past->step = rescaled(past->step, old_span, span);
        past->accel = rescaled(past->accel, old_span, span);
    }
}

void cairn_track_history_change_pole(cairn_track_history *history, cairn_grid_pose *pose,
                                     uint32_t pole, cairn_precision precision)
{
    cairn_grid_pose before = *pose;
    for (uint32_t axis = CAIRN_GRID_FIRST_TURN; axis < CAIRN_GRID_AXES; axis++) {
        before.axes[axis] = cairn_clamp_magnitude(pose->axes[axis] - history->axes[axis].step,
                                                  cairn_grid_reach(axis, precision));
    }
    cairn_grid_change_pole(pose, pole, precision);
    cairn_grid_change_pole(&before, pole, precision);
    for (uint32_t axis = CAIRN_GRID_FIRST_TURN; axis < CAIRN_GRID_AXES; axis++) {
        history->axes[axis].step =
            cairn_clamp_magnitude(pose->axes[axis] - before.axes[axis], CAIRN_HISTORY_MAX_STEP);
        history->axes[axis].accel = 0;
    }
}

void cairn_track_history_code(cairn_track_history *history, cairn_coder *coder,
                              cairn_track_history_models *models)
{
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        cairn_axis_history *past = &history->axes[axis];
        past->step =
            (int32_t)cairn_code_near(coder, &models->step, past->step, 0, CAIRN_HISTORY_MAX_STEP);
        past->accel =
            (int32_t)cairn_code_near(coder, &models->accel, past->accel, 0, CAIRN_HISTORY_MAX_STEP);
        past->residual = (int32_t)cairn_code_bounded(
            coder, &models->residual, (uint64_t)past->residual, CAIRN_HISTORY_MAX_RESIDUAL);
    }
}
