/* Serves streams of changes to many clients, and carries their commands to backends. It knows no
 * world: each has a route (route.h), whose backend is a hosted world in cairn-server, and the
 * upstream link in cairn-relay.
 *
 *     acceptor ──> workers: read and write ──── requests ─────> backend
 *                     ^         ^                                │   │
 *                     │         └────── replies and events ──────┘   │
 *                     └── shared states ── encoders <── changes ─────┘
 *
 * Each is a thread. No function here blocks, except to start and stop. */
#pragma once

#include "common/transport/listener.h"
#include "common/transport/transport.h"
#include "server/net/access.h"
#include "server/net/request.h"
#include "server/net/settings.h"
#include "server/net/web/assets.h"
#include "server/net/web/origin.h"
#include "server/replication/stream.h"

enum {
    CAIRN_MAX_BACKEND_LIMITS = 24
};

typedef struct cairn_route cairn_route;

/* Says where a hello leads. It runs on the workers' threads, so it must not block. It gives a
 * retained route, or NULL and why not. If it leaves the error's code at CAIRN_ERROR_NONE, the
 * client waits for cairn_service_dismiss. */
typedef cairn_route *cairn_route_finder(void *context, const char *world, cairn_id client,
                                        cairn_error *error);

typedef struct cairn_service_config {
    cairn_service_settings settings;
    cairn_access access;
    cairn_log *log;
    const cairn_web_asset *assets;         /* what HTTP requests may fetch; may be NULL */
    const cairn_transport_type *transport; /* of accepted sockets; NULL for TCP */
    cairn_route_finder *find_route;
    void *context;
    const char *default_world; /* for a hello that names none, and the only one that guests see */
    bool has_many_routes;      /* so it has more than one encoder */
    uint32_t open_files;       /* that count as reserved with cairn_service_reserve_file */
    bool hosts_players; /* so backends hear of every client that joins, and the next two count */
    cairn_input_timing input_timing;
    double max_input_rate; /* Hz, from one player */
    /* For the welcome, beside the service's own. The list ends at the first without a name. */
    uint64_t features;
    cairn_named_limit limits[CAIRN_MAX_BACKEND_LIMITS];
} cairn_service_config;

typedef struct cairn_service cairn_service;

/* Takes the listener over, even if it fails, and then gives NULL. Clients are kept waiting until
 * some route has published its first changes. */
cairn_service *cairn_service_start(cairn_listener *listener, const cairn_service_config *config,
                                   cairn_error *error);

/* Closes every connection, and ends the routes that are open. Stop their backends first, and
 * destroy them after: the requests that they are left with go to cairn_request_free. Accepts NULL.
 */
void cairn_service_destroy(cairn_service *service);

/* ---- For backends ---- */

/* For a relay: features that it has because its server does. Later welcomes list them. */
void cairn_service_set_upstream_features(cairn_service *service, uint64_t features);

/* `result` is one msgpack value. If `is_query`, the command changed nothing, so a large result that
 * there is no room for may be turned into a refusal. */
void cairn_service_reply(cairn_service *service, cairn_backend_request *request, uint64_t tick,
                         cairn_bytes result, bool is_query);
void cairn_service_refuse(cairn_service *service, cairn_backend_request *request, uint64_t tick,
                          const cairn_error *refusal);

/* For a join, a disconnect, or a command whose client has left. */
void cairn_service_drop(cairn_service *service, cairn_backend_request *request);

/* Answer a player's join with one of these, before any of its commands. The second ends any
 * client's connection, once it has its replies. */
void cairn_service_welcome_player(cairn_service *service, cairn_id client, cairn_id avatar);
void cairn_service_dismiss(cairn_service *service, cairn_id client, const cairn_error *cause);

/* `items` is `count` msgpack values. They reach the client before any later changes do. */
void cairn_service_send_events(cairn_service *service, cairn_id client, uint64_t tick,
                               cairn_bytes items, uint32_t count);

/* ---- For any thread ---- */

/* Takes room from clients for a file that stays open, such as a journal. False if the limit on
 * descriptors leaves none. */
bool cairn_service_reserve_file(cairn_service *service);
void cairn_service_release_file(cairn_service *service);

/* How many such files, in all, the present clients leave room for. */
uint32_t cairn_service_max_files(const cairn_service *service);

/* For later hellos. Clients that are in keep their rights. */
void cairn_service_set_access(cairn_service *service, const cairn_access *access);

/* For a server of a cluster, and takes both lists over. Later welcomes name some of `servers`.
 * Pages that came from any of `page_hosts` may connect. */
void cairn_service_set_peers(cairn_service *service, cairn_addresses servers,
                             cairn_addresses page_hosts);

/* Reads the certificate and its key again, if there are any, for later connections. After a
 * failure the old ones stay in use. */
bool cairn_service_renew_certificate(cairn_service *service, cairn_error *error);

/* With NULL, for a service that has yet to start, every counter is there at zero. */
void cairn_service_write_metrics(cairn_service *service, cairn_buffer *page);
