/* One client's connection. It belongs to its worker's thread, and holds no buffer while idle. */
#pragma once

#include "common/containers/index_map.h"
#include "common/math/token_bucket.h"
#include "proto/stream/frame.h"
#include "server/net/route_state.h"
#include "server/replication/flow_control.h"

/* Bytes. Every command in one read is accepted, so a client can overrun its limits by this much. */
#define CAIRN_READ_SIZE ((size_t)16 * 1024)

typedef struct cairn_connection cairn_connection;
typedef struct cairn_opening cairn_opening;

/* What the connections of one worker share. */
typedef struct cairn_io_context {
    cairn_service_shared *shared;
    const cairn_service_settings *settings;
    uv_loop_t *loop;
    struct cairn_handshaker *handshaker; /* NULL on a port without TLS */
    uv_poll_cb on_socket;                /* the handle's `data` is the connection */
    double now;                          /* the worker's clamped clock, as last read */
    uint32_t index;                      /* among the workers */
    bool has_world;                      /* no hello is read until some route has one */
    cairn_list_node fanouts_in_use, unvisited_fanouts; /* of cairn_route_fanout */
    CAIRN_ARRAY(cairn_connection *) connections;
    cairn_index_map index_of_client;
    cairn_list_node priority_writes;          /* connections with replies or events to write */
    cairn_list_node bulk_writes;              /* those with more than one write can take */
    uint64_t writes, bytes_sent, states_sent; /* in this round; then added to the shared counters */
    cairn_log_limiter refusal_lines[CAIRN_REFUSAL_COUNT], token_lines, input_lines;
    cairn_document_arena arena; /* holds the message that is being handled */
    cairn_buffer own;           /* scratch */
    uint8_t input[CAIRN_READ_SIZE];
} cairn_io_context;

/* A client's breach of the protocol or of a limit. */
typedef struct cairn_violation {
    cairn_refusal_reason reason;
    cairn_error error;
} cairn_violation;

typedef enum cairn_connection_phase {
    CAIRN_PHASE_HANDSHAKE, /* no hello yet */
    CAIRN_PHASE_SERVING,
    CAIRN_PHASE_DRAINING,  /* it still gets its replies, and then any error message */
    CAIRN_PHASE_LINGERING, /* all is written, but closing with unread input would send a reset */
    CAIRN_PHASE_CLOSED,    /* its memory lasts until the loop's next iteration */
} cairn_connection_phase;

/* The members that a state's write touches come first, to share cache lines. */
struct cairn_connection {
    cairn_list_node write_node; /* in one of the context's write queues, or in none */
    cairn_io_context *io;
    cairn_transport transport;
    cairn_opening *opening; /* owned; NULL once it is known what the client speaks */
    cairn_connection_phase phase;
    bool is_blocked;             /* the socket is full */
    bool is_throttled;           /* its input is left unread */
    bool awaits_welcome;         /* nothing is written until the backend has answered its join */
    cairn_mailbox *mailbox;      /* NULL unless it plays */
    cairn_shared_state *current; /* retained while it is partly written */
    size_t current_offset;
    cairn_buffer queue; /* every outgoing message that is not a state */
    size_t queue_offset;
    uint64_t events_lost, events_lost_tick;
    cairn_error *close_error; /* owned; queued after the last reply. Usually NULL. */
    cairn_flow flow;          /* joined while it is served */

    cairn_id client;
    cairn_route *route; /* retained; NULL until its hello is accepted */
    cairn_admission admission;
    double progress_at;        /* when it last read or acknowledged, or had nothing outstanding */
    cairn_frame_reader reader; /* its buffer also gathers a request, or a WebSocket's message */
    cairn_bytes body;          /* the unwritten rest of an asset, which follows the queue */
    bool is_lent;              /* the handshaker has its transport */
    uint32_t pending_commands;
    size_t pending_bytes;
    size_t charged_bytes; /* its part of the service's buffered_bytes, less its commands */
    double backlog_since; /* since when it has held bytes through its own delay */
    uint32_t version;
    cairn_role role;
    uint32_t layers;
    bool is_known_to_backend, input_ended;
    bool is_in_default;  /* that world, of which each server of a cluster has its own */
    bool is_confined;    /* its token names one world */
    bool is_turned_away; /* it got no welcome, so it gets no replies */
    bool is_cut_off;     /* its route is closed, so it awaits no more replies */
    cairn_token_bucket input_quota;
    uint64_t newest_input, confirmed_input; /* the seq of its last `input`, and of its last `own` */
    double own_sent_at;
    int watched_events;
    uv_poll_t poll;
};

static inline size_t cairn_connection_queued(const cairn_connection *connection)
{
    return connection->queue.size - connection->queue_offset;
}

/* Needs a route. */
static inline cairn_route_fanout *cairn_connection_fanout(const cairn_connection *connection)
{
    return CAIRN_CONTAINER_OF(connection->flow.fanout, cairn_route_fanout, fanout);
}

/* Whether it has left its queue unread, or a message unfinished, for longer than the ack window. */
static inline bool cairn_connection_is_overdue(const cairn_connection *connection)
{
    return connection->charged_bytes > 0 &&
           connection->io->now - connection->backlog_since > connection->io->settings->ack_window;
}

/* Admits or refuses it, and leaves it to be updated. NULL if the socket could not be watched, and
 * is closed. */
cairn_connection *cairn_connection_open(cairn_io_context *io, cairn_id client, int socket,
                                        uint64_t address_key);

/* Call this after appending to `queue`, or whenever there may be something new to write. */
void cairn_connection_schedule_write(cairn_connection *connection);

/* Call this after its buffers, its pending commands or its phase change. It updates the polled
 * events, the throttle and the service's count of buffered bytes. */
void cairn_connection_update(cairn_connection *connection);

/* Only logs and counts it. */
void cairn_connection_note_refusal(cairn_connection *connection, cairn_refusal_reason reason,
                                   const cairn_error *error);

/* Ignores further input, and closes once the client has its replies. */
void cairn_connection_drain(cairn_connection *connection);

/* Logs and counts the refusal, and closes once the client has its replies and the error. */
void cairn_connection_refuse(cairn_connection *connection, cairn_refusal_reason reason,
                             const cairn_error *error);

/* The client has shut down its sending side. It still gets its outstanding replies. */
void cairn_connection_end_input(cairn_connection *connection);

/* For a join or a disconnect. */
void cairn_connection_notify_backend(cairn_connection *connection, cairn_request_kind kind);

/* Closes at once, and drops whatever is unwritten. */
void cairn_connection_close(cairn_connection *connection);

cairn_address_text cairn_connection_peer(const cairn_connection *connection);
