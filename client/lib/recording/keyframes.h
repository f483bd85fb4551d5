/* Copies of a receiver's state at positions that playback has passed. A recording may hold
 * only one full state, and without these every seek back would decode from there. */
#pragma once

#include "client/lib/recording/reader.h"

typedef struct cairn_keyframe {
    cairn_seek_point mark; /* just after the state */
    cairn_decoder *decoder;
    cairn_changes world; /* full */
    cairn_resampler resampler;
    size_t size;
} cairn_keyframe;

/* A zeroed one is empty. */
typedef struct cairn_keyframes {
    CAIRN_ARRAY(cairn_keyframe) list; /* by offset */
    size_t size;
    uint32_t thinnings; /* each halved their number and doubled their spacing */
} cairn_keyframes;

/* Call it after each whole state. It makes a keyframe if none is near and there is memory. */
void cairn_keyframes_note(cairn_keyframes *keyframes, const cairn_receiver *receiver,
                          uint64_t offset);

/* The last before a moment, or NULL. */
const cairn_keyframe *cairn_keyframes_find(const cairn_keyframes *keyframes, double at);

/* Gives a receiver that was rewound to the keyframe's mark its state. False if memory ran out. */
bool cairn_keyframe_restore(const cairn_keyframe *keyframe, cairn_receiver *receiver);

void cairn_keyframes_free(cairn_keyframes *keyframes);
