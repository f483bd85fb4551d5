/* Commands in flight, and unread replies. */
#pragma once

#include "proto/stream/message.h"

#include <cairn/client.h>

enum {
    /* Seconds of commands from the busiest game, in some 20 MB. */
    CAIRN_MAX_REQUESTS = 65536,
    /* A caller that asks for no replies may never read any, and must not be blocked by that. */
    CAIRN_MAX_UNASKED_REFUSALS = 256,
};

typedef struct cairn_request_list {
    struct cairn_request *first, *last;
    uint32_t count;
} cairn_request_list;

/* A zeroed one, given a limit, is empty. */
typedef struct cairn_requests {
    size_t limit; /* bytes of unread replies */
    size_t bytes;
    uint64_t last_number;
    cairn_request_list pending, answered;
    struct cairn_request *lent;
    cairn_buffer subscription; /* the command in force, or empty */
} cairn_requests;

/* Numbers a command that is about to be sent. */
cairn_client_code cairn_requests_begin(cairn_requests *requests, cairn_bytes command,
                                       bool wants_reply, uint64_t *number);

/* Fails unless it answers the oldest pending command. `payload` is the message's bytes. */
bool cairn_requests_answer(cairn_requests *requests, const cairn_message *message,
                           cairn_bytes payload, cairn_error *error);

/* Answers every pending command with CAIRN_CLIENT_DISCONNECTED. */
void cairn_requests_abandon(cairn_requests *requests, const char *reason);

bool cairn_requests_is_pending(const cairn_requests *requests, uint64_t number);

/* The unread reply with that number, or with 0, the oldest. Valid until the next call. */
const cairn_client_reply *cairn_requests_take(cairn_requests *requests, uint64_t number);

void cairn_requests_free(cairn_requests *requests);
