/* The thread that runs the replicator, and posts its updates to the workers. */
#pragma once

#include "server/net/shared.h"

/* What is posted to it. Owns its changes. */
typedef struct cairn_encoder_message {
    cairn_queue_node node;
    bool is_description;
    cairn_stream_description description;
    cairn_changes changes;
} cairn_encoder_message;

typedef struct cairn_encoder_thread cairn_encoder_thread;

/* Sets up shared->stream and shared->encoder, which the caller starts. NULL on failure. */
cairn_encoder_thread *cairn_encoder_thread_create(cairn_service_shared *shared, cairn_error *error);

/* Accepts NULL. */
void cairn_encoder_thread_destroy(cairn_encoder_thread *encoder);
