/* The last second or so of a simulation, for rewound queries. Only a body that changed within it
 * has a track. The others are where the engine has them now, so the cost follows the moving bodies.
 */
#pragma once

#include "common/geometry/cast.h"
#include "server/world/history/track.h"
#include "server/world/simulation/simulation.h"

/* A slot of the simulation, as it was last recorded. */
typedef struct cairn_recorded_body {
    cairn_past_body body; /* owns its metadata; the id is CAIRN_NO_ID for a free slot */
    uint32_t track;       /* or CAIRN_NO_INDEX */
} cairn_recorded_body;

typedef struct cairn_history_settings {
    double seconds; /* 0 to keep nothing */
    double tick_rate;
    double send_rate; /* Hz: clients see spawns, removals and teleports only at a state */
} cairn_history_settings;

/* A zeroed one keeps nothing. */
typedef struct cairn_history {
    cairn_history_settings settings;
    uint32_t window;      /* ticks that are kept */
    uint64_t first, last; /* the ticks of its start, and of the last record */
    CAIRN_ARRAY(cairn_recorded_body) slots;
    CAIRN_ARRAY(cairn_body_track) tracks;
    cairn_pose_log log;
    CAIRN_ARRAY(uint64_t) pauses; /* ticks in the window; each had a state, whatever the rate */
} cairn_history;

/* Forgets everything, and begins with the simulation as it is. */
void cairn_history_start(cairn_history *history, cairn_simulation *sim,
                         cairn_history_settings settings);

/* Takes in what has changed since the last call. Call it after each step, and while paused. */
void cairn_history_record(cairn_history *history, cairn_simulation *sim, bool is_paused);

/* `time` is the world's. Fails at the key `time` if it is too far back, or ahead. */
bool cairn_history_find_moment(const cairn_history *history, double time, cairn_moment *moment,
                               cairn_error *error);

/* Whether a live body may have been otherwise then, so that a query must take it from the history.
 */
bool cairn_history_supersedes(const cairn_history *history, const cairn_simulation *sim,
                              cairn_moment moment, cairn_id body);

/* A sphere that moves along a ray, whose distance and direction may be zero. */
typedef struct cairn_history_search {
    cairn_moment moment;
    cairn_ray ray;
    float radius;
    cairn_query_budget *budget;
    void (*visit)(void *context, const cairn_past_body *body);
    void *context;
} cairn_history_search;

/* Visits the superseded and the removed bodies that it may touch, as they were then. Their metadata
 * is good until the next record. */
void cairn_history_visit(const cairn_history *history, const cairn_simulation *sim,
                         const cairn_history_search *search);

void cairn_history_free(cairn_history *history);
