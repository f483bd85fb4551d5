/* A real client on an injected clock, facing a server that the test plays over a loopback socket.
 * In all JSON here, ' stands for ".
 */
#pragma once

#include "proto/stream/frame.h"
#include "tests/client/lib/model/world.h"

#include <cairn/client.h>

typedef struct cairn_stage {
    double now;          /* the client's clock */
    double reading_cost; /* by which it moves on whenever it is read */
    cairn_client *client;
    char address[32];
    int listener;
    int peer;               /* -1 without a connection */
    struct uv_loop_s *loop; /* the options'; it is run instead of polling */
    cairn_buffer inbox;
    cairn_buffer out; /* for cairn_stage_deliver */
    cairn_buffer heard;
} cairn_stage;

/* Listens, and makes the client. Its `user` is the stage, and `server` is only a host, or NULL. */
void cairn_stage_open(cairn_stage *stage, cairn_client_options options);
void cairn_stage_close(cairn_stage *stage);

/* Takes the client's next connection, and gives its hello as JSON. */
const char *cairn_stage_accept(cairn_stage *stage);

/* Closes the server's end, and polls until the client has noticed. */
void cairn_stage_hang_up(cairn_stage *stage);

/* Sends `out`, and polls until the client has read it all or has hung up. */
void cairn_stage_deliver(cairn_stage *stage);

/* Delivers a message written as JSON. */
void cairn_stage_say(cairn_stage *stage, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Opens, accepts, and says a welcome of 60 ticks and 30 states a second. */
void cairn_stage_open_welcomed(cairn_stage *stage, cairn_client_options options);
void cairn_stage_welcome(cairn_stage *stage);

/* The client's next message of a type, as JSON. Valid until the next call. */
const char *cairn_stage_hear(cairn_stage *stage, const char *type);

/* Says a full plain state at a tick of epoch 1, with body 1, "ball", at x. */
void cairn_stage_say_ball(cairn_stage *stage, int tick, double x);

/* Moves the clock to the client's next attempt, and accepts it. */
void cairn_stage_accept_retry(cairn_stage *stage);

static inline const cairn_client_info *cairn_stage_info(const cairn_stage *stage)
{
    return cairn_client_get_info(stage->client);
}

/* Appends JSON as msgpack. */
void cairn_stage_pack(const char *json, cairn_buffer *out);
