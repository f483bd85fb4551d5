#include "client/view/overlay/history.h"

#include <criterion/criterion.h>

typedef struct watcher {
    cairn_graph_history history;
    cairn_client_frame frame;
    cairn_client_info info;
} watcher;

static void watch(watcher *state, int frames, bool held)
{
    for (int i = 0; i < frames; i++) {
        state->frame.ready = true;
        state->frame.held = held;
        state->frame.wall += 1.0 / 64;
        state->frame.time += held ? 0 : 1.0 / 64;
        state->info.bytes_received += held ? 0 : 100;
        cairn_graph_history_note(&state->history, &state->frame, &state->info);
    }
}

static double stalled_seconds(const cairn_graph_history *history)
{
    double seconds = 0;
    for (uint32_t i = 0; i < history->count; i++) {
        seconds += history->samples[i].stalled * CAIRN_GRAPH_HISTORY_STEP;
    }
    return seconds;
}

Test(history, a_steady_stream_reads_true_and_only_the_newest_is_kept)
{
    watcher state = {0};
    watch(&state, 64 * 60, false);
    cr_assert_eq(state.history.count, CAIRN_GRAPH_HISTORY_LENGTH);
    cr_assert_float_eq(cairn_graph_history_recent(&state.history, CAIRN_SERIES_SPEED, 5), 1, 1e-5);
    cr_assert_float_eq(cairn_graph_history_recent(&state.history, CAIRN_SERIES_BANDWIDTH, 5), 6400,
                       0.1);
    cr_assert_eq(stalled_seconds(&state.history), 0);
}

Test(history, a_stall_is_marked_for_its_length_but_one_late_frame_is_not)
{
    watcher state = {0};
    watch(&state, 64, false);
    watch(&state, 1, true);
    watch(&state, 64, false);
    cr_assert_eq(stalled_seconds(&state.history), 0);
    watch(&state, 128, true);
    cr_assert_eq(cairn_graph_history_recent(&state.history, CAIRN_SERIES_SPEED, 5), 0);
    watch(&state, 64, false);
    cr_assert_float_eq(stalled_seconds(&state.history), 2, 1.01 * CAIRN_GRAPH_HISTORY_STEP);
}

Test(history, time_that_a_resting_world_dropped_is_marked_afterwards)
{
    watcher state = {0};
    watch(&state, 256, false);
    state.info.dropped_seconds = 0.9;
    watch(&state, 64, false);
    cr_assert_float_eq(stalled_seconds(&state.history), 1, 0.01);
}

Test(history, the_viewers_own_freeze_takes_its_time_and_is_no_stall)
{
    watcher state = {0};
    watch(&state, 64, false);
    const uint32_t before = state.history.count;
    state.frame = (cairn_client_frame){.wall = state.frame.wall + 4, .time = 0, .cut = true};
    watch(&state, 1, false);
    cr_assert_float_eq((state.history.count - before) * CAIRN_GRAPH_HISTORY_STEP, 4, 0.21);
    cr_assert_float_eq(cairn_graph_history_recent(&state.history, CAIRN_SERIES_SPEED, 5), 1, 1e-5);
    cr_assert_eq(stalled_seconds(&state.history), 0);
}
