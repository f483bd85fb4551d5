/* The playout clock: the moment on the timeline that a live viewer shows. It follows the target
 * that the arrivals give by slewing, as NTP does (RFC 5905), with a clamped proportional term:
 *     speed = time_scale + clamp((target - at) / 1 s, -CAIRN_MAX_SLEW, CAIRN_MAX_SLEW)
 * Otherwise it holds, or cuts. It moves back only over time in which nothing changed. */
#pragma once

#include "client/lib/playout/arrivals.h"

/* The share by which it may run fast or slow. The eye misses it, and it is a hundred times the
 * skew of a poor clock. */
#define CAIRN_MAX_SLEW 0.05

/* Seconds behind at which it cuts. Above CAIRN_MAX_JITTER, so a link that calms down causes none.
 */
#define CAIRN_CUT_SECONDS 0.5

/* A zeroed one, given cairn_arrivals_expect, is ready for its first state. */
typedef struct cairn_playhead {
    cairn_arrivals arrivals;
    double at;
    double last_change; /* the newest state that altered the display */
    double advanced;    /* wall time of the last frame */
    double give_up;     /* wall time at which a recovery stops waiting for fresh states */
    bool starting;      /* it has not moved since a restart */
    bool waiting;       /* it ran out of states, and stands until the target has caught up */
    bool recovering;    /* the viewer was frozen */
    bool jumped;        /* since the last frame */
} cairn_playhead;

typedef struct cairn_playhead_step {
    double at;
    bool held;
    bool cut;
} cairn_playhead_step;

void cairn_playhead_note(cairn_playhead *playhead, const cairn_state_timing *timing,
                         cairn_arrival arrival);

/* Moves on to the frame at this wall time. */
cairn_playhead_step cairn_playhead_advance(cairn_playhead *playhead, double wall);

/* For a viewer that has shown the states up to this moment by other means. */
void cairn_playhead_skip_to(cairn_playhead *playhead, double at);
