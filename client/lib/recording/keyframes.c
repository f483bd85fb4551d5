#include "client/lib/recording/keyframes.h"

#include "client/lib/messages/values.h"

#include <string.h>

/* Bytes of the recording between keyframes: about a frame's time of decoding. */
#define FIRST_SPACING ((uint64_t)128 * 1024)

static void free_keyframe(cairn_keyframe *keyframe)
{
    cairn_decoder_destroy(keyframe->decoder);
    cairn_resampler_free(&keyframe->resampler);
    cairn_changes_free(&keyframe->world);
}

static bool copy_world(const cairn_receiver *receiver, cairn_changes *world)
{
    const cairn_timeline *timeline = &receiver->playout.timeline;
    *world = (cairn_changes){
        .epoch = timeline->timebase.epoch,
        .tick = timeline->timebase.tick,
        .paused = timeline->replica.newest.paused,
        .full = true,
    };
    for (uint32_t i = 0; i < timeline->replica.bodies.count; i++) {
        const cairn_known_body *body = &timeline->replica.bodies.items[i];
        const cairn_row row = {body->id, body->pose, body->asleep ? CAIRN_ROW_ASLEEP : 0};
        if (!cairn_changes_add(world, body->id, cairn_bytes_of_value(body->definition->encoded)) ||
            !cairn_array_try_push(&world->rows, row)) {
            return false;
        }
    }
    return true;
}

static bool make_keyframe(const cairn_receiver *receiver, uint64_t offset, cairn_keyframe *keyframe)
{
    const cairn_timeline *timeline = &receiver->playout.timeline;
    *keyframe = (cairn_keyframe){
        .mark = {offset, timeline->replica.newest.at, receiver->position, timeline->timebase},
        .decoder = cairn_decoder_clone(receiver->decoder),
    };
    const cairn_changes *world = &keyframe->world;
    if (!keyframe->decoder || !copy_world(receiver, &keyframe->world) ||
        !cairn_resampler_copy(&keyframe->resampler, &timeline->resampler)) {
        return false;
    }
    keyframe->size = cairn_decoder_size(receiver->decoder) + world->definitions.capacity +
                     keyframe->resampler.bodies.capacity * sizeof(cairn_lagging_body) +
                     world->rows.capacity * (sizeof(cairn_row) + sizeof(cairn_added));
    return true;
}

static void thin_out(cairn_keyframes *keyframes)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < keyframes->list.count; i++) {
        cairn_keyframe *keyframe = &keyframes->list.items[i];
        if (i % 2 == 1) {
            keyframes->list.items[kept++] = *keyframe;
        } else {
            keyframes->size -= keyframe->size;
            free_keyframe(keyframe);
        }
    }
    keyframes->list.count = kept;
    keyframes->thinnings++;
}

/* One keyframe at most falls in each span of the file, and none in the first. */
void cairn_keyframes_note(cairn_keyframes *keyframes, const cairn_receiver *receiver,
                          uint64_t offset)
{
    const uint64_t spacing = FIRST_SPACING << keyframes->thinnings;
    uint32_t index = keyframes->list.count;
    while (index > 0 && keyframes->list.items[index - 1].mark.offset > offset) {
        index--;
    }
    const uint64_t before = index > 0 ? keyframes->list.items[index - 1].mark.offset : 0;
    if (offset / spacing == before / spacing ||
        !cairn_array_try_reserve(&keyframes->list, (size_t)keyframes->list.count + 1)) {
        return;
    }
    cairn_keyframe made;
    if (!make_keyframe(receiver, offset, &made)) {
        free_keyframe(&made);
        return;
    }
    cairn_keyframe *place = &keyframes->list.items[index];
    memmove(place + 1, place, (keyframes->list.count++ - index) * sizeof *place);
    *place = made;
    keyframes->size += made.size;
    if (keyframes->size > receiver->budget.backlog) {
        thin_out(keyframes);
    }
}

const cairn_keyframe *cairn_keyframes_find(const cairn_keyframes *keyframes, double at)
{
    uint32_t index = keyframes->list.count;
    while (index > 0 && keyframes->list.items[index - 1].mark.at >= at) {
        index--;
    }
    return index > 0 ? &keyframes->list.items[index - 1] : NULL;
}

bool cairn_keyframe_restore(const cairn_keyframe *keyframe, cairn_receiver *receiver)
{
    cairn_decoder *decoder = cairn_decoder_clone(keyframe->decoder);
    if (!decoder) {
        return false;
    }
    cairn_decoder_destroy(receiver->decoder);
    receiver->decoder = decoder;
    cairn_error error;
    return cairn_playout_add(&receiver->playout, &keyframe->world,
                             cairn_stream_position_rates(&receiver->position), (cairn_arrival){0},
                             &error) &&
           cairn_resampler_copy(&receiver->playout.timeline.resampler, &keyframe->resampler);
}

void cairn_keyframes_free(cairn_keyframes *keyframes)
{
    for (uint32_t i = 0; i < keyframes->list.count; i++) {
        free_keyframe(&keyframes->list.items[i]);
    }
    cairn_array_free(&keyframes->list);
}
