/* Plays a recording into a feed. Its position is a moment on the timeline, so the pauses and stalls
 * of the recorded world take no time. */
#pragma once

#include "client/lib/recording/bookmarks.h"

#define CAIRN_MAX_PLAYBACK_SPEED 64.0

typedef struct cairn_player {
    cairn_feed *feed; /* borrowed */
    cairn_tape tape;
    cairn_bookmarks bookmarks;
    double position;
    double speed;
    bool paused;
    bool sought;  /* the position was set, and the feed has yet to follow */
    bool running; /* `sampled` is set */
    double sampled;
} cairn_player;

/* Close the player even after a failure, whose message omits the path. */
bool cairn_player_open(cairn_player *player, cairn_feed *feed, const char *path,
                       cairn_error *error);

void cairn_player_seek(cairn_player *player, double position);

const cairn_client_frame *cairn_player_sample(cairn_player *player, double wall);

/* NULL at the end. */
const cairn_client_frame *cairn_player_next_state(cairn_player *player, double wall);

void cairn_player_close(cairn_player *player);
