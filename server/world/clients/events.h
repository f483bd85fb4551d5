/* Who has subscribed to which events, and the events that wait for each. */
#pragma once

#include "server/world/simulation/visibility.h"
#include "server/world/world.h"

/* The types that users can subscribe to, then NULL. */
extern const char *const CAIRN_EVENT_NAMES[];

/* The places in that list of the events about clients. Those before them come from the engine. */
typedef enum cairn_roster_event {
    CAIRN_EVENT_CLIENT_JOIN = 9,
    CAIRN_EVENT_CLIENT_LEAVE,
    CAIRN_EVENT_MESSAGE,
} cairn_roster_event;

/* The first eight, which a subscription that names none gets. Its client may know no others. */
#define CAIRN_DEFAULT_EVENT_TYPES 0xffU

typedef struct cairn_subscription {
    uint32_t types; /* bits, by place in CAIRN_EVENT_NAMES */
    float min_impulse;
    bool has_control;
    cairn_sight sight;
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
typedef struct cairn_event_bus {
    uint64_t max_bytes; /* that wait for one subscriber */
    CAIRN_ARRAY(cairn_subscriber) subscribers;
    cairn_index_map by_client;
    cairn_buffer item; /* scratch */
    uint64_t lost;     /* in all */
} cairn_event_bus;

/* NULL if the client has not subscribed. */
cairn_subscriber *cairn_event_bus_find(const cairn_event_bus *bus, cairn_id client);

/* Takes over the subscription's set. One with no types ends, once its events are collected. */
void cairn_event_bus_subscribe(cairn_event_bus *bus, cairn_id client,
                               cairn_subscription subscription);

/* Forgets the client, with the events that wait for it. */
void cairn_event_bus_remove(cairn_event_bus *bus, cairn_id client);

/* Selects in the engine the events that someone wants. Call it when a subscription changes, or the
 * simulation is replaced. */
void cairn_event_bus_attach(cairn_event_bus *bus, cairn_simulation *sim);

/* Who hears an event about a client, of those who subscribed to it. A zeroed one is all. */
typedef struct cairn_audience {
    cairn_id only; /* unless it is CAIRN_NO_ID */
    bool needs_control;
} cairn_audience;

/* `item` is the event as msgpack. */
void cairn_event_bus_post(cairn_event_bus *bus, cairn_roster_event type, cairn_bytes item,
                          cairn_audience audience);

void cairn_event_bus_deliver(cairn_event_bus *bus, uint64_t tick, cairn_event_sink *sink,
                             void *context);

void cairn_event_bus_free(cairn_event_bus *bus);
