/* The exact poses of static bodies near the player, which are asked for with `get`, once each. The
 * stream rounds a rotation by up to 0.1°, which moves the end of a long ramp by centimetres. */
#pragma once

#include "client/lib/replica/replica.h"

/* The number of the first request. A client's other requests never get this far. */
#define CAIRN_FIRST_POSE_REQUEST ((uint64_t)1 << 52)

enum {
    CAIRN_MAX_POSE_REQUESTS = 32 /* in flight: an eighth of what a server allows by default */
};

typedef struct cairn_exact_pose {
    uint64_t version; /* the state in which the body was last placed */
    cairn_pose pose;  /* the stream's, until the reply has come */
} cairn_exact_pose;

/* A zeroed one is empty. */
typedef struct cairn_exact_poses {
    CAIRN_ARRAY(cairn_exact_pose) poses;
    cairn_index_map indices;
    uint64_t asked, answered; /* counts. Replies come in order */
    struct cairn_pose_request {
        cairn_id body;
        uint64_t version;
    } requests[CAIRN_MAX_POSE_REQUESTS];
} cairn_exact_poses;

static inline bool cairn_exact_poses_can_ask(const cairn_exact_poses *exact)
{
    return exact->asked - exact->answered < CAIRN_MAX_POSE_REQUESTS;
}

/* NULL unless it has been asked for since the body was last placed. */
const cairn_pose *cairn_exact_poses_find(const cairn_exact_poses *exact,
                                         const cairn_known_body *body);

/* Appends the command. Needs cairn_exact_poses_can_ask. False if memory ran out. */
bool cairn_exact_poses_ask(cairn_exact_poses *exact, const cairn_known_body *body,
                           cairn_buffer *out);

/* False if the reply is to some other request. After a refusal, the stream's pose stays. */
bool cairn_exact_poses_take(cairn_exact_poses *exact, const cairn_reply *reply);

/* Forgets them all if most are of bodies that have gone. */
void cairn_exact_poses_trim(cairn_exact_poses *exact, const cairn_client_replica *replica);

void cairn_exact_poses_free(cairn_exact_poses *exact);
