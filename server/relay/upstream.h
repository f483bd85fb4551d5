/* The relay's one connection to its server. It connects again by itself, with backoff and jitter,
 * whenever the link fails or falls silent. It belongs to one loop. */
#pragma once

#include "common/os/address.h"
#include "common/os/token.h"
#include "common/transport/tls.h"
#include "proto/stream/message.h"

#include <uv.h>

typedef struct cairn_upstream_config {
    cairn_address address;
    cairn_tls_context *tls; /* taken over; NULL for no TLS */
    cairn_token token;
    const char *world; /* may be NULL */
    double rate;       /* Hz to ask for; 0 for the server's send rate */
    double timeout;    /* seconds of silence that end a link */

    void *context;
    /* Gets every message but errors, the welcome first. False ends the link, for the reason in
     * `error`. States are acknowledged for it. */
    bool (*on_message)(void *context, const cairn_message *message, cairn_error *error);
    /* A link has ended, or an attempt has failed. Another attempt follows. */
    void (*on_loss)(void *context, const cairn_error *cause);
    /* Input is left unread while this is false. */
    bool (*has_room)(void *context);
} cairn_upstream_config;

typedef struct cairn_upstream cairn_upstream;

/* The first attempt begins when the loop runs. */
cairn_upstream *cairn_upstream_create(uv_loop_t *loop, const cairn_upstream_config *config);

/* For the next attempt. A link that is up stays so. */
void cairn_upstream_set_token(cairn_upstream *upstream, const cairn_token *token);

/* The same, for whom it trusts. Takes the context over. */
void cairn_upstream_set_tls(cairn_upstream *upstream, cairn_tls_context *tls);

/* Takes the frames over. They are lost if the link is down, and then on_loss tells or has told. */
void cairn_upstream_send(cairn_upstream *upstream, cairn_buffer *frames);

/* No callback follows. Destroy it once its loop has ended. */
void cairn_upstream_stop(cairn_upstream *upstream);

/* Accepts NULL. */
void cairn_upstream_destroy(cairn_upstream *upstream);
