/* One client's connection. It belongs to its worker's thread, and holds no buffer while idle. */
#pragma once

#include "proto/stream/frame.h"
#include "server/net/flow/ack_window.h"
#include "server/net/io/worker.h"

#define CAIRN_NO_STATE UINT64_MAX

typedef enum cairn_connection_phase {
    CAIRN_PHASE_HANDSHAKE, /* no hello yet */
    CAIRN_PHASE_SERVING,
    CAIRN_PHASE_DRAINING,  /* it still gets its replies, and then any error message */
    CAIRN_PHASE_LINGERING, /* all is written. A close with input unread could destroy it. */
    CAIRN_PHASE_CLOSED,    /* its memory lasts until the loop's next turn */
} cairn_connection_phase;

/* What the write of one state touches comes first. */
struct cairn_connection {
    cairn_list_node membership; /* of a channel, while it is served */
    cairn_list_node turn;
    cairn_worker *worker;
    int socket;
    cairn_connection_phase phase;
    uint32_t channel;
    bool is_blocked;   /* the socket is full */
    bool is_throttled; /* its input is left unread */
    bool is_joining;   /* it has not been up to date since its keyframe */
    bool was_blocked;  /* since it was last up to date */

    uint64_t next_state;         /* in the channel's history; CAIRN_NO_STATE: it needs a keyframe */
    cairn_shared_state *current; /* held while it is partly written */
    size_t current_offset;
    cairn_buffer queue; /* every message that is not a state */
    size_t queue_offset;
    cairn_world_time last_time;
    cairn_ack_window window;

    cairn_id client;
    cairn_encoding encoding;
    cairn_rate_control pace;
    uint64_t awaited_keyframe;
    double progress_at; /* when it last showed some, or had none to show */
    uint64_t events_lost, events_lost_tick;

    cairn_frame_reader reader;
    uint32_t pending_commands;
    size_t pending_bytes;
    size_t charged_bytes; /* its part of the service's buffered_bytes, less its commands */
    bool can_command;
    bool has_commanded;
    bool input_ended;
    cairn_error *close_error; /* owned; NULL unless it is leaving and they are yet to be queued */

    int watched_events;
    uv_poll_t poll;
};

/* ---- Its life (connection.c) ---- */

void cairn_connection_open(cairn_worker *worker, cairn_id client, int socket);

/* Logs and counts it, and closes the connection once the client has its replies and the error. */
void cairn_connection_refuse(cairn_connection *connection, cairn_refusal_reason reason,
                             const cairn_error *error);

/* The client has no more to say. It still gets the replies that it is owed. */
void cairn_connection_end_input(cairn_connection *connection);

/* The socket is broken. Commands that had arrived still count, though no reply can follow. */
void cairn_connection_fail(cairn_connection *connection);

/* At once. */
void cairn_connection_close(cairn_connection *connection);

/* Call this after its buffers, its pending commands or its phase change. It brings up to date what
 * the socket is watched for, and the service's account of memory. */
void cairn_connection_update(cairn_connection *connection);

/* Applies the time limits. */
void cairn_connection_review(cairn_connection *connection);

void cairn_connection_note_new_rates(cairn_connection *connection);

cairn_address_text cairn_connection_peer(const cairn_connection *connection);

/* ---- Input (input.c) ---- */

/* False if there was nothing to read. */
bool cairn_connection_read(cairn_connection *connection);

/* ---- Output (output.c) ---- */

static inline size_t cairn_connection_queued(const cairn_connection *connection)
{
    return connection->queue.size - connection->queue_offset;
}

/* Call this after appending to `queue`, or whenever there may be something new to write. */
void cairn_connection_request_turn(cairn_connection *connection);

/* May take the answer's frame. */
void cairn_connection_queue_reply(cairn_connection *connection, cairn_encoded_reply *answer);
void cairn_connection_queue_events(cairn_connection *connection, const cairn_event_batch *events);

/* Writes a bounded amount of whatever is due. */
void cairn_connection_write(cairn_connection *connection);

/* Gives up the rest of the current state, so that it can be freed. */
void cairn_connection_abandon_state(cairn_connection *connection);

/* ---- Its place in the stream (viewer.c) ---- */

/* Puts it on the channel of its pace and encoding, to start from a keyframe. */
void cairn_viewer_join(cairn_connection *connection);
void cairn_viewer_leave(cairn_connection *connection);

/* Whether the history's states from `next_state` on should be written now. If the client needs a
 * keyframe instead and there is one, that becomes its current state. */
bool cairn_viewer_is_due(cairn_connection *connection);

/* The first of the state's bytes have been written, or are about to be. */
void cairn_viewer_note_state(cairn_connection *connection, const cairn_shared_state *state);

void cairn_viewer_note_ack(cairn_connection *connection, uint64_t seq);

/* Moves it back up when it has kept up for long enough. */
void cairn_viewer_review(cairn_connection *connection);
