/* The letters that a worker gets. */
#pragma once

#include "server/net/commons.h"
#include "server/net/flow/shared_state.h"

/* A full state that is not part of its channel's stream, but from which a client can enter it. */
typedef struct cairn_keyframe {
    cairn_shared_state *state;
    uint64_t number;     /* counts the channel's keyframes, from 1 */
    uint64_t next_state; /* the number of the state that follows it */
    double shelf_life;   /* seconds for which latecomers share it, though states have followed */
} cairn_keyframe;

typedef struct cairn_rates {
    double tick_rate;
    cairn_ladder ladder;
} cairn_rates;

typedef struct cairn_answer {
    cairn_buffer frame;
    uint64_t request;
    uint64_t tick;
    size_t request_footprint;
    bool may_withhold;
} cairn_answer;

typedef struct cairn_event_batch {
    cairn_buffer items;
    uint32_t count;
    uint64_t tick;
} cairn_event_batch;

typedef enum cairn_mail_kind {
    /* For the connection `client`. */
    CAIRN_MAIL_ARRIVAL,
    CAIRN_MAIL_ANSWER,
    CAIRN_MAIL_EVENTS,
    /* From the hub to every worker, for `channel`. */
    CAIRN_MAIL_STATE,
    CAIRN_MAIL_KEYFRAME,
    CAIRN_MAIL_CHANNEL_ENDED,
    /* From the hub to every worker. */
    CAIRN_MAIL_RATES,
} cairn_mail_kind;

/* Owns its socket, its buffer or a hold on its state. */
typedef struct cairn_mail {
    cairn_letter letter;
    cairn_mail_kind kind;
    uint32_t channel;
    cairn_id client;
    union {
        int socket;
        cairn_answer answer;
        cairn_event_batch events;
        cairn_shared_state *state;
        cairn_keyframe keyframe;
        cairn_rates rates;
    };
} cairn_mail;

static inline void cairn_mail_post(cairn_actor *worker, const cairn_mail *mail)
{
    cairn_actor_post(worker, cairn_duplicate(mail, sizeof *mail));
}
