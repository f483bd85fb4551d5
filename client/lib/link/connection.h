/* The conversation with a server, over as many connections as it takes. */
#pragma once

#include "client/lib/link/backoff.h"
#include "client/lib/link/meter.h"
#include "client/lib/link/socket.h"
#include "client/lib/messages/feed.h"
#include "client/lib/messages/requests.h"
#include "client/lib/recording/recorder.h"
#include "client/lib/status.h"
#include "common/os/clock.h"
#include "proto/stream/frame.h"

/* Whoever waits on the socket looks up this often, in seconds. A gap of several such beats shows
 * that the client itself was away, and that what it then reads was not late. */
#define CAIRN_CONNECTION_BEAT 0.05

/* Bytes of commands that may wait for a server that does not read. */
#define CAIRN_MAX_UNSENT ((size_t)64 << 20)

typedef struct cairn_connection_settings {
    cairn_address address;
    cairn_buffer hello; /* a whole frame, which the connection takes over */
    double timeout;
    bool reconnect;
    cairn_clock clock;
} cairn_connection_settings;

/* Of the one TCP connection that is current. */
typedef struct cairn_attempt {
    cairn_frame_reader frames;
    bool welcomed;
    double welcomed_at;
    double heard;   /* when bytes last came, or the attempt began */
    double drained; /* when the socket was last found empty */
    bool ack_owed;
    double acked;     /* when */
    uint64_t unacked; /* bytes */
    double pinged;
    uint64_t ping; /* the stamp that awaits its pong, or 0 */
} cairn_attempt;

typedef struct cairn_connection {
    cairn_connection_settings settings;
    cairn_feed *feed; /* borrowed, as is the next */
    cairn_client_verdict *verdict;
    cairn_socket socket;
    cairn_attempt attempt;
    cairn_requests requests;
    cairn_recorder recorder;
    cairn_backoff backoff;
    double retry_at;

    uint32_t failures; /* in a row */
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
