/* The recent poses of one body, for as long as it had one shape and filter. */
#pragma once

#include "common/geometry/aabb.h"
#include "server/physics/physics.h"
#include "server/world/definition/metadata.h"
#include "server/world/history/pose_log.h"

/* What a query needs to know of a body. Its holder says who owns the metadata. */
typedef struct cairn_past_body {
    cairn_id id;
    cairn_identity identity;
    cairn_pose pose;
    uint32_t group;
    uint8_t type; /* cairn_body_type */
    bool sensor;
} cairn_past_body;

/* A world time as clients showed it. They interpolate from the state at `from` to that at `to`. */
typedef struct cairn_moment {
    double tick;
    uint64_t from, to; /* from ≤ tick < to */
} cairn_moment;

typedef struct cairn_body_track {
    cairn_aabb bounds; /* of the shape, over at least the last window */
    uint64_t changed;  /* the tick of its last sample, or of its end */

    cairn_aabb next_bounds; /* those since `next_since`, which take over after a window */
    uint64_t next_since;
    float reach; /* from the body's origin to its farthest point */
    uint32_t slot;
    cairn_logged_pose last; /* goes to the log when the next comes; its `gap` is not yet set */
    uint64_t previous;      /* the place in the log of the one before that */
    bool has_previous;
    bool last_repeats_tick; /* of the previous, as in a pause */
    bool has_ended;
    uint64_t born;
    cairn_past_body body; /* owns its metadata; its pose is not used */
} cairn_body_track;

/* Begins with the body's pose at `tick`. It is not there before `born`. */
cairn_body_track cairn_track_begin(const cairn_past_body *body, uint64_t born, uint64_t tick);

/* Adds a pose at the last one's tick or the next, or the same pose at any later tick. With
 * `jumped`, the body did not pass through the places between. `window` is the ticks that queries go
 * back. */
void cairn_track_add(cairn_body_track *track, cairn_pose_log *log, uint64_t tick, cairn_pose pose,
                     bool jumped, uint32_t window);

/* False if clients did not show the body then. Takes a step for each tick back to the moment. */
bool cairn_track_pose_at(const cairn_body_track *track, const cairn_pose_log *log,
                         cairn_moment moment, cairn_pose *pose);

void cairn_track_free(cairn_body_track *track);
