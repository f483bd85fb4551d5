/* One state, made ready to show. It names bodies by their index in the picture, which holds them
 * in the same order as the replica did when the state arrived. So showing it looks nothing up. */
#pragma once

#include "client/lib/replica/beat.h"
#include "client/lib/replica/curve.h"
#include "common/containers/array.h"
#include "common/id.h"

#include <cairn/client.h>

/* What is known of a body's motion just before a stretch. */
typedef enum cairn_history {
    CAIRN_HISTORY_UNKNOWN, /* it had just appeared, or jumped */
    CAIRN_HISTORY_STILL,
    CAIRN_HISTORY_MOVING,
} cairn_history;

/* A move from the beat's `since` to its `at`. */
typedef struct cairn_glide {
    cairn_curve curve;
    uint32_t index;
    float start;             /* the fraction of the stretch for which the body still rests */
    cairn_vec3 acceleration; /* around the beginning, if it was moving */
    uint8_t history;         /* a cairn_history */
    bool asleep;             /* at the end */
    bool refined;            /* the state after has had its say */
} cairn_glide;

typedef enum cairn_edit_kind {
    CAIRN_EDIT_ADD,
    CAIRN_EDIT_REMOVE, /* the last body takes its place */
    CAIRN_EDIT_PLACE,
    CAIRN_EDIT_REDEFINE,
} cairn_edit_kind;

/* A change that happens all at once, at the beat's `at`. */
typedef struct cairn_edit {
    cairn_edit_kind kind;
    uint32_t index;
    cairn_id id;
    cairn_pose pose;
    cairn_client_definition *definition; /* a reference, or NULL */
    bool asleep;
    bool teleported;
} cairn_edit;

/* To apply it: forget every body if `clear`, finish the glides, then make the edits in order. */
typedef struct cairn_update {
    struct cairn_update *next;
    cairn_beat beat;
    uint64_t epoch;
    uint64_t tick;
    double tick_rate;
    bool clear;
    bool new_epoch;          /* world time starts afresh with it */
    bool begun;              /* its glides are on show, and may no longer be reshaped */
    size_t definition_bytes; /* of those that it brought */
    CAIRN_ARRAY(cairn_glide) glides;
    CAIRN_ARRAY(cairn_edit) edits;
} cairn_update;

/* The bytes of memory that it keeps alive. */
size_t cairn_update_size(const cairn_update *update);

void cairn_update_destroy(cairn_update *update);
