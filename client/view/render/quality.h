/* How much work goes into a picture, and the governor that fits it to the machine. */
#pragma once

#include <stdbool.h>

typedef enum cairn_quality {
    CAIRN_QUALITY_AUTO,   /* only as a request: let the governor choose */
    CAIRN_QUALITY_LOW,    /* fewer pixels, hard shadows, and edges smoothed afterwards */
    CAIRN_QUALITY_MEDIUM, /* every pixel, and softer shadows */
    CAIRN_QUALITY_HIGH,   /* multisampling and ambient occlusion */
} cairn_quality;

#define CAIRN_SLOW_FRAME_SECONDS 0.045 /* under about 22 frames a second, motion stutters */
#define CAIRN_REFINE_SECONDS 0.4       /* how long a picture is still before it is redrawn well */

enum {
    CAIRN_SLOW_FRAME_LIMIT = 6 /* in a row: more than compiling shaders or a freeze explains */
};

typedef struct cairn_governor {
    cairn_quality moving; /* for a picture that changes */
    cairn_quality still;
    cairn_quality drawn; /* of the picture on show; AUTO if there is none */
    unsigned slow_frames;
    double changed_at;
    bool automatic;
} cairn_governor;

cairn_governor cairn_governor_make(cairn_quality requested, bool software_renderer);

/* Whether to draw the scene now, and if so, how well. */
bool cairn_governor_wants_drawing(cairn_governor *governor, bool changed, double now,
                                  cairn_quality *quality);

/* Reports how long a frame with a changed picture took. */
void cairn_governor_note_frame(cairn_governor *governor, double seconds);
