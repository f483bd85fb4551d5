/* Plays a recording into a receiver. Its position is a moment on the timeline, so the pauses and
 * stalls of the recorded world take no time. */
#pragma once

#include "client/lib/recording/keyframes.h"

#define CAIRN_MAX_PLAYBACK_SPEED 64.0

typedef struct cairn_player {
    cairn_receiver *receiver; /* borrowed */
    cairn_recording_reader reader;
    cairn_keyframes keyframes;
    double position;
    double speed;
    bool paused;
    bool seek_pending; /* the position was set, and the receiver has yet to follow */
    bool running;      /* `sampled` is set */
    double sampled;
} cairn_player;

/* Close the player even after a failure, whose message omits the path. */
bool cairn_player_open(cairn_player *player, cairn_receiver *receiver, const char *path,
                       cairn_error *error);

void cairn_player_seek(cairn_player *player, double position);

const cairn_client_frame *cairn_player_sample(cairn_player *player, double wall);

/* NULL at the end. */
const cairn_client_frame *cairn_player_next_state(cairn_player *player, double wall);

void cairn_player_close(cairn_player *player);
