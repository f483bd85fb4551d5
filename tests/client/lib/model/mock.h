/* A real client on an injected clock, facing a server that the test plays over a loopback socket.
 * In all JSON here, ' stands for ".
 */
#pragma once

#include "proto/stream/frame.h"
#include "tests/client/lib/model/world.h"

#include <cairn/client.h>

typedef struct cairn_mock {
    double now;          /* the client's clock */
    double reading_cost; /* by which it moves on whenever it is read */
    cairn_client *client;
    char address[32];
    int listener;
    int peer;               /* -1 without a connection */
    struct uv_loop_s *loop; /* the options'; it is run instead of polling */
    cairn_buffer inbox;
    cairn_buffer out; /* for cairn_mock_deliver */
    cairn_buffer heard;
} cairn_mock;

/* Listens, and makes the client. Its `user` is the mock, and `server` is only a host, or NULL. */
void cairn_mock_open(cairn_mock *mock, cairn_client_options options);
void cairn_mock_close(cairn_mock *mock);

/* Takes the client's next connection, and gives its hello as JSON. */
const char *cairn_mock_accept(cairn_mock *mock);

/* Closes the server's end, and polls until the client has noticed. */
void cairn_mock_hang_up(cairn_mock *mock);

/* Sends `out`, and polls until the client has read it all or has hung up. */
void cairn_mock_deliver(cairn_mock *mock);

/* Delivers a message written as JSON. */
void cairn_mock_send(cairn_mock *mock, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Opens, accepts, and sends a welcome of 60 ticks and 30 states a second. */
void cairn_mock_open_welcomed(cairn_mock *mock, cairn_client_options options);
void cairn_mock_welcome(cairn_mock *mock);

/* The client's next message of a type, as JSON. Valid until the next call. */
const char *cairn_mock_expect(cairn_mock *mock, const char *type);

/* Sends a full plain state at a tick of epoch 1, with body 1, "ball", at x. */
void cairn_mock_send_ball(cairn_mock *mock, int tick, double x);

/* Moves the clock to the client's next attempt, and accepts it. */
void cairn_mock_accept_retry(cairn_mock *mock);

static inline const cairn_client_info *cairn_mock_info(const cairn_mock *mock)
{
    return cairn_client_get_info(mock->client);
}

/* Appends JSON as msgpack. */
void cairn_mock_pack(const char *json, cairn_buffer *out);
