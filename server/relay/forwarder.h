/* Forwards viewers' queries to the server, and its replies back. Other commands are refused: the
 * server sees one client, so it would give every viewer the relay's rights, and mix up their grabs,
 * forces and subscriptions. */
#pragma once

#include "server/net/request_queue.h"
#include "server/net/route.h"
#include "server/relay/upstream.h"

enum {
    /* Queries in flight. It is below the server's default --max-pending-commands, so the server
     * keeps reading the relay's acknowledgements. */
    CAIRN_MAX_FORWARDED = 128
};

/* The server answers the relay's queries in order, so these bound what a new one waits behind. */
typedef struct cairn_forward_limits {
    uint32_t per_viewer; /* queries in flight */
    uint32_t costly;     /* in flight for all viewers together. Each may have only one. */
} cairn_forward_limits;

/* A request that has left the queue. They are answered in this order. */
typedef struct cairn_pending_query {
    cairn_backend_request *request; /* NULL for the relay's own probe */
    cairn_error *refusal;           /* owned; NULL if the server is to answer */
    bool is_status;
    bool is_focus;    /* the server is asked only whether the viewer can see its body */
    bool is_accepted; /* a focus that needs no such question */
} cairn_pending_query;

typedef struct cairn_forwarder {
    cairn_service *service;
    cairn_route *route;
    cairn_upstream *upstream;
    cairn_forward_limits limits;
    cairn_log *log;
    cairn_log_limiter deferral_lines;
    cairn_request_queue *queue;
    cairn_pending_query queries[CAIRN_MAX_FORWARDED]; /* query n is at n modulo the size */
    uint64_t begun, ended;
    uint64_t tick; /* the newest that is known, for refusals */

    bool is_linked;
    bool server_has_layers;
    bool is_probing;
    _Atomic bool reaches_world;          /* through every relay above */
    cairn_document_limits server_limits; /* a message beyond them would cost the relay its link */
    _Atomic uint64_t forwarded, refused, deferred;
} cairn_forwarder;

/* On a zeroed one. Set the first four members before the first request. */
void cairn_forwarder_open(cairn_forwarder *forwarder);
void cairn_forwarder_close(cairn_forwarder *forwarder);

void cairn_forwarder_push(cairn_forwarder *forwarder, cairn_backend_request *request);

/* Starts on as many waiting requests as there is room for. */
void cairn_forwarder_proceed(cairn_forwarder *forwarder);

void cairn_forwarder_note_welcome(cairn_forwarder *forwarder, const cairn_message *welcome);

/* Keeps `reaches_world` up to date. A relay above shows a lost world as a paused one, so when
 * `is_paused_at_relay` this sends a `status` query, which only the world can answer. */
void cairn_forwarder_note_state(cairn_forwarder *forwarder, bool is_paused_at_relay);

bool cairn_forwarder_take_reply(cairn_forwarder *forwarder, const cairn_message *message,
                                cairn_error *error);

/* Refuses the queries under way, and all that come before the next welcome. */
void cairn_forwarder_note_loss(cairn_forwarder *forwarder);
