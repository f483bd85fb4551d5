#include "server/net/player/input_buffer.h"

#include "common/os/memory.h"

cairn_input_buffer cairn_input_buffer_create(cairn_input_timing timing)
{
    /* With more waiting than this, the next tick would skip the oldest in any case. */
    const uint32_t capacity = timing.delay + timing.hold + 2;
    return (cairn_input_buffer){.timing = timing,
                                .ring = cairn_allocate(capacity, sizeof(cairn_input)),
                                .capacity = capacity};
}

void cairn_input_buffer_free(cairn_input_buffer *buffer)
{
    free(buffer->ring);
}

static cairn_input pop(cairn_input_buffer *buffer)
{
    const cairn_input oldest = buffer->ring[buffer->first];
    buffer->first = (buffer->first + 1) % buffer->capacity;
    buffer->count--;
    buffer->owes_jump |= oldest.jump;
    return oldest;
}

void cairn_input_buffer_put(cairn_input_buffer *buffer, const cairn_input *input)
{
    if (input->seq <= buffer->newest) {
        buffer->skipped++;
        return;
    }
    if (buffer->count == buffer->capacity) {
        pop(buffer);
        buffer->skipped++;
    }
    buffer->ring[(buffer->first + buffer->count++) % buffer->capacity] = *input;
    buffer->newest = input->seq;
}

static int64_t lead(const cairn_input_buffer *buffer)
{
    return (int64_t)buffer->newest - buffer->due;
}

/* Moves on to the next number, or to the one that puts the buffer back at its depth. */
static void advance(cairn_input_buffer *buffer)
{
    const int64_t delay = buffer->timing.delay;
    const int64_t hold = buffer->timing.hold;
    buffer->due =
        buffer->is_running ? buffer->due + 1 : (int64_t)buffer->ring[buffer->first].seq - delay;
    buffer->is_running = true;
    if (buffer->count > 0 && (lead(buffer) > delay + hold || lead(buffer) < -hold)) {
        buffer->due = (int64_t)buffer->newest - delay;
    }
    buffer->starved = buffer->count > 0 ? 0 : buffer->starved + 1;
}

bool cairn_input_buffer_take(cairn_input_buffer *buffer, cairn_input *move)
{
    if (!buffer->is_running && buffer->count == 0) {
        return false;
    }
    advance(buffer);
    if (buffer->starved > buffer->timing.hold) {
        buffer->is_running = buffer->is_moving = false;
        *move = (cairn_input){.seq = buffer->applied.seq, .body = buffer->applied.body};
        return true;
    }
    uint32_t taken = 0;
    for (; buffer->count > 0 && (int64_t)buffer->ring[buffer->first].seq <= buffer->due; taken++) {
        buffer->applied = pop(buffer);
        buffer->is_moving = true;
    }
    if (!buffer->is_moving) {
        return false;
    }
    buffer->skipped += taken > 0 ? taken - 1 : 0;
    buffer->repeated += taken == 0;
    *move = buffer->applied;
    move->jump = buffer->owes_jump;
    buffer->owes_jump = false;
    return true;
}

cairn_input_progress cairn_input_buffer_progress(const cairn_input_buffer *buffer)
{
    const int64_t repeats = buffer->is_moving ? buffer->due - (int64_t)buffer->applied.seq : 0;
    return (cairn_input_progress){.seq = buffer->applied.seq,
                                  .repeats = repeats > 0 ? (uint32_t)repeats : 0,
                                  .buffered = buffer->is_running ? (int32_t)lead(buffer) : 0};
}
