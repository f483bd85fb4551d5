/* Shared states for tests that never decode them. */
#pragma once

#include "server/replication/shared_state.h"

/* `size` zero bytes, that show tick `seq`. */
static inline cairn_shared_state *blank_state(uint64_t seq, size_t size,
                                              _Atomic uint64_t *total_bytes)
{
    cairn_buffer frames = {cairn_allocate(size, 1), size, size, false};
    const cairn_encoded_state encoded = {
        .parts = 1, .first_seq = seq, .last_seq = seq, .tick = seq};
    return cairn_shared_state_create(&frames, encoded, (cairn_world_time){1, seq, false},
                                     total_bytes);
}
