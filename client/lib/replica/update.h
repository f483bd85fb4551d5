/* One state, made ready to show. It names bodies by their index in the display, which holds them
 * in the same order as the replica did when the state arrived. So showing it looks nothing up. */
#pragma once

#include "client/lib/replica/curve.h"
#include "client/lib/replica/timing.h"
#include "common/containers/array.h"
#include "common/id.h"

#include <cairn/client.h>

/* What is known of a body's motion just before an interval. */
typedef enum cairn_prior_motion {
    CAIRN_PRIOR_UNKNOWN, /* it had just appeared, or jumped */
    CAIRN_PRIOR_STILL,
    CAIRN_PRIOR_MOVING,
} cairn_prior_motion;

/* A body's interpolated move, from the state's `since` to its `at`. */
typedef struct cairn_segment {
    cairn_curve curve;
    uint32_t index;
    float start;             /* the fraction of the interval for which the body still rests */
    cairn_vec3 acceleration; /* around the beginning, if it was moving */
    uint8_t prior;           /* a cairn_prior_motion */
    bool asleep;             /* at the end */
    bool refined;            /* it has been reshaped with the next state */
} cairn_segment;

typedef enum cairn_edit_kind {
    CAIRN_EDIT_ADD,
    CAIRN_EDIT_REMOVE, /* the last body takes its place */
    CAIRN_EDIT_PLACE,
    CAIRN_EDIT_REDEFINE,
} cairn_edit_kind;

/* A change that happens all at once, at the state's `at`. */
typedef struct cairn_edit {
    cairn_edit_kind kind;
    uint32_t index;
    cairn_id id;
    cairn_pose pose;
    cairn_client_definition *definition; /* a reference, or NULL */
    bool asleep;
    bool teleported;
} cairn_edit;

/* To apply it: forget every body if `clear`, finish the segments, then make the edits in order. */
typedef struct cairn_update {
    struct cairn_update *next;
    cairn_state_timing timing;
    uint64_t epoch;
    uint64_t tick;
    double tick_rate;
    bool clear;
    bool new_epoch;          /* world time starts afresh with it */
    bool begun;              /* its segments are being displayed, and may no longer be reshaped */
    size_t definition_bytes; /* of those that it brought */
    CAIRN_ARRAY(cairn_segment) segments;
    CAIRN_ARRAY(cairn_edit) edits;
} cairn_update;
