/* A thread that runs the replicators of some routes, and posts their updates to the workers. */
#pragma once

#include "server/net/shared.h"

typedef enum cairn_encoder_message_kind {
    CAIRN_ENCODER_DESCRIPTION,
    CAIRN_ENCODER_CHANGES,
    CAIRN_ENCODER_WAKE,
    CAIRN_ENCODER_SUSPEND,
    CAIRN_ENCODER_CLOSE,
} cairn_encoder_message_kind;

/* What is posted to it. Owns its changes, its cause and a reference to its route. */
typedef struct cairn_encoder_message {
    cairn_queue_node node;
    cairn_encoder_message_kind kind;
    cairn_route *route;
    cairn_stream_description description;
    cairn_changes changes;
    cairn_error *cause;
} cairn_encoder_message;

/* Sets shared->encoders[index], which the caller starts. NULL on failure. */
cairn_encoder_thread *cairn_encoder_thread_create(cairn_service_shared *shared, uint32_t index,
                                                  cairn_error *error);

/* Accepts NULL. */
void cairn_encoder_thread_destroy(cairn_encoder_thread *encoder);
