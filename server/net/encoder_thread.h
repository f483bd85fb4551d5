/* The thread that encodes. It turns changes into one shared state for each channel that has
 * viewers, and makes the keyframes that workers ask for. */
#pragma once

#include "server/net/shared.h"

typedef struct cairn_encoder_thread cairn_encoder_thread;

/* Sets shared->hub, which the caller starts and stops. NULL on failure. */
cairn_encoder_thread *cairn_encoder_thread_create(cairn_service_shared *shared, cairn_error *error);

/* Accepts NULL. */
void cairn_encoder_thread_destroy(cairn_encoder_thread *hub);

/* As the service's functions of the same names. */
void cairn_encoder_thread_describe(cairn_encoder_thread *hub, cairn_stream_description description);
void cairn_encoder_thread_publish(cairn_encoder_thread *hub, cairn_changes *changes);
