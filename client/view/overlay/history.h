/* The recent past of the stream, for the graphs. */
#pragma once

#include <cairn/client.h>

#define CAIRN_GRAPH_HISTORY_STEP 0.2 /* seconds a sample */

enum {
    CAIRN_GRAPH_HISTORY_LENGTH = 72
};

typedef enum cairn_series {
    CAIRN_SERIES_SPEED,     /* seconds of the world shown in a second */
    CAIRN_SERIES_BANDWIDTH, /* bytes a second */
    CAIRN_SERIES_ROUND_TRIP,
    CAIRN_SERIES_DELAY,
    CAIRN_SERIES_COUNT
} cairn_series;

typedef struct cairn_graph_history_sample {
    float values[CAIRN_SERIES_COUNT];
    bool stalled; /* the picture was held, the link was down, or the server dropped this time */
} cairn_graph_history_sample;

/* A zeroed one is empty. */
typedef struct cairn_graph_history {
    cairn_graph_history_sample samples[CAIRN_GRAPH_HISTORY_LENGTH]; /* the oldest first */
    uint32_t count;

    /* The sample that is being gathered. */
    bool begun;
    double due;
    double began_at;
    double shown_seconds, held_seconds;
    uint64_t bytes_before;

    double last_wall, last_time;
    double dropped_seconds;
} cairn_graph_history;

/* Call it with every frame. */
void cairn_graph_history_note(cairn_graph_history *history, const cairn_client_frame *frame,
                              const cairn_client_info *info);

/* The mean of the newest samples, up to `count` of them. Zero if there are none. */
float cairn_graph_history_recent(const cairn_graph_history *history, cairn_series series,
                                 uint32_t count);
