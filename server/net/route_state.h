/* The inside of a route. Private to server/net. */
#pragma once

#include "server/net/route.h"
#include "server/net/shared.h"
#include "server/replication/fanout.h"
#include "server/replication/replicator.h"

/* The part of a route that belongs to one worker. */
typedef struct cairn_route_fanout {
    cairn_fanout fanout;
    cairn_list_node in_use;    /* linked while it may hold states */
    cairn_list_node unvisited; /* linked while some viewer has not been offered the newest state */
    _Atomic uint64_t bytes_sent; /* only its worker writes it */
} cairn_route_fanout;

struct cairn_route {
    cairn_service_shared *shared;
    cairn_route_config config;
    cairn_loop_thread *encoder;
    cairn_list_node node; /* in shared->routes */
    _Atomic uint32_t references;
    pthread_mutex_t lock; /* guards `is_closed`, and is held while a request is posted */
    bool is_closed;
    bool is_described; /* the backend's */

    cairn_world_stream stream;
    _Atomic uint32_t unencoded_changes;
    _Atomic uint32_t clients;

    /* The encoder thread's. */
    cairn_replicator *replicator; /* NULL before the first description, and once it is closed */
    cairn_list_node watched;      /* linked while it may have viewers */
    bool is_suspended;

    cairn_route_fanout fanouts[]; /* one for each worker */
};

/* Adds the counts of one stream. */
void cairn_stream_totals_add(cairn_stream_totals *totals, const cairn_world_stream *stream);

/* Whatever its references. For when the service's threads have ended. */
void cairn_route_destroy(cairn_route *route);
