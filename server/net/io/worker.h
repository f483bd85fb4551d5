/* An I/O thread, with its share of the connections. Writing goes in rounds, in which each channel
 * and each queue of turns gets a bounded slice. So a crowd on a slow tier, or one that is joining a
 * large world, delays the others by milliseconds. */
#pragma once

#include "common/containers/index_map.h"
#include "server/net/clamped_clock.h"
#include "server/net/io/channel.h"

enum {
    /* Bytes. Every command in one read is taken, so this is how far a client can overrun its
     * limits. */
    CAIRN_READ_SIZE = 16 * 1024
};

typedef struct cairn_connection cairn_connection;

typedef struct cairn_worker {
    cairn_service_shared *shared;
    cairn_loop_thread *thread;
    uv_idle_t rounds; /* active while there is something to write */
    uv_timer_t review;
    cairn_clamped_clock clock;
    double now;               /* clock as last read */
    cairn_stream_rates rates; /* zero until there is a world */

    CAIRN_ARRAY(cairn_connection *) connections;
    cairn_index_map index_of_client;
    cairn_channel channels[CAIRN_CHANNELS];
    cairn_list_node prompt_turns; /* connections with replies or events to write */
    cairn_list_node bulk_turns;   /* those with much to write */

    /* Of this round. They are added to the shared counters at its end. */
    uint64_t writes, bytes_sent, states_sent;

    cairn_log_limiter refusal_lines[CAIRN_REFUSAL_COUNT], token_lines, pace_lines;
    uint8_t input[CAIRN_READ_SIZE];
} cairn_worker;

/* NULL on failure. The caller starts its thread. */
cairn_worker *cairn_worker_create(cairn_service_shared *shared, cairn_error *error);

/* Closes its connections. Accepts NULL. */
void cairn_worker_destroy(cairn_worker *worker);

/* The rest is for the worker's own thread. */

/* Each callback from the loop begins with this. */
void cairn_worker_read_clock(cairn_worker *worker);

/* Makes sure that another round comes. */
void cairn_worker_keep_writing(cairn_worker *worker);

static inline const cairn_service_settings *cairn_worker_settings(const cairn_worker *worker)
{
    return &worker->shared->config.settings;
}
