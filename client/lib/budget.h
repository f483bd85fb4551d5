/* How a client's memory limit is shared among the things that a server can make grow. */
#pragma once

#include "proto/stream/decoder.h"

#define CAIRN_DEFAULT_MEMORY_LIMIT ((size_t)1 << 30)

/* Below this, not even a welcome and a few bodies would fit. */
#define CAIRN_MIN_MEMORY_LIMIT ((size_t)1 << 20)

typedef struct cairn_budget {
    cairn_document_limits message;
    cairn_decoder_limits decoder;
    size_t definitions; /* bytes, of the live bodies; the display may hold as much again */
    size_t backlog;     /* bytes of states that wait to be shown */
    size_t replies;     /* bytes, unread */
    size_t events;      /* bytes, unread */
} cairn_budget;

static inline cairn_budget cairn_budget_of(size_t limit)
{
    const size_t bytes_per_body = 1024; /* with room to spare, in decoder, replica and display */
    const size_t bodies = limit / bytes_per_body;
    const size_t eighth = limit / 8;
    return (cairn_budget){
        .message = {.max_size =
                        eighth < CAIRN_MAX_SERVER_MESSAGE ? eighth : CAIRN_MAX_SERVER_MESSAGE,
                    .max_depth = CAIRN_DOCUMENT_MAX_DEPTH,
                    .max_values = 2 * eighth / sizeof(msgpack_object)},
        .decoder = {bodies < INT32_MAX ? (uint32_t)bodies : INT32_MAX, eighth},
        .definitions = 2 * eighth,
        .backlog = eighth,
        .replies = eighth,
        .events = limit / 32,
    };
}
