/* A state's place in time. Moments of the world are given on the "timeline": world time in seconds,
 * continued across epochs so that it never falls. */
#pragma once

#include <stdbool.h>

/* Seconds. A moment that falls this much short of another, through rounding, has reached it. */
#define CAIRN_TIME_TOLERANCE 1e-9

/* All that timing needs to know of a state. */
typedef struct cairn_beat {
    double at;
    double since;   /* nothing moved between the state before and this moment */
    double dropped; /* wall time that the server threw away since the state before */
    bool changed;   /* it alters the picture */
    bool moving;    /* it shows motion, so the next state is due after one interval */
    bool paused;
    bool full;
    bool restart; /* it does not follow from the state before */
} cairn_beat;
