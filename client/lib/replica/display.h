/* The world as it is shown: the public frame, and the bodies behind it. A frame costs time only for
 * the bodies that change in it. */
#pragma once

#include "client/lib/replica/timeline.h"

/* A zeroed one is empty. */
typedef struct cairn_display {
    cairn_client_frame frame;
    CAIRN_ARRAY(cairn_client_body) bodies; /* each holds a reference to its definition */
    cairn_index_array changed;             /* the bodies marked so; has room for them all */
    bool shuffled;                         /* `changed` is void, as bodies have changed places */

    /* Of the last update applied. */
    double at;
    double time;
    double tick_rate;
} cairn_display;

/* A frame is made by `begin`, then any of the next three, then `finish`. */
void cairn_display_begin(cairn_display *display, double wall);

/* Applies the timeline's first update, and removes it. False if memory ran out. */
bool cairn_display_take(cairn_display *display, cairn_timeline *timeline);

/* The same, for every update up to a moment. */
bool cairn_display_take_until(cairn_display *display, cairn_timeline *timeline, double at);

/* Moves bodies part of the way to the next update, which may be NULL. */
void cairn_display_blend(cairn_display *display, cairn_update *next, double at,
                         cairn_client_interpolation mode);

const cairn_client_frame *cairn_display_finish(cairn_display *display, double at);

/* Gives a body of the finished frame another pose, in place of the stream's. */
void cairn_display_override(cairn_display *display, const cairn_client_body *body, cairn_pose pose,
                            bool teleported);

/* Makes the frame a cut, in which every body has changed. */
void cairn_display_mark_all(cairn_display *display);

void cairn_display_free(cairn_display *display);
