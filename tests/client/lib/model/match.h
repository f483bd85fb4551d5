/* One player on a simulated link and clock, between the real world, input buffer and encoder on one
 * side, and the library's receiver and controller on the other. In all JSON here, ' stands for ".
 */
#pragma once

#include "client/lib/messages/receiver.h"
#include "client/lib/prediction/controller.h"
#include "common/math/random.h"
#include "proto/stream/encoder.h"
#include "server/net/player/input_buffer.h"
#include "server/world/world.h"

#define CAIRN_MATCH_TICK_RATE 60.0
#define CAIRN_MATCH_STATE_RATE 30.0

/* Zero is the default in the last three. */
typedef struct cairn_match_setup {
    const char *bodies; /* JSON maps with commas between; the avatar starts at (0, 0.9, 0) */
    double round_trip;
    double jitter; /* seconds by which each packet may be early or late, in each direction */
    uint64_t seed;
    double frame_rate;  /* 60 */
    double clock_speed; /* of the client's clock: 1 */
    double max_delay;
} cairn_match_setup;

/* One direction of the link. As in TCP, nothing overtakes. */
typedef struct cairn_match_pipe {
    CAIRN_ARRAY(struct cairn_match_packet {
        double due;
        cairn_buffer bytes;
    })
    packets;
    uint32_t next;
} cairn_match_pipe;

typedef struct cairn_match {
    cairn_match_setup setup;
    cairn_random random;
    double now, next_tick, next_frame;
    cairn_match_pipe up, down;

    cairn_world *world;
    cairn_encoder *encoder;
    cairn_tier *tier;
    cairn_changes changes;
    cairn_input_buffer inputs;
    uint64_t ticks; /* of the server's clock, paused or not */
    double dropped_seconds;

    cairn_receiver receiver;
    cairn_controller controller;
    CAIRN_ARRAY(double) corrections; /* metres, for each replay */
    double predicting_seconds;       /* of the processor's time */
} cairn_match;

/* The caller must not move it. It has run until the player stands still, predicted. */
void cairn_match_open(cairn_match *match, cairn_match_setup setup);
void cairn_match_close(cairn_match *match);

/* Runs until the client's next frame, and gives the player's body in it. */
const cairn_client_body *cairn_match_frame(cairn_match *match);
const cairn_client_body *cairn_match_run(cairn_match *match, double seconds);

/* From the next frame on, as a game sets it between its poll and its sample. */
void cairn_match_walk(cairn_match *match, float x, float z, bool jump);

/* A referee's command, applied at once. False if it was refused. */
bool cairn_match_command(cairn_match *match, const char *json);

void cairn_match_stall_server(cairn_match *match, double seconds);
void cairn_match_stall_client(cairn_match *match, double seconds);

/* The player's position on the server. */
cairn_position cairn_match_truth(const cairn_match *match);

/* A body of the last frame. */
const cairn_client_body *cairn_match_find(const cairn_match *match, const char *name);

/* The correction that this share of them do not exceed. */
double cairn_match_correction(cairn_match *match, double share);

/* A walled yard of turned static bodies, none of them on the stream's grid: stairs, a long ramp,
 * pillars, a rock and a mesh. */
extern const char CAIRN_MATCH_YARD[];

/* Walks at random: it turns all the time, and now and then stops, swerves or jumps. */
void cairn_match_wander(cairn_match *match, double seconds);
