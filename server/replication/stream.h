/* One world's stream of states. A replicator encodes it on one thread, and publishes updates to a
 * fan-out on each I/O thread. Nothing here knows a socket, and a process can hold many. */
#pragma once

#include "common/log/log.h"
#include "server/replication/rate_control.h"
#include "server/replication/shared_state.h"

/* A channel is one tier in one encoding: its viewers all get the same bytes. */
#define CAIRN_CHANNELS (CAIRN_MAX_TIERS * CAIRN_ENCODING_COUNT)

static inline uint32_t cairn_channel_index(uint32_t tier, cairn_encoding encoding)
{
    return tier * CAIRN_ENCODING_COUNT + encoding;
}

typedef struct cairn_stream_description {
    cairn_stream_format format;
    double send_rate; /* Hz, of the fastest tier */
} cairn_stream_description;

typedef struct cairn_stream_rates {
    double tick_rate;
    cairn_rate_ladder ladder;
} cairn_stream_rates;

/* A full state outside its channel's sequence, from which a viewer can enter that sequence. */
typedef struct cairn_stream_keyframe {
    cairn_shared_state *state;
    uint64_t number;     /* counts the channel's keyframes, from 1 */
    uint64_t next_state; /* the number of the state that follows it */
    double max_age;      /* seconds for which later joiners may still start from it */
} cairn_stream_keyframe;

typedef struct cairn_stream_update {
    enum {
        CAIRN_UPDATE_STATE,
        CAIRN_UPDATE_KEYFRAME,
        CAIRN_UPDATE_CHANNEL_ENDED, /* uses up a state number, so no viewer goes on across it */
        CAIRN_UPDATE_RATES,
    } kind;
    uint32_t channel;
    cairn_shared_state *state; /* of a state or a keyframe; otherwise NULL */
    cairn_stream_keyframe keyframe;
    cairn_stream_rates rates;
} cairn_stream_update;

/* What the threads share. Zero it, and set the first four members. */
typedef struct cairn_world_stream {
    cairn_log *log;
    void *context;
    /* Must get the update to every fan-out, in order, each with a reference to its state. */
    void (*publish)(void *context, const cairn_stream_update *update);
    /* Called on any thread, to have cairn_replicator_advance run soon. */
    void (*wake_replicator)(void *context);

    _Atomic uint64_t epoch, tick; /* of the newest changes; their producer sets these */
    _Atomic uint32_t viewers[CAIRN_CHANNELS];
    _Atomic uint64_t keyframes_wanted[CAIRN_CHANNELS]; /* the highest number that is awaited */
    _Atomic double tier_rates[CAIRN_MAX_TIERS];        /* 0 for a tier that does not exist */
    _Atomic uint64_t state_bytes;                      /* of all shared states in memory */
    _Atomic uint64_t states_encoded, keyframes_encoded, skips, replays, demotions, promotions;
} cairn_world_stream;
