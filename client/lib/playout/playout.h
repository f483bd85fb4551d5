/* Turns arriving states into interpolated frames. It does no I/O and reads no clock. */
#pragma once

#include "client/lib/playout/playhead.h"
#include "client/lib/replica/display.h"

/* A zeroed one, given its timeline's budget, is ready. */
typedef struct cairn_playout {
    cairn_timeline timeline;
    cairn_display display;
    cairn_playhead playhead;
    cairn_client_interpolation mode;
    double state_rate; /* the one that the playhead was told to expect */
    double shown;      /* the last frame's moment on the timeline */
    uint64_t held_frames;
    uint64_t cuts;
    bool out_of_memory; /* the display could not grow, and stands still */
} cairn_playout;

bool cairn_playout_add(cairn_playout *playout, const cairn_changes *changes,
                       cairn_playout_rates rates, cairn_arrival arrival, cairn_error *error);

/* The frame for this wall time, on the playout clock. */
const cairn_client_frame *cairn_playout_sample(cairn_playout *playout, double wall);

/* Ends a frame that was begun on the display, at a moment of the caller's choosing. */
const cairn_client_frame *cairn_playout_show(cairn_playout *playout, double at);

/* The oldest state that waits, exactly; NULL if there is none. */
const cairn_client_frame *cairn_playout_next_state(cairn_playout *playout, double wall);

/* Seconds of the world that pass in one of the wall's: under 1 if the server is overloaded. */
static inline double cairn_playout_time_scale(const cairn_playout *playout)
{
    return playout->state_rate > 0 ? playout->playhead.arrivals.time_scale : 1;
}

/* A body of the last frame, or NULL. */
const cairn_client_body *cairn_playout_find(const cairn_playout *playout, cairn_id id);

void cairn_playout_free(cairn_playout *playout);
