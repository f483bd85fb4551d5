#include "server/replication/shared_state.h"

#include "proto/stream/frame.h"

cairn_shared_state *cairn_shared_state_create(cairn_buffer *frames, cairn_encoded_state encoded,
                                              cairn_world_time time, _Atomic uint64_t *total_bytes)
{
    cairn_shared_state *state = cairn_allocate(1, sizeof *state);
    *state = (cairn_shared_state){*frames, encoded, time, 1, total_bytes, 0};
    *frames = (cairn_buffer){0};
    uint8_t *trimmed = realloc(state->frames.data, state->frames.size);
    if (trimmed) {
        state->frames.data = trimmed;
        state->frames.capacity = state->frames.size;
    }
    *total_bytes += state->frames.size;
    return state;
}

cairn_shared_state *cairn_shared_state_retain(cairn_shared_state *state)
{
    state->references++;
    return state;
}

void cairn_shared_state_release(cairn_shared_state *state)
{
    if (state && --state->references == 0) {
        *state->total_bytes -= state->frames.size;
        cairn_buffer_free(&state->frames);
        free(state);
    }
}

size_t cairn_shared_state_boundary(const cairn_shared_state *state, size_t offset)
{
    size_t boundary = 0;
    while (boundary < offset) {
        size_t payload_size = 0;
        for (size_t i = 0; i < CAIRN_FRAME_HEADER_SIZE; i++) {
            payload_size = payload_size << 8 | state->frames.data[boundary + i];
        }
        boundary += CAIRN_FRAME_HEADER_SIZE + payload_size;
    }
    return boundary;
}
