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
    cairn_receiver *receiver = player->receiver;
    cairn_recording_reader *reader = &player->reader;
    const uint64_t states = receiver->states;
    cairn_message message;
    while (receiver->states == states && cairn_recording_reader_read(reader, &message)) {
        const double reached = receiver->playout.timeline.replica.newest.at;
        if (!cairn_receiver_take(receiver, &message, cairn_buffer_bytes(&reader->payload),
                                 (cairn_arrival){0}, error)) {
            cairn_recording_reader_reject(reader);
            reader->duration = fmin(reader->duration, reached);
        }
        cairn_message_free(&message);
    }
    if (receiver->states == states) {
        return false;
    }
    cairn_keyframes_note(&player->keyframes, receiver, reader->offset);
    return true;
}

static void skip_events(cairn_receiver *receiver, double until)
{
    for (uint32_t i = 0; i < receiver->queue_count; i++) {
        cairn_event_queue_skip(&receiver->events[i], until);
    }
}

/* Applies every state up to a moment, and reads a few beyond it. */
static void play_until(cairn_player *player, double at)
{
    cairn_playout *playout = &player->receiver->playout;
    cairn_error error;
    do {
        playout->out_of_memory |=
            !cairn_display_take_until(&playout->display, &playout->timeline, at);
        if (player->seek_pending) {
            skip_events(player->receiver, at);
        }
    } while (!playout->out_of_memory && playout->timeline.count < STATES_AHEAD &&
             read_state(player, &error));
    player->seek_pending = false;
}

static void go_to_mark(cairn_player *player, const cairn_seek_point *mark)
{
    cairn_receiver *receiver = player->receiver;
    cairn_recording_reader_go_to(&player->reader, mark->offset);
    cairn_timeline_rewind(&receiver->playout.timeline, mark->timebase);
    skip_events(receiver, INFINITY);
    receiver->position = mark->position;
    receiver->playout.display.frame.time = 0;
}

/* States build on those before, so a seek decodes onward from the nearest place that it can. */
static void follow_seek(cairn_player *player)
{
    const cairn_seek_point *mark = cairn_recording_reader_find(&player->reader, player->position);
    const cairn_keyframe *keyframe = cairn_keyframes_find(&player->keyframes, player->position);
    if (keyframe && keyframe->mark.offset > mark->offset) {
        mark = &keyframe->mark;
    } else {
        keyframe = NULL;
    }
    cairn_receiver *receiver = player->receiver;
    if (player->position <= receiver->playout.shown || mark->offset > player->reader.offset) {
        go_to_mark(player, mark);
        receiver->playout.out_of_memory |= keyframe && !cairn_keyframe_restore(keyframe, receiver);
    }
}

bool cairn_player_open(cairn_player *player, cairn_receiver *receiver, const char *path,
                       cairn_error *error)
{
    *player = (cairn_player){.receiver = receiver, .speed = 1};
    if (!cairn_recording_reader_open(&player->reader, path, receiver->budget.message, error)) {
        return false;
    }
    cairn_error_set(error, CAIRN_ERROR_IO, "it changed while it was read");
    return read_state(player, error);
}

void cairn_player_seek(cairn_player *player, double position)
{
    player->position = fmin(fmax(position, 0), player->reader.duration);
    player->seek_pending = true;
    player->running = false;
}

const cairn_client_frame *cairn_player_sample(cairn_player *player, double wall)
{
    cairn_playout *playout = &player->receiver->playout;
    if (player->running && !player->paused) {
        player->position +=
            player->speed * cairn_dt_clamp(wall - player->sampled, MAX_FRAME_SECONDS).used;
    }
    player->sampled = wall;
    player->running = !player->seek_pending; /* the time that a seek takes is not played */
    cairn_display_begin(&playout->display, wall);
    if (player->seek_pending) {
        playout->display.frame.cut = true;
        follow_seek(player);
    }
    play_until(player, player->position);
    player->position = fmin(player->position, player->reader.duration);
    return cairn_playout_show(playout, player->position);
}

const cairn_client_frame *cairn_player_next_state(cairn_player *player, double wall)
{
    cairn_playout *playout = &player->receiver->playout;
    const bool seek_pending = player->seek_pending;
    if (seek_pending) {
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
    if (seek_pending) {
        cairn_display_mark_all(&playout->display);
    }
    return frame;
}

void cairn_player_close(cairn_player *player)
{
    cairn_recording_reader_close(&player->reader);
    cairn_keyframes_free(&player->keyframes);
}
