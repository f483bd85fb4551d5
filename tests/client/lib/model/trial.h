/* A server, a link and a viewer that polls once a frame, all on a simulated clock. */
#pragma once

#include "client/lib/messages/receiver.h"
#include "common/math/random.h"
#include "tests/client/lib/model/world.h"

/* Seconds, but for the skew. Bytes arrive in order, as over TCP. */
typedef struct cairn_trial_link {
    double delay;       /* one way */
    double jitter;      /* the delay varies by up to this, either way */
    double pause;       /* a retransmission holds everything up for this long... */
    double pause_every; /* ...about this often */
    double skew;        /* the share by which the server's clock is fast */
} cairn_trial_link;

typedef struct cairn_trial {
    /* Set these, then start it. All but the world may be changed at any time. */
    cairn_model_world world;
    cairn_trial_link link;
    double frame_rate; /* 60 if it is 0 */
    double step_cost;  /* wall seconds that a step takes */
    cairn_random random;
    void (*on_state)(void *context, const struct cairn_trial *trial); /* may be NULL */
    void *context;

    double wall;
    cairn_receiver receiver;

    /* The server. */
    double woke, next_wake;
    double owed;          /* world time that is not yet stepped */
    double unacked_since; /* INFINITY when the viewer has read everything */
    double ack_arrives;
    bool needs_full;

    /* The link, and the viewer's end of it. */
    CAIRN_ARRAY(struct cairn_trial_packet {
        double arrives;
        cairn_buffer bytes;
    })
    packets;
    double blocked_until, next_pause;
    double polled;
} cairn_trial;

void cairn_trial_start(cairn_trial *trial);
void cairn_trial_free(cairn_trial *trial);

/* Takes in what has arrived. */
void cairn_trial_poll(cairn_trial *trial);

/* Lets one frame's time pass, polls, and samples. */
const cairn_client_frame *cairn_trial_frame(cairn_trial *trial);

/* From now, for that long: the server does not run, the link carries nothing, or the viewer does
 * not run. Only the last makes time pass. */
void cairn_trial_stall(cairn_trial *trial, double seconds);
void cairn_trial_block(cairn_trial *trial, double seconds);
void cairn_trial_freeze(cairn_trial *trial, double seconds);

void cairn_trial_set_rate(cairn_trial *trial, double send_rate);

/* The server's world time now. */
double cairn_trial_world_time(const cairn_trial *trial);

/* Metres from a frame's bodies to where they truly were at the frame's time: the worst. */
double cairn_trial_error(const cairn_trial *trial, const cairn_client_frame *frame);
