#include "server/world/clients/events.h"

enum {
    KEPT_CAPACITY = 64 * 1024 /* bytes: a queue that a burst made larger is given back */
};

const char *const CAIRN_EVENT_NAMES[] = {"contact_begin",
                                         "contact_end",
                                         "sensor_enter",
                                         "sensor_leave",
                                         "sleep",
                                         "wake",
                                         "joint_broken",
                                         "left_world",
                                         "diverged",
                                         "client_join",
                                         "client_leave",
                                         "message",
                                         NULL};

/* The keys of a body's id and of its name. */
typedef struct body_keys {
    const char *id, *name;
} body_keys;

typedef struct event_layout {
    cairn_event_type type;
    body_keys a, b;
} event_layout;

/* In the order of CAIRN_EVENT_NAMES. */
static const event_layout LAYOUTS[] = {
    {CAIRN_EVENT_CONTACT_BEGIN, {"a", "a_name"}, {"b", "b_name"}},
    {CAIRN_EVENT_CONTACT_END, {"a", "a_name"}, {"b", "b_name"}},
    {CAIRN_EVENT_SENSOR_ENTER, {"sensor", "sensor_name"}, {"body", "body_name"}},
    {CAIRN_EVENT_SENSOR_LEAVE, {"sensor", "sensor_name"}, {"body", "body_name"}},
    {CAIRN_EVENT_SLEEP, {"body", "body_name"}, {NULL, NULL}},
    {CAIRN_EVENT_WAKE, {"body", "body_name"}, {NULL, NULL}},
    {CAIRN_EVENT_JOINT_BROKEN, {"a", "a_name"}, {"b", "b_name"}},
    {CAIRN_EVENT_LEFT_WORLD, {"body", "body_name"}, {NULL, NULL}},
    {CAIRN_EVENT_DIVERGED, {"body", "body_name"}, {NULL, NULL}},
};

_Static_assert(CAIRN_COUNT_OF(LAYOUTS) == CAIRN_EVENT_CLIENT_JOIN,
               "the events about clients follow");

static void write_body(cairn_map_builder *map, const cairn_simulation *sim, body_keys keys,
                       cairn_id id)
{
    cairn_name storage;
    if (keys.id && id != CAIRN_NO_ID) {
        cairn_write_uint(cairn_map_key(map, keys.id), id);
        cairn_map_put_name(map, keys.name, cairn_simulation_name_of(sim, id, &storage));
    }
}

static void write_event(cairn_buffer *out, const cairn_simulation *sim, size_t kind,
                        const cairn_event *event)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_EVENT_NAMES[kind]);
    cairn_write_uint(cairn_map_key(&map, "tick"), sim->tick);
    write_body(&map, sim, LAYOUTS[kind].a, event->a);
    write_body(&map, sim, LAYOUTS[kind].b, event->b);
    if (event->type == CAIRN_EVENT_CONTACT_BEGIN) {
        cairn_write_position(cairn_map_key(&map, "point"), event->point);
        cairn_write_vec3(cairn_map_key(&map, "normal"), event->normal);
        cairn_write_float(cairn_map_key(&map, "impulse"), event->impulse);
    } else if (event->type == CAIRN_EVENT_JOINT_BROKEN) {
        const cairn_simulation_joint *joint = cairn_simulation_joint_by_id(sim, event->joint);
        cairn_write_uint(cairn_map_key(&map, "joint"), event->joint);
        cairn_map_put_name(&map, "joint_name", cairn_text_of(joint ? joint->name : NULL));
        cairn_write_float(cairn_map_key(&map, "force"), event->impulse);
    } else if (event->type == CAIRN_EVENT_LEFT_WORLD || event->type == CAIRN_EVENT_DIVERGED) {
        cairn_write_position(cairn_map_key(&map, "point"), event->point);
    }
    cairn_map_close(&map);
}

static bool wants(const cairn_subscription *subscription, size_t kind, const cairn_event *event)
{
    if (!(subscription->types >> kind & 1) ||
        (event->type == CAIRN_EVENT_CONTACT_BEGIN && event->impulse < subscription->min_impulse)) {
        return false;
    }
    return !subscription->has_bodies ||
           cairn_index_map_get(&subscription->bodies, event->a) != CAIRN_NO_INDEX ||
           cairn_index_map_get(&subscription->bodies, event->b) != CAIRN_NO_INDEX;
}

/* After the first loss all are lost, so that the gap is at one place. */
static void enqueue(cairn_event_bus *bus, cairn_subscriber *subscriber, cairn_bytes item)
{
    if (subscriber->lost > 0 || subscriber->items.size + item.size > bus->max_bytes) {
        subscriber->lost++;
        bus->lost++;
        return;
    }
    cairn_buffer_append(&subscriber->items, item.data, item.size);
    subscriber->count++;
}

