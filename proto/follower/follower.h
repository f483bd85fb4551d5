/* A client's side of the protocol, with no I/O and no clock: the handshake, framing,
 * acknowledgements, pings, the timeout and the wait between attempts. Its driver owns the socket:
 *
 *     when cairn_follower_should_connect:   cairn_follower_begin, and connect to itinerary.current
 *     when bytes arrive:                    cairn_follower_receive, until it has used them all
 *     several times a second:               cairn_follower_tick
 *     after either:                         send from the front of `output`, and consume that
 *     when anything fails:                  cairn_follower_end, and close the connection
 *
 * Times are seconds on any clock of the driver's that does not run backwards. */
#pragma once

#include "common/math/random.h"
#include "proto/follower/itinerary.h"
#include "proto/stream/decoder.h"
#include "proto/stream/frame.h"

/* Bytes of output that may wait for a server that does not read. */
#define CAIRN_FOLLOWER_MAX_OUTPUT ((size_t)64 << 20)

/* Any number of followers may share one. */
typedef struct cairn_follower_config {
    cairn_buffer hello;           /* a whole frame */
    cairn_document_limits limits; /* of one message */
    double timeout;               /* the silence that ends a connection */
    double ack_interval;
    double ping_interval; /* 0 for no pings */

    /* The wait between attempts doubles from the first to the longest. It starts afresh after a
     * connection that lasted for `stable_after`. */
    double first_retry, longest_retry, stable_after;
} cairn_follower_config;

typedef enum cairn_follower_phase {
    CAIRN_FOLLOWER_IDLE,      /* between attempts */
    CAIRN_FOLLOWER_HANDSHAKE, /* connecting, or waiting for the welcome */
    CAIRN_FOLLOWER_STREAMING,
} cairn_follower_phase;

/* What the server's last words were, if they leave hope of a welcome. */
typedef enum cairn_follower_advice {
    CAIRN_FOLLOWER_NO_ADVICE,
    CAIRN_FOLLOWER_TRY_ELSEWHERE, /* `moved` */
    CAIRN_FOLLOWER_TRY_LATER,     /* `unavailable` */
} cairn_follower_advice;

/* Zero it, then set the first three fields. */
typedef struct cairn_follower {
    const cairn_follower_config *config; /* borrowed */
    cairn_random jitter;
    cairn_itinerary itinerary;

    cairn_follower_phase phase;
    cairn_buffer output;   /* the driver may append commands */
    cairn_welcome welcome; /* the last one */
    cairn_frame_reader frames;
    double phase_began;
    double heard_at; /* a driver that chooses not to read keeps this up to date */

    cairn_state_header header; /* of the newest state message */
    bool owes_ack;
    double ack_due;
    size_t unacked_bytes;

    uint64_t pings; /* sent so far, which is also the last one's stamp */
    bool awaits_pong;
    double pinged_at;

    cairn_follower_advice advice; /* of this attempt */
    uint32_t failures;            /* attempts in a row that got no welcome */
    double retry_ceiling;
    double retry_at;
} cairn_follower;

static inline bool cairn_follower_should_connect(const cairn_follower *follower, double now)
{
    return follower->phase == CAIRN_FOLLOWER_IDLE && now >= follower->retry_at;
}

/* Begins an attempt, and queues the hello. */
void cairn_follower_begin(cairn_follower *follower, double now);

typedef enum cairn_follower_status {
    CAIRN_FOLLOWER_MESSAGE,      /* here is one: call again */
    CAIRN_FOLLOWER_WAITING,      /* all of the input is used */
    CAIRN_FOLLOWER_BAD_STREAM,   /* the peer broke the protocol */
    CAIRN_FOLLOWER_SERVER_ERROR, /* its last words; a code that is not known reads as NONE */
} cairn_follower_status;

/* It points into the input or the follower, and lasts until the next call on either. */
typedef struct cairn_received {
    cairn_message message; /* the driver frees it */
    cairn_bytes payload;
    double round_trip; /* if it is the pong of the last ping; otherwise NaN */
} cairn_received;

/* Takes the next message off the front of `input`. Of known types, the first is a welcome and no
 * other is. The last two statuses set `error`, and the driver must then end the attempt. */
cairn_follower_status cairn_follower_receive(cairn_follower *follower, cairn_bytes *input,
                                             double now, cairn_received *received,
                                             cairn_error *error);

/* The silence that ends this attempt. */
double cairn_follower_timeout(const cairn_follower *follower);

/* Queues the acknowledgement and the ping that are due. False once the timeout has passed. */
bool cairn_follower_tick(cairn_follower *follower, double now);

/* Ends the attempt, frees all that the follower holds, and sets the time and place of the next. */
void cairn_follower_end(cairn_follower *follower, double now);
