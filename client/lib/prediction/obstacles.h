/* The bodies that the predicted character meets, from the newest state, at a later time.
 *
 * Static bodies have their exact poses. Kinematic ones, other characters and the body that it
 * rides are extrapolated. Other dynamic bodies stay where they were last seen: they change course
 * too often, and a player who pushed one would be drawn inside it. */
#pragma once

#include "client/lib/collision/collider.h"
#include "client/lib/prediction/exact_poses.h"
#include "client/lib/prediction/trajectory.h"
#include "client/lib/replica/timeline.h"
#include "common/geometry/character/mover.h"
#include "proto/stream/play.h"

/* Set `timeline`, and zero the rest. */
typedef struct cairn_obstacles {
    const cairn_timeline *timeline; /* borrowed */
    cairn_exact_poses exact;

    /* Set these before each step. */
    cairn_id self;
    const cairn_client_collider *own;
    double time; /* the world's, at the end of the step */

    /* The last body that the server said it stands on. Its reports of that are exact, where the
     * stream's rounding would make a slow turn jerk. */
    cairn_own report;
    cairn_id ridden;
    bool has_ridden_path;
    cairn_trajectory ridden_path;

    /* The bodies in a region around it, by rising id, as of one state of the replica. */
    CAIRN_ARRAY(const cairn_known_body *) near;
    cairn_aabb region;
    uint64_t state;
    bool has_unasked; /* one of them may be static, with no exact pose */

    CAIRN_ARRAY(cairn_obstacle) found;
    bool out_of_memory;
} cairn_obstacles;

void cairn_obstacles_note_own(cairn_obstacles *obstacles, const cairn_own *own);

/* A cairn_obstacle_finder, whose context is a cairn_obstacles. */
cairn_obstacle_list cairn_obstacles_find(void *context, cairn_aabb box);

/* The path that the finder gives this body. False if it is static, or unknown. */
bool cairn_obstacles_trajectory(cairn_obstacles *obstacles, cairn_id id,
                                cairn_trajectory *trajectory);

/* Appends requests for the exact poses that it will soon need, the nearest first. */
void cairn_obstacles_request_poses(cairn_obstacles *obstacles, cairn_buffer *out);

/* Leaves it as new. */
void cairn_obstacles_free(cairn_obstacles *obstacles);
