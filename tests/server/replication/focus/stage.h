/* A made-up world, the views of it, and their clients, with no thread, socket or real clock. The
 * tests and the benchmark share it. */
#pragma once

#include "proto/stream/decoder.h"
#include "server/replication/focus/views.h"

enum {
    STAGE_TICK_RATE = 60,
    STAGE_SEND_RATE = 30,
};

typedef struct stage_body {
    bool exists;
    cairn_pose pose;
    double half_size; /* of a cube */
    uint32_t padding; /* bytes in its shape, which make that a large one */
    uint32_t layers;
    const char *name, *owner; /* may be NULL */
    bool is_static, asleep;
} stage_body;

typedef struct stage_client {
    cairn_view_link *link;
    cairn_decoder *decoder; /* NULL if it only counts */
    cairn_buffer *copy;     /* gets its frames, unless it is NULL */
    bool is_stalled;        /* it takes no states */
    uint64_t states, full_states, hashes, bytes;
    cairn_state_header header; /* of its last state */
    /* May be NULL. */
    void (*on_state)(struct stage_client *client, const cairn_changes *changes);
    void *context;
} stage_client;

typedef struct stage {
    cairn_world_stream stream;
    cairn_rate_ladder ladder;
    cairn_encoder *encoder;
    cairn_views *views;
    CAIRN_ARRAY(stage_body) bodies; /* by id; 0 is unused */
    cairn_changes changes;          /* of the next tick */
    CAIRN_ARRAY(stage_client *) clients;
    uint64_t tick;
    double now;
} stage;

stage *stage_create(void);
void stage_destroy(stage *world);

cairn_id stage_add(stage *world, stage_body body);

/* Each sends what the caller has changed in the body. */
void stage_redefine(stage *world, cairn_id id);
void stage_move(stage *world, cairn_id id, uint32_t flags);

void stage_remove(stage *world, cairn_id id);

/* Begins an epoch, with the same bodies. */
void stage_restart(stage *world);

/* The stage owns it. With no layers in its sight, it sees the default one. */
stage_client *stage_join(stage *world, cairn_view_request request, cairn_focus focus);

/* The three parts of a tick. The first gives the encoder the changes, the second makes the states
 * that are due, and the third has the clients read them. A state that cannot be read, or does not
 * match its hash, ends the process. */
void stage_apply(stage *world);
void stage_encode(stage *world);
void stage_deliver(stage *world);

/* All three, that many times. */
void stage_step(stage *world, uint32_t ticks);

static inline cairn_focus stage_focus_at(double x, double z, double radius)
{
    return (cairn_focus){radius, true, {x, 0, z}};
}

static inline stage_body stage_cube_at(double x, double y, double z)
{
    return (stage_body){.pose = {{x, y, z}, CAIRN_QUAT_IDENTITY}, .half_size = 0.5, .layers = 1};
}
