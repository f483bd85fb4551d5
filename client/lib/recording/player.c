#include "client/lib/recording/player.h"

#include "common/os/clock.h"

/* The state that is being moved to, and the one after it, which shapes the curves. */
enum {
    STATES_AHEAD = 2
};

/* Seconds between two samples. Without a bound, a speed too high for the machine would make each
 * frame take longer than the one before. */
#define MAX_FRAME_SECONDS 1.0

/* Reads until one more state waits. False at the end, or with the reason, at damage. */
static bool read_state(cairn_player *player, cairn_error *error)
{
    cairn_feed *feed = player->feed;
    cairn_tape *tape = &player->tape;
    const uint64_t states = feed->states;
    cairn_message message;
    while (feed->states == states && cairn_tape_read(tape, &message)) {
        const double reached = feed->playout.timeline.replica.newest.at;
        if (!cairn_feed_take(feed, &message, cairn_buffer_bytes(&tape->payload), (cairn_arrival){0},
                             error)) {
            cairn_tape_reject(tape);
            tape->duration = fmin(tape->duration, reached);
        }
        cairn_message_free(&message);
    }
    if (feed->states == states) {
        return false;
    }
    cairn_bookmarks_note(&player->bookmarks, feed, tape->offset);
    return true;
}

/* Applies every state up to a moment, and reads a few beyond it. */
static void play_until(cairn_player *player, double at)
{
    cairn_playout *playout = &player->feed->playout;
    cairn_error error;
    do {
        playout->out_of_memory |=
            !cairn_picture_take_until(&playout->picture, &playout->timeline, at);
        if (player->sought) {
            cairn_event_queue_skip(&player->feed->events, at);
        }
    } while (!playout->out_of_memory && playout->timeline.count < STATES_AHEAD &&
             read_state(player, &error));
    player->sought = false;
}

static void go_to_mark(cairn_player *player, const cairn_tape_mark *mark)
{
    cairn_feed *feed = player->feed;
    cairn_tape_go_to(&player->tape, mark->offset);
    cairn_timeline_rewind(&feed->playout.timeline, mark->timebase);
    cairn_event_queue_skip(&feed->events, INFINITY);
    feed->position = mark->position;
    feed->playout.picture.frame.time = 0;
}

/* States build on those before, so a seek decodes onward from the nearest place that it can. */
static void follow_seek(cairn_player *player)
{
    const cairn_tape_mark *mark = cairn_tape_find(&player->tape, player->position);
    const cairn_bookmark *bookmark = cairn_bookmarks_find(&player->bookmarks, player->position);
    if (bookmark && bookmark->mark.offset > mark->offset) {
        mark = &bookmark->mark;
    } else {
        bookmark = NULL;
    }
    cairn_feed *feed = player->feed;
    if (player->position <= feed->playout.shown || mark->offset > player->tape.offset) {
        go_to_mark(player, mark);
        feed->playout.out_of_memory |= bookmark && !cairn_bookmark_restore(bookmark, feed);
    }
}

bool cairn_player_open(cairn_player *player, cairn_feed *feed, const char *path, cairn_error *error)
{
    *player = (cairn_player){.feed = feed, .speed = 1};
    if (!cairn_tape_open(&player->tape, path, feed->budget.message, error)) {
        return false;
    }
    cairn_error_set(error, CAIRN_ERROR_IO, "it changed while it was read");
    return read_state(player, error);
}

void cairn_player_seek(cairn_player *player, double position)
{
    player->position = fmin(fmax(position, 0), player->tape.duration);
    player->sought = true;
    player->running = false;
}

const cairn_client_frame *cairn_player_sample(cairn_player *player, double wall)
{
    cairn_playout *playout = &player->feed->playout;
    if (player->running && !player->paused) {
        player->position +=
            player->speed * cairn_dt_clamp(wall - player->sampled, MAX_FRAME_SECONDS).used;
    }
    player->sampled = wall;
    player->running = !player->sought; /* the time that a seek takes is not played */
    cairn_picture_begin(&playout->picture, wall);
    if (player->sought) {
        playout->picture.frame.cut = true;
        follow_seek(player);
    }
    play_until(player, player->position);
    player->position = fmin(player->position, player->tape.duration);
    return cairn_playout_show(playout, player->position);
}

const cairn_client_frame *cairn_player_next_state(cairn_player *player, double wall)
{
    cairn_playout *playout = &player->feed->playout;
    const bool sought = player->sought;
    if (sought) {
        follow_seek(player);
        play_until(player, player->position - 2 * CAIRN_TIME_TOLERANCE);
    }
    cairn_error error;
    if (!playout->timeline.first && !read_state(player, &error)) {
        return NULL;
    }
    const cairn_client_frame *frame = cairn_playout_next_state(playout, wall);
    player->position = playout->shown;
    player->running = false;
    if (sought) {
        cairn_picture_mark_all(&playout->picture);
    }
    return frame;
}

void cairn_player_close(cairn_player *player)
{
    cairn_tape_close(&player->tape);
    cairn_bookmarks_free(&player->bookmarks);
}
