/* The relay's backend: a thread that decodes the server's states and publishes their changes. */
#pragma once

#include "server/relay/forwarder.h"

typedef struct cairn_relay_config {
    cairn_url server;
    const char *ca_file; /* NULL for the system's certificates */
    cairn_token token;
    double rate;    /* Hz to ask for; 0 for the server's send rate */
    double timeout; /* seconds of silence that end a link */
    cairn_forward_limits forward_limits;
    cairn_log *log;
    const char *world; /* NULL for the one that the server gives by default */
} cairn_relay_config;

static inline const char *cairn_relay_world(const cairn_relay_config *config)
{
    return config->world ? config->world : CAIRN_DEFAULT_WORLD;
}

typedef struct cairn_relay cairn_relay;

/* NULL on failure. */
cairn_relay *cairn_relay_create(const cairn_relay_config *config, cairn_error *error);

/* For its service, with the relay as the context. */
cairn_route_finder cairn_relay_find_route;

/* The backend for its service. */
cairn_loop_thread *cairn_relay_thread(cairn_relay *relay);

bool cairn_relay_start(cairn_relay *relay, cairn_service *service, cairn_error *error);

/* If the server refuses the token before any link went live, the relay calls
 * cairn_daemon_request_stop. Once its thread has stopped, this gives that reason, or else NULL. */
const cairn_error *cairn_relay_failure(const cairn_relay *relay);

/* Accepts NULL. */
void cairn_relay_destroy(cairn_relay *relay);

/* Any thread may call this. The token serves from the next attempt to connect. */
void cairn_relay_set_token(cairn_relay *relay, const cairn_token *token);

/* The same, for whom it trusts. Takes the context over, and ignores NULL. */
void cairn_relay_set_tls(cairn_relay *relay, cairn_tls_context *tls);

/* Any thread may call these two. The first gives NULL while the world can be reached. */
const char *cairn_relay_why_unready(const cairn_relay *relay);
void cairn_relay_write_metrics(const cairn_relay *relay, cairn_buffer *page);
