/* What a service posts to its backend: a client's command, or notice of its disconnection. */
#pragma once

#include "proto/stream/message.h"
#include "server/net/loop_thread.h"

/* Give each back once, to cairn_service_reply, cairn_service_refuse or cairn_service_drop. One
 * client's commands must be answered in the order they came. */
typedef struct cairn_backend_request {
    cairn_queue_node node;
    cairn_id client;
    uint64_t number; /* the client's `request` */
    bool can_command;
    bool is_disconnect;    /* holds no command; follows the last one of a client that sent any */
    uint8_t backend_flags; /* zero at first, and then the backend's own */
    uint32_t size;
    uint8_t message[]; /* a well-formed `command` message, within the limits */
} cairn_backend_request;

/* Gives the command without `type` and `request`. It points into `message`, which the caller
 * frees, and into the request. */
msgpack_object cairn_request_parse(const cairn_backend_request *request, cairn_message *message);
