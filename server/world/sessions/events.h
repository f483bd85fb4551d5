/* Who has subscribed to which events, and the events that wait for each. */
#pragma once

#include "server/world/stage/stage.h"
#include "server/world/world.h"

/* The types that users can subscribe to, then NULL. */
extern const char *const CAIRN_EVENT_NAMES[];

typedef struct cairn_subscription {
    uint32_t types; /* bits, by place in CAIRN_EVENT_NAMES */
    float min_impulse;
    bool has_bodies;
    cairn_index_map bodies; /* a set of ids */
} cairn_subscription;

typedef struct cairn_subscriber {
    cairn_id client;
    cairn_subscription subscription;
    cairn_buffer items;
    uint32_t count;
    uint64_t lost; /* since the last collection */
} cairn_subscriber;

/* Set `max_bytes`, and leave the rest zeroed. */
typedef struct cairn_audience {
    uint64_t max_bytes; /* that wait for one subscriber */
    CAIRN_ARRAY(cairn_subscriber) subscribers;
    cairn_buffer item; /* scratch */
    uint64_t lost;     /* in all */
} cairn_audience;

/* NULL if the client has not subscribed. */
cairn_subscriber *cairn_audience_find(const cairn_audience *audience, cairn_id client);

/* Takes over the subscription's set. One with no types ends, once its events are collected. */
void cairn_audience_subscribe(cairn_audience *audience, cairn_id client,
                              cairn_subscription subscription);

/* Forgets the client, with the events that wait for it. */
void cairn_audience_remove(cairn_audience *audience, cairn_id client);

/* Has the stage report just the events that someone wants. Call it when either changes. */
void cairn_audience_attend(cairn_audience *audience, cairn_stage *stage);

void cairn_audience_deliver(cairn_audience *audience, uint64_t tick, cairn_event_sink *sink,
                            void *context);

void cairn_audience_free(cairn_audience *audience);
