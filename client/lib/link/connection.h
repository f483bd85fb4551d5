/* The library's driver of the follower: moves bytes between it and a socket, hands its messages
 * on, and reports each failure. */
#pragma once

#include "client/lib/link/meter.h"
#include "client/lib/messages/receiver.h"
#include "client/lib/messages/requests.h"
#include "client/lib/platform/socket.h"
#include "client/lib/platform/system.h"
#include "client/lib/prediction/controller.h"
#include "client/lib/recording/recorder.h"
#include "client/lib/status.h"
#include "proto/follower/follower.h"

/* Seconds between polls while waiting on the socket. A gap of several shows that the client itself
 * was suspended, so that what it then reads was not delayed by the network. */
#define CAIRN_POLL_INTERVAL 0.05

/* Seconds between attempts. The first is quick enough to hide a blip, and the longest keeps a crowd
 * of clients from swamping a server that is starting up. */
#define CAIRN_FIRST_RETRY_SECONDS 0.2
#define CAIRN_LONGEST_RETRY_SECONDS 4.0

typedef struct cairn_client_connection {
    /* Set these, the timeout of `config` and the token before starting it. */
    cairn_url server;
    bool reconnect;
    cairn_clock clock;
    cairn_receiver *receiver; /* borrowed, as is the next */
    cairn_client_health *health;
    cairn_follower_config config;
    cairn_hello hello; /* without the token. Its names are borrowed */

    cairn_buffer token;
    bool
        owes_focus; /* it has changed since the hello of this attempt, and no command has said so */
    cairn_follower follower;
    cairn_socket *socket; /* NULL until it is started */
    bool has_trust;       /* the socket has been told whom to trust */
    double drained_at;    /* when the socket was last found empty */
    cairn_requests requests;
    cairn_buffer held; /* commands that wait for a welcome to confirm the world */
    cairn_recorder recorder;
    cairn_controller controller;

    double started_at;
    uint32_t welcomes;
    uint64_t change_count; /* grows when a message arrives or the state changes */
    cairn_meter received;
    double round_trip;
} cairn_client_connection;

/* Begins the first attempt. Set the recorder's path before the first poll. False if memory ran out.
 */
bool cairn_client_connection_start(cairn_client_connection *connection);

/* For later attempts. A failure is final. */
bool cairn_client_connection_trust(cairn_client_connection *connection, const char *ca_path);

/* For later attempts. It must be UTF-8. False if memory ran out, and then nothing changed. */
bool cairn_client_connection_set_token(cairn_client_connection *connection, cairn_text token);

/* For this connection, and for later attempts. */
cairn_client_code cairn_client_connection_set_focus(cairn_client_connection *connection,
                                                    const cairn_focus *focus, uint64_t *request);

void cairn_client_connection_poll(cairn_client_connection *connection);

/* Seconds until it wants its next poll, if nothing arrives. */
double cairn_client_connection_patience(const cairn_client_connection *connection);

/* Sends a player's inputs that are due, without reading. */
void cairn_client_connection_steer(cairn_client_connection *connection, double now);

/* `command` is a checked map. */
cairn_client_code cairn_client_connection_send(cairn_client_connection *connection,
                                               cairn_bytes command, uint64_t *request);

/* Disconnects, and does not reconnect. */
void cairn_client_connection_fail(cairn_client_connection *connection, cairn_client_code code,
                                  const char *reason);

/* Accepts a zeroed one. */
void cairn_client_connection_free(cairn_client_connection *connection);
