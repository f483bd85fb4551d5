/* A fair queue of requests for a backend. Each client's stay in order, clients are served
 * round-robin, and each has a quota per round. */
#pragma once

#include "server/net/request.h"

typedef struct cairn_quota {
    uint64_t commands;
    uint64_t work; /* a command may overdraw this, and later rounds then pay it back */
} cairn_quota;

typedef struct cairn_request_queue cairn_request_queue;

/* Neither part of the quota may be zero. */
cairn_request_queue *cairn_request_queue_create(cairn_quota per_round);

/* Frees the requests that still wait. Accepts NULL. */
void cairn_request_queue_destroy(cairn_request_queue *queue);

void cairn_request_queue_push(cairn_request_queue *queue, cairn_backend_request *request);

/* Renews every client's quota. */
void cairn_request_queue_next_round(cairn_request_queue *queue);

typedef struct cairn_turn {
    cairn_backend_request *request; /* NULL if nobody has both a request and some quota */
    bool client_left;               /* so no answer can reach it */
} cairn_turn;

/* End each turn that has a request before the next begins, and push nothing in between. */
cairn_turn cairn_request_queue_begin_turn(cairn_request_queue *queue);

/* A finished request becomes the caller's. An unfinished one comes again at that client's next
 * turn. */
void cairn_request_queue_end_turn(cairn_request_queue *queue, uint64_t work, bool finished);

/* Ends the turn with nothing done. That client waits for the next round. */
void cairn_request_queue_defer_turn(cairn_request_queue *queue);

/* Ends the turn, and the request becomes the caller's, to answer later. That client's other
 * requests wait until it is resumed. */
void cairn_request_queue_suspend_turn(cairn_request_queue *queue, uint64_t work);
void cairn_request_queue_resume(cairn_request_queue *queue, cairn_id client);

/* Whether any client has had a request, and has yet to have the turn of its disconnect. */
bool cairn_request_queue_has_clients(const cairn_request_queue *queue);

/* Any request that waits, or NULL. It becomes the caller's, and the queue is then only fit to be
 * emptied and destroyed. */
cairn_backend_request *cairn_request_queue_take_any(cairn_request_queue *queue);

/* How often a client ran out of quota. */
uint64_t cairn_request_queue_deferrals(const cairn_request_queue *queue);
