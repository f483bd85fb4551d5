/* The simulated clients, on one libuv loop. None has a timer of its own: the pool polls each in
 * turn, which also spreads their acknowledgements evenly over time. */
#pragma once

#include "client/lib/prediction/controller.h"
#include "client/load/clients/link.h"
#include "client/load/clients/roles.h"
#include "client/load/measure/schedule.h"
#include "client/load/measure/server.h"
#include "client/load/worlds.h"
#include "common/math/random.h"

/* Seconds from one poll of a client to the next. */
#define CAIRN_LOAD_POLL_PERIOD 0.1
/* Seconds between acknowledgements: the two a second that the protocol asks for. */
#define CAIRN_LOAD_ACK_PERIOD 0.5

typedef struct cairn_load_pool cairn_load_pool;
typedef struct cairn_load_bot cairn_load_bot;

/* What a commanding client adds to a viewer. */
typedef struct cairn_load_commander {
    double due; /* when its next command is */
    uint32_t unanswered;
    bool has_marker; /* it has asked for the body that it moves */
} cairn_load_commander;

typedef struct cairn_load_wanderer {
    cairn_position position, goal;
    double due; /* when it next moves; 0 before it has a position */
} cairn_load_wanderer;

typedef struct cairn_load_viewer {
    cairn_load_link link;
    cairn_load_pool *pool;
    cairn_load_assignment assignment;
    bool joined;
    bool has_ever_joined;
    bool will_return; /* it has left on purpose */
    double opened_at;
    double leaves_at; /* if it is a reconnecting one */
    double quota;     /* if it is a slow one: the fraction of a state that it has not yet read */

    cairn_state_header part_header;  /* of the newest message; `full` holds for all its parts */
    cairn_state_header state_header; /* of the newest whole state */
    double state_at;                 /* when that came */
    double check_due;       /* if it is a stopped one: when it next looks for its eviction */
    cairn_decoder *decoder; /* if it verifies */
    cairn_load_commander commander;
    cairn_load_wanderer wanderer;
    cairn_load_bot *bot; /* if it plays */
} cairn_load_viewer;

/* The first viewer also asks for `status`. A connection of the probe's own would take one of the
 * server's places, and so change what is measured. */
typedef struct cairn_load_probe {
    uint32_t unanswered;
    uint32_t answers;
    double due;               /* when it asks next */
    cairn_load_status latest; /* the last answer */
} cairn_load_probe;

/* Client i joins world i, modulo their count. */
typedef struct cairn_load_world {
    cairn_load_world_name name;
    cairn_load_schedule schedule; /* kept by its first viewer */
} cairn_load_world;

struct cairn_load_pool {
    const cairn_load_settings *settings;
    cairn_load_stats *stats;
    cairn_load_window *window; /* in `stats` while the clock runs, and otherwise `warm_up` */
    cairn_load_window warm_up;
    cairn_welcome welcome; /* the first viewer's */

    cairn_load_world *worlds;
    cairn_load_viewer *viewers;
    uint32_t size;
    uint32_t launched;
    uint32_t settled; /* viewers whose first attempt to join is over, either way */
    uint32_t present; /* viewers that have joined, and are still connected */
    CAIRN_ARRAY(cairn_load_viewer *) commanders;
    CAIRN_ARRAY(cairn_load_bot *) bots;
    cairn_load_probe probe;
    cairn_hello hello;                  /* but for the focus */
    CAIRN_ARRAY(cairn_position) places; /* that the foci wander between */

    double ticked_at;
    double awake_since; /* when this process last came out of a freeze of its own */
    double polls_owed;
    uint32_t next_poll;
    cairn_random random;
    cairn_load_network network;
};

static inline cairn_load_world *cairn_load_viewer_world(const cairn_load_viewer *viewer)
{
    const cairn_load_pool *pool = viewer->pool;
    return &pool->worlds[(uint32_t)(viewer - pool->viewers) %
                         cairn_load_world_count(pool->settings)];
}

/* The arguments must outlive it. No client connects yet. */
cairn_load_pool *cairn_load_pool_create(const cairn_load_settings *settings, uint32_t size,
                                        uv_loop_t *loop, const struct addrinfo *endpoint,
                                        cairn_load_stats *stats);

/* Closes every connection, and runs the loop until that is done. */
void cairn_load_pool_destroy(cairn_load_pool *pool);

/* Connects further clients, until `count` have been launched. */
void cairn_load_pool_launch(cairn_load_pool *pool, uint32_t count, double now);

/* Call it every few milliseconds. */
void cairn_load_pool_tick(cairn_load_pool *pool, double now);

void cairn_load_pool_start_clock(cairn_load_pool *pool);

/* Counts the silence of clients that are still waiting for a state, then counts no more. */
void cairn_load_pool_stop_clock(cairn_load_pool *pool, double now);
