/* The thread that does one worker's TLS handshakes, at a lower priority. Each takes a millisecond
 * or more, so a crowd of them on the worker would starve the clients that are already in. */
#pragma once

#include "server/net/shared.h"

typedef struct cairn_handshaker cairn_handshaker;

/* One turn of a handshake. The transport is the handshaker's until the step comes back. */
typedef struct cairn_handshake_step {
    cairn_transport *transport;
    bool is_first;
    cairn_tls_status status;
    cairn_error error;
} cairn_handshake_step;

/* Starts the thread. NULL on failure. */
cairn_handshaker *cairn_handshaker_start(cairn_service_shared *shared, cairn_error *error);

/* The client's worker gets the step back, in a message of the kind CAIRN_WORKER_HANDSHAKE. */
void cairn_handshaker_post(cairn_handshaker *handshaker, cairn_id client,
                           cairn_handshake_step *step);

/* Stop it before its worker, and destroy it after. Steps that wait are not done. Both accept NULL.
 */
void cairn_handshaker_stop(cairn_handshaker *handshaker);
void cairn_handshaker_destroy(cairn_handshaker *handshaker);
