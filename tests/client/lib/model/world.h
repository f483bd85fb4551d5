/* A stand-in for a server's world, whose bodies follow known paths. Its states come from the real
 * encoder, so a client can be judged against the truth. */
#pragma once

#include "proto/stream/encoder.h"

typedef struct cairn_model_body {
    cairn_pose pose;
    bool absent;
    bool asleep;
    uint32_t jumps; /* grows with each teleport */
} cairn_model_body;

/* Where the body with an index is at a world time. Its id is one more, and its name "body.INDEX".
 * `body` comes in at the origin, unturned. */
typedef void cairn_model_path(uint32_t index, double time, cairn_model_body *body);

typedef struct cairn_model_world {
    /* Set these, then start it. Zero gives one body, at 60 ticks and 30 states a second. */
    cairn_model_path *path;
    uint32_t count;
    double tick_rate, send_rate;
    bool measures_spins; /* as a relay does. Otherwise no body has one. */
    bool is_format_1;    /* as a server of release 0.1.0 sends */
    cairn_vec3 center;   /* every body's `center_of_mass` */

    /* Change these at any time. */
    uint64_t tick;
    bool paused;
    double dropped_seconds;

    uint64_t epoch;
    bool is_new;
    cairn_model_body *bodies;
    cairn_changes changes;
    cairn_encoder *encoder;
    cairn_tier *tier;
} cairn_model_world;

void cairn_model_world_start(cairn_model_world *world);
void cairn_model_world_free(cairn_model_world *world);

cairn_model_body cairn_model_world_truth(const cairn_model_world *world, uint32_t index,
                                         double time);

/* Appends a welcome that offers no ping. */
void cairn_model_world_welcome(const cairn_model_world *world, cairn_buffer *out);

/* Appends a full state. False if the stream is between two states, and cannot be joined. */
bool cairn_model_world_join(cairn_model_world *world, cairn_buffer *out);

/* Takes that many steps unless it is paused, and appends a state if one is due. */
void cairn_model_world_step(cairn_model_world *world, uint32_t ticks, double now,
                            cairn_buffer *out);

/* The next step sends tick 0 of a new epoch. */
void cairn_model_world_reset(cairn_model_world *world);

/* Moves to another tier, which must then be joined. */
void cairn_model_world_set_rate(cairn_model_world *world, double send_rate, double now);

/* At 1 m/s along x, so that its x is the world's time. */
cairn_model_path cairn_model_walk;
