/* The messages that a worker gets. */
#pragma once

#include "server/net/shared.h"

typedef struct cairn_encoded_reply {
    cairn_buffer frame;
    uint64_t request;
    uint64_t tick;
    size_t request_footprint;
    cairn_focus *focus; /* owned; one that was accepted, or NULL */
    bool may_withhold;
} cairn_encoded_reply;

typedef struct cairn_event_batch {
    cairn_buffer items;
    uint32_t count;
    uint64_t tick;
} cairn_event_batch;

typedef enum cairn_worker_message_kind {
    CAIRN_WORKER_ACCEPTED,
    CAIRN_WORKER_HANDSHAKE,
    CAIRN_WORKER_REPLY,
    CAIRN_WORKER_EVENTS,
    CAIRN_WORKER_WELCOME,
    CAIRN_WORKER_DISMISSAL,
    CAIRN_WORKER_UPDATE, /* these two are for `route`, and the others for `client` */
    CAIRN_WORKER_ROUTE_CLOSED,
} cairn_worker_message_kind;

/* Owns its socket, its buffer, its cause or a reference to its state. */
typedef struct cairn_worker_message {
    cairn_queue_node node;
    cairn_worker_message_kind kind;
    cairn_id client;
    cairn_route *route; /* retained by the message of its closing */
    union {
        struct {
            int socket;
            uint64_t address_key; /* 0 if the per-address limits do not apply */
        };
        struct cairn_handshake_step *handshake; /* the connection's */
        cairn_encoded_reply reply;
        cairn_event_batch events;
        cairn_id avatar;
        cairn_error *cause;
        cairn_stream_update update;
    };
} cairn_worker_message;

static inline void cairn_worker_message_post(cairn_loop_thread *worker,
                                             const cairn_worker_message *message)
{
    cairn_loop_thread_post(worker, cairn_duplicate(message, sizeof *message));
}
