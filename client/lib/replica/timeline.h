/* The jitter buffer: the states that have arrived and are not yet shown, in order. */
#pragma once

#include "client/lib/replica/resampler.h"

/* Lays the ticks of one epoch after another on the timeline, from 0. A zeroed one has seen none. */
typedef struct cairn_timebase {
    bool started;
    uint64_t epoch;
    uint64_t tick; /* the newest */
    double tick_rate;
    double origin; /* where this epoch's tick 0 lies */
} cairn_timebase;

/* Moves on to a state. True if that begins an epoch. Ticks that fall or change rate begin one too,
 * whatever the server says. */
bool cairn_timebase_advance(cairn_timebase *timebase, uint64_t epoch, uint64_t tick,
                            double tick_rate);

static inline double cairn_timebase_at(const cairn_timebase *timebase, uint64_t tick)
{
    return timebase->started ? timebase->origin + (double)tick / timebase->tick_rate : 0;
}

/* Unsampled states are merged into one when there are more than MOST, or more than FEWEST that span
 * more than LONGEST_SECONDS. No playout delay or frame time comes near that. */
enum {
    CAIRN_BACKLOG_MOST = 4096,
    CAIRN_BACKLOG_FEWEST = 16,
    CAIRN_BACKLOG_LONGEST_SECONDS = 10
};

typedef struct cairn_playout_rates {
    double ticks;  /* a second */
    double states; /* a second, while bodies move */
} cairn_playout_rates;

/* A zeroed one, given a budget, is empty. */
typedef struct cairn_timeline {
    cairn_budget budget;
    cairn_client_replica replica;
    cairn_resampler resampler;
    cairn_timebase timebase;
    double dropped_seconds; /* the server's total, as of the newest state */
    bool interrupted;       /* the next state may not follow from the last */
    bool damaged;           /* the replica is not to be trusted */

    cairn_update *first, *last;
    uint32_t count;
    size_t bytes; /* of all but the first */
} cairn_timeline;

/* Queues a state, and gives its timing. The first must be full, and so must one after a failure. */
bool cairn_timeline_add(cairn_timeline *timeline, const cairn_changes *changes,
                        cairn_playout_rates rates, cairn_state_timing *timing, cairn_error *error);

/* Destroys the first update. */
void cairn_timeline_pop(cairn_timeline *timeline);

/* Drops all that waits, and goes back to a timebase that it once had. A full state must follow. */
void cairn_timeline_rewind(cairn_timeline *timeline, cairn_timebase timebase);

void cairn_timeline_free(cairn_timeline *timeline);
