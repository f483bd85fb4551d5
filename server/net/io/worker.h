/* An I/O thread, with its share of the connections. Writing goes in rounds, in which each channel
 * and each queue of turns gets a bounded slice. So a crowd on a slow tier, or one that is joining a
 * large world, delays the others by milliseconds. */
#pragma once

#include "common/containers/index_map.h"
#include "server/net/flow/uptime.h"
#include "server/net/io/channel.h"

enum {
    /* Bytes. Every command in one read is taken, so this is how far a client can overrun its
     * limits. */
    CAIRN_READ_SIZE = 16 * 1024
};

typedef struct cairn_connection cairn_connection;

typedef struct cairn_worker {
    cairn_commons *commons;
    cairn_actor *actor;
    uv_idle_t rounds; /* active while there is something to write */
    uv_timer_t review;
    cairn_uptime uptime;
    double now;        /* `uptime` as last read */
    cairn_rates rates; /* zero until there is a world */

    CAIRN_ARRAY(cairn_connection *) connections;
    cairn_index_map index_of_client;
    cairn_channel channels[CAIRN_CHANNELS];
    cairn_link prompt_turns; /* connections with replies or events to write */
    cairn_link bulk_turns;   /* those with much to write */

    /* Of this round. They are added to the shared counters at its end. */
    uint64_t writes, bytes_sent, states_sent;

    cairn_log_limiter dismissal_lines[CAIRN_DISMISSAL_COUNT], token_lines, pace_lines;
    uint8_t input[CAIRN_READ_SIZE];
} cairn_worker;

/* NULL on failure. The caller starts its actor. */
cairn_worker *cairn_worker_create(cairn_commons *commons, cairn_error *error);

/* Closes its connections. Accepts NULL. */
void cairn_worker_destroy(cairn_worker *worker);

/* The rest is for the worker's own thread. */

/* Each callback from the loop begins with this. */
void cairn_worker_read_clock(cairn_worker *worker);

/* Makes sure that another round comes. */
void cairn_worker_keep_writing(cairn_worker *worker);

static inline const cairn_service_settings *cairn_worker_settings(const cairn_worker *worker)
{
    return &worker->commons->config.settings;
}
