/* What a service posts to its backend: a client's command, or notice that it came or went. */
#pragma once

#include "proto/stream/message.h"
#include "server/net/loop_thread.h"
#include "server/net/player/mailbox.h"

typedef enum cairn_request_kind {
    CAIRN_REQUEST_COMMAND,
    CAIRN_REQUEST_JOIN,       /* a client's first, if the backend hosts players */
    CAIRN_REQUEST_DISCONNECT, /* the last of a client that had any other */
    CAIRN_REQUEST_RESUME,     /* from a backend to itself: see cairn_request_queue_suspend_turn */
} cairn_request_kind;

/* Give each back once, to cairn_service_reply, cairn_service_refuse or cairn_service_drop. One
 * client's commands must be answered in the order they came. */
typedef struct cairn_backend_request {
    cairn_queue_node node;
    cairn_id client;
    uint64_t number; /* the client's `request` */
    cairn_request_kind kind;
    cairn_role role;
    cairn_sight sight;
    bool is_focus;          /* its client takes that focus if it is accepted */
    bool is_confined;       /* its token names one world */
    cairn_mailbox *mailbox; /* of a player: its join lends it, and its disconnect owns it */
    uint8_t backend_flags;  /* zero at first, and then the backend's own */
    uint32_t size;
    uint8_t message[]; /* of a command: well formed, and within the limits */
} cairn_backend_request;

void cairn_request_free(cairn_backend_request *request);

/* Gives the command without `type` and `request`. It points into `message`, which the caller
 * frees, and into the request. */
msgpack_object cairn_request_parse(const cairn_backend_request *request, cairn_message *message);
