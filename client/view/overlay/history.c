#include "client/view/overlay/history.h"

#include <math.h>
#include <string.h>

#define STALLED_SHARE 0.4 /* of a sample: holding a frame or two is no stall */

static void append(cairn_graph_history *history, cairn_graph_history_sample sample)
{
    if (history->count == CAIRN_GRAPH_HISTORY_LENGTH) {
        history->count--;
        memmove(history->samples, history->samples + 1, history->count * sizeof sample);
    }
    history->samples[history->count++] = sample;
}

static void begin_sample(cairn_graph_history *history, double now, const cairn_client_info *info)
{
    history->began_at = now;
    history->shown_seconds = history->held_seconds = 0;
    history->bytes_before = info->bytes_received;
}

/* After a slow frame, the same sample stands for all the time that has passed. */
static void finish_sample(cairn_graph_history *history, double now, const cairn_client_info *info)
{
    const double span = now - history->began_at;
    const uint64_t bytes = info->bytes_received - history->bytes_before;
    const cairn_graph_history_sample sample = {
        .values = {[CAIRN_SERIES_SPEED] = (float)(history->shown_seconds / span),
                   [CAIRN_SERIES_BANDWIDTH] = (float)((double)bytes / span),
                   [CAIRN_SERIES_ROUND_TRIP] = (float)info->round_trip,
                   [CAIRN_SERIES_DELAY] = (float)info->delay},
        .stalled = history->held_seconds > STALLED_SHARE * span};
    const double steps = floor((now - history->due) / CAIRN_GRAPH_HISTORY_STEP) + 1;
    for (uint32_t i = 0; i < steps && i < CAIRN_GRAPH_HISTORY_LENGTH; i++) {
        append(history, sample);
    }
    history->due += steps * CAIRN_GRAPH_HISTORY_STEP;
    begin_sample(history, now, info);
}

/* A world at rest sends so little that its stall is known only once the server reports it. */
static void mark_dropped_time(cairn_graph_history *history, double dropped_seconds)
{
    const double steps =
        ceil((dropped_seconds - history->dropped_seconds) / CAIRN_GRAPH_HISTORY_STEP);
    for (uint32_t i = 0; i < steps && i < history->count; i++) {
        history->samples[history->count - 1 - i].stalled = true;
    }
    history->dropped_seconds = dropped_seconds;
}

void cairn_graph_history_note(cairn_graph_history *history, const cairn_client_frame *frame,
                              const cairn_client_info *info)
{
    if (!frame->ready) {
        return;
    }
    if (history->begun) {
        const double elapsed = frame->wall - history->last_wall;
        const bool held = frame->held || info->state == CAIRN_CLIENT_RECONNECTING;
        history->shown_seconds += frame->cut ? elapsed : frame->time - history->last_time;
        history->held_seconds += held ? elapsed : 0;
    } else {
        history->begun = true;
        history->due = frame->wall + CAIRN_GRAPH_HISTORY_STEP;
        begin_sample(history, frame->wall, info);
    }
    history->last_wall = frame->wall;
    history->last_time = frame->time;
    if (frame->wall >= history->due) {
        finish_sample(history, frame->wall, info);
    }
    mark_dropped_time(history, info->dropped_seconds);
}

float cairn_graph_history_recent(const cairn_graph_history *history, cairn_series series,
                                 uint32_t count)
{
    const uint32_t used = count < history->count ? count : history->count;
    float sum = 0;
    for (uint32_t i = history->count - used; i < history->count; i++) {
        sum += history->samples[i].values[series];
    }
    return used > 0 ? sum / (float)used : 0;
}
