/* Plays each slowed body on a timeline of its own. Under a budget, a far body gets a row only once
 * in its `period`. It is then shown that much later, so that its next pose is always known, and is
 * given an interpolated row in every state. What follows need not know that it was slowed. */
#pragma once

#include "client/lib/replica/replica.h"
#include "proto/stream/changes.h"

enum {
    CAIRN_RESAMPLER_SAMPLES = 4 /* kept for one body; with more, the newest replaces the last */
};

typedef struct cairn_pose_sample {
    double tick;
    cairn_pose pose;
    uint32_t flags;
    cairn_vec3 spin; /* on the way to it */
} cairn_pose_sample;

typedef struct cairn_lagging_body {
    cairn_id id;
    uint32_t period; /* ticks: the lag that it tends to */
    uint32_t count;
    bool is_new; /* in this state */
    cairn_vec3 center;
    cairn_pose_sample shown;
    cairn_pose_sample ahead[CAIRN_RESAMPLER_SAMPLES];
} cairn_lagging_body;

/* A zeroed one is empty. */
typedef struct cairn_resampler {
    CAIRN_ARRAY(cairn_lagging_body) bodies;
    cairn_index_map indices;
    uint64_t tick; /* of the last state */
    double tick_rate;
    cairn_changes resampled; /* owns only its rows */
} cairn_resampler;

/* Gives the changes for the replica to take: these, or some that borrow from them until the next
 * call. NULL if memory ran out. */
const cairn_changes *cairn_resampler_apply(cairn_resampler *resampler,
                                           const cairn_client_replica *replica,
                                           const cairn_changes *changes, double tick_rate);

/* Replaces `to`. False if memory ran out. */
bool cairn_resampler_copy(cairn_resampler *to, const cairn_resampler *from);

/* Leaves it empty. */
void cairn_resampler_free(cairn_resampler *resampler);
