/* The messages that a worker gets. */
#pragma once

#include "server/net/flow/shared_state.h"
#include "server/net/shared.h"

/* A full state that is not part of its channel's stream, but from which a client can enter it. */
typedef struct cairn_keyframe {
    cairn_shared_state *state;
    uint64_t number;     /* counts the channel's keyframes, from 1 */
    uint64_t next_state; /* the number of the state that follows it */
    double max_age;      /* seconds for which latecomers share it, though states have followed */
} cairn_keyframe;

typedef struct cairn_stream_rates {
    double tick_rate;
    cairn_rate_ladder ladder;
} cairn_stream_rates;

typedef struct cairn_encoded_reply {
    cairn_buffer frame;
    uint64_t request;
    uint64_t tick;
    size_t request_footprint;
    bool may_withhold;
} cairn_encoded_reply;

typedef struct cairn_event_batch {
    cairn_buffer items;
    uint32_t count;
    uint64_t tick;
} cairn_event_batch;

typedef enum cairn_worker_message_kind {
    /* For the connection `client`. */
    CAIRN_WORKER_ACCEPTED,
    CAIRN_WORKER_REPLY,
    CAIRN_WORKER_EVENTS,
    /* From the hub to every worker, for `channel`. */
    CAIRN_WORKER_STATE,
    CAIRN_WORKER_KEYFRAME,
    CAIRN_WORKER_CHANNEL_ENDED,
    /* From the hub to every worker. */
    CAIRN_WORKER_RATES,
} cairn_worker_message_kind;

/* Owns its socket, its buffer or a hold on its state. */
typedef struct cairn_worker_message {
    cairn_queue_node node;
    cairn_worker_message_kind kind;
    uint32_t channel;
    cairn_id client;
    union {
        int socket;
        cairn_encoded_reply answer;
        cairn_event_batch events;
        cairn_shared_state *state;
        cairn_keyframe keyframe;
        cairn_stream_rates rates;
    };
} cairn_worker_message;

static inline void cairn_worker_message_post(cairn_loop_thread *worker,
                                             const cairn_worker_message *message)
{
    cairn_loop_thread_post(worker, cairn_duplicate(message, sizeof *message));
}
