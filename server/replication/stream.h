/* One world's stream of states. A replicator encodes it on one thread, and publishes updates to a
 * fan-out on each I/O thread. Nothing here knows a socket, and a process can hold many. */
#pragma once

#include "common/log/log.h"
#include "server/replication/rate_control.h"
#include "server/replication/view_link.h"

/* A channel is one tier in one format, with every layer or only the default one: its viewers all
 * get the same bytes. A last one has no states, and lists the viewers that get their own. */
enum {
    CAIRN_CHANNELS_OF_ALL_LAYERS = CAIRN_MAX_TIERS * CAIRN_VIEW_FORMATS,
    CAIRN_VIEW_CHANNEL = 2 * CAIRN_CHANNELS_OF_ALL_LAYERS,
    CAIRN_CHANNELS,
};

#define CAIRN_DEFAULT_FOCUS_MARGIN 100.0 /* metres */

static inline uint32_t cairn_channel_index(uint32_t tier, cairn_view_format format,
                                           bool hides_layers)
{
    return (hides_layers ? CAIRN_CHANNELS_OF_ALL_LAYERS : 0) + tier * CAIRN_VIEW_FORMATS + format;
}

static inline uint32_t cairn_channel_tier(uint32_t index)
{
    return index % CAIRN_CHANNELS_OF_ALL_LAYERS / CAIRN_VIEW_FORMATS;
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
        CAIRN_UPDATE_VIEWS, /* some view links have new states */
    } kind;
    uint32_t channel;
    cairn_shared_state *state; /* of a state or a keyframe; otherwise NULL */
    cairn_stream_keyframe keyframe;
    cairn_stream_rates rates;
} cairn_stream_update;

/* What the threads share. Zero it, and set the first six members. */
typedef struct cairn_world_stream {
    cairn_log *log;
    void *context;
    /* Must get the update to every fan-out, in order, each with a reference to its state. */
    void (*publish)(void *context, const cairn_stream_update *update);
    /* Called on any thread, to have cairn_replicator_advance run soon. */
    void (*wake_replicator)(void *context);
    double focus_margin; /* metres beyond its radius that a viewer may hold; 0 for the default */
    uint64_t max_view_bytes; /* above this, viewers wait for new cells; 0 for no limit */

    _Atomic uint64_t epoch, tick; /* of the newest changes; their producer sets these */
    _Atomic uint32_t viewers[CAIRN_CHANNELS];
    _Atomic uint64_t keyframes_wanted[CAIRN_CHANNELS]; /* the highest number that is awaited */
    _Atomic double tier_rates[CAIRN_MAX_TIERS];        /* 0 for a tier that does not exist */
    _Atomic uint64_t state_bytes;                      /* of all shared states in memory */
    _Atomic uint64_t states_encoded, keyframes_encoded, skips, replays, demotions, promotions;

    _Atomic(cairn_view_link *) new_views; /* a stack, for the replicator to take up */
    _Atomic uint32_t view_counts[CAIRN_MAX_TIERS];
    _Atomic uint64_t view_bytes; /* of their states in memory */
    _Atomic uint64_t chunks_encoded, keys_encoded, detail_switches, detail_cuts, view_deferrals;
    cairn_log_limiter detail_lines, deferral_lines; /* the replicator's */
} cairn_world_stream;

/* For a stream whose replicator will take up no more. */
static inline void cairn_stream_drop_new_views(cairn_world_stream *stream)
{
    for (cairn_view_link *link = atomic_exchange(&stream->new_views, NULL); link;) {
        cairn_view_link *next = link->next;
        cairn_view_link_release(link);
        link = next;
    }
}
