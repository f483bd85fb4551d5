/* One world as a service knows it: a stream of states out, and its clients' requests in. A route
 * is reference-counted, since connections and messages may outlive its world. */
#pragma once

#include "server/net/service.h"

typedef struct cairn_route_config {
    /* Takes a request over, on any thread, and must not block. Never called once it is closed. */
    void (*post)(void *context, cairn_backend_request *request);
    void *context;
    bool is_large; /* so it is encoded on another thread than the small worlds are */
} cairn_route_config;

/* The caller's reference ends with cairn_route_close, or else with the service. Describe it and
 * publish its first changes before `find_route` gives it out. */
cairn_route *cairn_route_open(cairn_service *service, const cairn_route_config *config);

/* Its clients get the replies that were given so far, and then `cause`. The backend must have
 * stopped using its players' mailboxes. */
void cairn_route_close(cairn_route *route, const cairn_error *cause);

/* ---- For the backend, on one thread at a time ---- */

/* Full changes must follow. If the rates differ from the last ones, clients are told to reconnect.
 */
void cairn_route_describe(cairn_route *route, cairn_stream_description description);

/* False while the encoder is behind. Accumulate changes then, and publish them later. */
bool cairn_route_wants_changes(const cairn_route *route);

/* Takes the changes over, and leaves `changes` zeroed. */
void cairn_route_publish(cairn_route *route, cairn_changes *changes);

/* For a world with no clients whose ticks go on unpublished. A client that joins gets no state
 * until the next changes, so that it never sets its clock by an old tick. */
void cairn_route_suspend(cairn_route *route);

/* ---- For any thread ---- */

cairn_route *cairn_route_retain(cairn_route *route);

/* Accepts NULL. */
void cairn_route_release(cairn_route *route);

/* Gives the request to the backend, or drops it if the route is closed. */
void cairn_route_post(cairn_route *route, cairn_backend_request *request);

typedef struct cairn_route_stats {
    uint64_t clients; /* that were welcomed and are still served */
    uint64_t bytes_sent;
    uint64_t skips;
} cairn_route_stats;

cairn_route_stats cairn_route_get_stats(const cairn_route *route);
