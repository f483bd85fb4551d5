/* What a service posts to its backend: a client's command, or word that the client has left. */
#pragma once

#include "common/buffer.h"
#include "common/id.h"
#include "server/net/actor.h"

/* Give each back once, to cairn_service_reply, cairn_service_refuse or cairn_service_drop. One
 * client's commands must be answered in the order they came. */
typedef struct cairn_request {
    cairn_letter letter;
    cairn_id client;
    uint64_t number; /* the client's `request` */
    bool can_command;
    bool is_farewell; /* the client's last, with no command. One that sent none has none. */
    uint32_t size;
    uint8_t message[]; /* a well-formed `command` message, within the limits */
} cairn_request;

static inline cairn_bytes cairn_request_message(const cairn_request *request)
{
    return (cairn_bytes){request->message, request->size};
}
