/* The library's driver of the follower: moves bytes between it and a socket, hands its messages
 * on, and reports each failure. */
#pragma once

#include "client/lib/link/meter.h"
#include "client/lib/messages/feed.h"
#include "client/lib/messages/requests.h"
#include "client/lib/recording/recorder.h"
#include "client/lib/status.h"
#include "common/os/clock.h"
#include "common/transport/tcp_client.h"
#include "proto/follower/follower.h"

/* Whoever waits on the socket looks up this often, in seconds. A gap of several such beats shows
 * that the client itself was away, and that what it then reads was not late. */
#define CAIRN_CONNECTION_BEAT 0.05

/* Seconds between attempts. The first is quick enough to hide a blip, and the longest keeps a crowd
 * of clients from swamping a server that is starting up. */
#define CAIRN_FIRST_RETRY_SECONDS 0.2
#define CAIRN_LONGEST_RETRY_SECONDS 4.0

typedef struct cairn_connection_settings {
    cairn_address address;
    cairn_buffer hello; /* a whole frame, which the connection takes over */
    double timeout;
    bool reconnect;
    cairn_clock clock;
} cairn_connection_settings;

typedef struct cairn_connection {
    cairn_address address;
    bool reconnect;
    cairn_clock clock;
    cairn_follower_config config;
    cairn_follower follower;
    cairn_feed *feed; /* borrowed, as is the next */
    cairn_client_verdict *verdict;
    cairn_tcp_client socket;
    double drained_at; /* when the socket was last found empty */
    cairn_requests requests;
    cairn_recorder recorder;

    uint32_t welcomes;
    uint64_t news; /* grows when a message arrives or the state changes */
    cairn_meter received;
    double round_trip;
} cairn_connection;

/* Begins the first attempt. Set the recorder's path before the first poll. */
void cairn_connection_start(cairn_connection *connection, cairn_connection_settings settings,
                            cairn_feed *feed, cairn_client_verdict *verdict);

void cairn_connection_poll(cairn_connection *connection);

/* `command` is a checked map. */
cairn_client_code cairn_connection_send(cairn_connection *connection, cairn_bytes command,
                                        uint64_t *request);

/* Ends it for good. */
void cairn_connection_fail(cairn_connection *connection, cairn_client_code code,
                           const char *reason);

/* Takes a zeroed one too. */
void cairn_connection_free(cairn_connection *connection);
