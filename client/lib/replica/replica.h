/* The world as of the newest state. Applying a state gives the update that will show it. */
#pragma once

#include "client/lib/budget.h"
#include "client/lib/replica/motion.h"
#include "common/containers/index_map.h"

typedef struct cairn_known_body {
    cairn_id id;
    cairn_pose pose;
    cairn_quat earlier_rotation;         /* before its last interpolated move */
    cairn_client_definition *definition; /* a reference */
    cairn_vec3 center;                   /* the definition's */
    cairn_replica_motion motion;         /* of that centre */
    uint64_t listed;                     /* the last state with a row for it */
    bool asleep;
    bool fixed; /* static, so its row does not mean that more states will follow */
} cairn_known_body;

/* A zeroed one is empty. */
typedef struct cairn_client_replica {
    CAIRN_ARRAY(cairn_known_body) bodies;
    cairn_index_map indices;
    size_t definition_bytes;
    uint64_t states; /* applied so far, which numbers them */
    cairn_state_timing newest;
} cairn_client_replica;

/* NULL if there is none. It lasts until the next state is applied. */
static inline const cairn_known_body *cairn_client_replica_find(const cairn_client_replica *replica,
                                                                cairn_id id)
{
    const uint32_t index =
        id == CAIRN_NO_ID ? CAIRN_NO_INDEX : cairn_index_map_get(&replica->indices, id);
    return index == CAIRN_NO_INDEX ? NULL : &replica->bodies.items[index];
}

bool cairn_pose_is_same(const cairn_pose *a, const cairn_pose *b);

/* Whether a pose from a server is safe to compute with. */
bool cairn_pose_is_plausible(const cairn_pose *pose);

/* Fills the update, whose `timing` has its times, and sets `changed` and `moving` in it. `previous`
 * is the update before, whose curves get reshaped, or NULL if it is too late for that. A full state
 * is compared with what is known, unless the update is `clear`. Only such a one may follow a
 * failure. */
bool cairn_client_replica_apply(cairn_client_replica *replica, const cairn_changes *changes,
                                const cairn_budget *budget, cairn_update *update,
                                cairn_update *previous, cairn_error *error);

/* Makes an empty update into one that builds the whole replica. False if memory ran out. */
bool cairn_client_replica_snapshot(const cairn_client_replica *replica, cairn_update *update);

void cairn_client_replica_free(cairn_client_replica *replica);
