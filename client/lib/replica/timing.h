/* A state's place in time. Moments of the world are given on the "timeline": world time in seconds,
 * continued across epochs so that it never falls. */
#pragma once

#include <stdbool.h>

/* Seconds. A moment that falls this much short of another, through rounding, has reached it. */
#define CAIRN_TIME_TOLERANCE 1e-9

/* All that the playout clock needs to know of a state. */
typedef struct cairn_state_timing {
    double at;
    double since;   /* nothing moved between the state before and this moment */
    double dropped; /* wall time that the server dropped since the state before */
    bool changed;   /* it alters the display */
    bool moving;    /* it shows motion, so the next state is due after one interval */
    bool paused;
    bool full;
    bool restart; /* it does not follow from the state before */
} cairn_state_timing;