static void on_event(void *context, const cairn_simulation *sim, const cairn_event *event)
{
    cairn_event_bus *bus = context;
    size_t kind = 0;
    while (kind < CAIRN_COUNT_OF(LAYOUTS) && LAYOUTS[kind].type != event->type) {
        kind++;
    }
    cairn_buffer_clear(&bus->item);
    for (uint32_t i = 0; kind < CAIRN_COUNT_OF(LAYOUTS) && i < bus->subscribers.count; i++) {
        cairn_subscriber *subscriber = &bus->subscribers.items[i];
        const cairn_sight *sight = &subscriber->subscription.sight;
        if (wants(&subscriber->subscription, kind, event) &&
            cairn_sight_shows(sight, sim, event->a) && cairn_sight_shows(sight, sim, event->b)) {
            if (bus->item.size == 0) {
                write_event(&bus->item, sim, kind, event);
            }
            enqueue(bus, subscriber, cairn_buffer_bytes(&bus->item));
        }
    }
}

void cairn_event_bus_attach(cairn_event_bus *bus, cairn_simulation *sim)
{
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < bus->subscribers.count; i++) {
        wanted |= bus->subscribers.items[i].subscription.types;
    }
    uint32_t selected = 0;
    for (size_t kind = 0; kind < CAIRN_COUNT_OF(LAYOUTS); kind++) {
        selected |= (wanted >> kind & 1) << LAYOUTS[kind].type;
    }
    cairn_physics_select_events(sim->physics, selected);
    sim->listener = selected != 0 ? on_event : NULL;
    sim->listener_context = bus;
}

cairn_subscriber *cairn_event_bus_find(const cairn_event_bus *bus, cairn_id client)
{
    const uint32_t index = cairn_index_map_get(&bus->by_client, client);
    return index != CAIRN_NO_INDEX ? &bus->subscribers.items[index] : NULL;
}

void cairn_event_bus_post(cairn_event_bus *bus, cairn_roster_event type, cairn_bytes item,
                          cairn_audience audience)
{
    const bool is_for_one = audience.only != CAIRN_NO_ID;
    for (uint32_t i = is_for_one ? cairn_index_map_get(&bus->by_client, audience.only) : 0;
         i < bus->subscribers.count; i++) {
        const cairn_subscription *subscription = &bus->subscribers.items[i].subscription;
        if (subscription->types >> type & 1 &&
            (subscription->has_control || !audience.needs_control)) {
            enqueue(bus, &bus->subscribers.items[i], item);
        }
        if (is_for_one) {
            break;
        }
    }
}

void cairn_event_bus_subscribe(cairn_event_bus *bus, cairn_id client,
                               cairn_subscription subscription)
{
    cairn_subscriber *subscriber = cairn_event_bus_find(bus, client);
    if (!subscriber) {
        cairn_index_map_put(&bus->by_client, client, bus->subscribers.count);
        cairn_array_push(&bus->subscribers, (cairn_subscriber){.client = client});
        subscriber = &bus->subscribers.items[bus->subscribers.count - 1];
    }
    cairn_index_map_free(&subscriber->subscription.bodies);
    subscriber->subscription = subscription;
    if (subscription.types == 0 && subscriber->count == 0 && subscriber->lost == 0) {
        cairn_event_bus_remove(bus, client);
    }
}

void cairn_event_bus_remove(cairn_event_bus *bus, cairn_id client)
{
    cairn_subscriber *subscriber = cairn_event_bus_find(bus, client);
    if (subscriber) {
        cairn_index_map_free(&subscriber->subscription.bodies);
        cairn_buffer_free(&subscriber->items);
        const uint32_t index = (uint32_t)(subscriber - bus->subscribers.items);
        cairn_index_map_put(&bus->by_client,
                            bus->subscribers.items[bus->subscribers.count - 1].client, index);
        cairn_index_map_remove(&bus->by_client, client);
        cairn_array_swap_remove(&bus->subscribers, index);
    }
}

static void append_overflow(cairn_subscriber *subscriber, uint64_t tick)
{
    cairn_map_builder map = cairn_map_open(&subscriber->items);
    cairn_write_string(cairn_map_key(&map, "type"), "overflow");
    cairn_write_uint(cairn_map_key(&map, "tick"), tick);
    cairn_write_uint(cairn_map_key(&map, "lost"), subscriber->lost);
    cairn_map_close(&map);
    subscriber->count++;
    subscriber->lost = 0;
}

void cairn_event_bus_deliver(cairn_event_bus *bus, uint64_t tick, cairn_event_sink *sink,
                             void *context)
{
    for (uint32_t i = bus->subscribers.count; i-- > 0;) {
        cairn_subscriber *subscriber = &bus->subscribers.items[i];
        if (subscriber->lost > 0) {
            append_overflow(subscriber, tick);
        }
        if (subscriber->items.failed) {
            cairn_out_of_memory();
        }
        if (subscriber->count > 0) {
            sink(context, subscriber->client, cairn_buffer_bytes(&subscriber->items),
                 subscriber->count);
        }
        subscriber->count = 0;
        cairn_buffer_clear(&subscriber->items);
        if (subscriber->subscription.types == 0) {
            cairn_event_bus_remove(bus, subscriber->client);
        } else if (subscriber->items.capacity > KEPT_CAPACITY) {
            cairn_buffer_free(&subscriber->items);
        }
    }
}

void cairn_event_bus_free(cairn_event_bus *bus)
{
    while (bus->subscribers.count > 0) {
        cairn_event_bus_remove(bus, bus->subscribers.items[0].client);
    }
    cairn_array_free(&bus->subscribers);
    cairn_index_map_free(&bus->by_client);
    cairn_buffer_free(&bus->item);
}
