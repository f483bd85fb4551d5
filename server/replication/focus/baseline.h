/* The bodies that some clients hold, with the poses that they were sent. */
#pragma once

#include "proto/stream/model/dirty_list.h"

typedef struct cairn_held_body {
    cairn_id id;
    cairn_grid_pose pose;
    uint32_t hash;
    cairn_revision revision; /* the world's, when this was sent */
    uint32_t flags;          /* of that row */
} cairn_held_body;

/* A zeroed one is empty. */
typedef struct cairn_baseline {
    CAIRN_ARRAY(cairn_held_body) bodies;
    cairn_index_map index_of_id;
    uint32_t hash;
    cairn_id_array flagged; /* were sent as teleported. Offer them again, to clear the flag. */
} cairn_baseline;

/* A difference from a baseline. Its content points into it and the world. Reuse it. */
typedef struct cairn_baseline_delta {
    cairn_state_content content;
    CAIRN_ARRAY(cairn_grid_pose) held;
    uint32_t moves; /* listings of bodies that were held */
} cairn_baseline_delta;

typedef struct cairn_baseline_source {
    const cairn_quantised_world *world;
    cairn_revision previous; /* at the last state: later teleports are news */
    bool skips_moves;        /* so that only comings, goings and definitions count */
    bool (*wants)(void *context, cairn_id id); /* only of a body that exists */
    void *context;
} cairn_baseline_source;

/* Brings the candidates up to date, and replaces `delta` with what that changed. Sorts them. */
void cairn_baseline_update(cairn_baseline *baseline, const cairn_baseline_source *source,
                           cairn_id_array *candidates, cairn_baseline_delta *delta);

/* NULL if it is not held. */
const cairn_held_body *cairn_baseline_find(const cairn_baseline *baseline, cairn_id id);

void cairn_baseline_free(cairn_baseline *baseline);
void cairn_baseline_delta_free(cairn_baseline_delta *delta);

void cairn_ids_append(cairn_id_array *ids, const cairn_id_array *more);
