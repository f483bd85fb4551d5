/* An encoded state, shared by all viewers of a channel. It is immutable and reference-counted. */
#pragma once

#include "proto/stream/encoder.h"

#include <stdatomic.h>

/* The point in a world's time that a state shows. */
typedef struct cairn_world_time {
    uint64_t epoch;
    uint64_t tick;
    bool paused;
} cairn_world_time;

/* Whether a client that was shown `before` may be shown `after`. */
static inline bool cairn_world_time_follows(cairn_world_time after, cairn_world_time before)
{
    return after.epoch != before.epoch || after.tick > before.tick ||
           (after.tick == before.tick && after.paused);
}

typedef struct cairn_shared_state {
    cairn_buffer frames; /* one for each part */
    cairn_encoded_state encoded;
    cairn_world_time time;
    _Atomic uint32_t references;
    _Atomic uint64_t *total_bytes;
    uint32_t body_count; /* in the world; set it before the state is shared */
} cairn_shared_state;

/* Takes `frames` over, and gives one reference. Its size counts in `total_bytes` while it lives. */
cairn_shared_state *cairn_shared_state_create(cairn_buffer *frames, cairn_encoded_state encoded,
                                              cairn_world_time time, _Atomic uint64_t *total_bytes);

cairn_shared_state *cairn_shared_state_retain(cairn_shared_state *state);

/* Accepts NULL. */
void cairn_shared_state_release(cairn_shared_state *state);

/* The first frame boundary at or after `offset`: another message may be inserted there. */
size_t cairn_shared_state_boundary(const cairn_shared_state *state, size_t offset);
