#include "server/world/sessions/events.h"

enum {
    KEPT_CAPACITY = 64 * 1024 /* bytes: a queue that a burst made larger is given back */
};

const char *const CAIRN_EVENT_NAMES[] = {"contact_begin", "contact_end", "sensor_enter",
                                         "sensor_leave",  "sleep",       "wake",
                                         "joint_broken",  "left_world",  NULL};

/* The keys of a body's id and of its name. */
typedef struct role {
    const char *id, *name;
} role;

typedef struct event_layout {
    cairn_event_type type;
    role a, b;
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
};

static void write_body(cairn_map_writer *map, const cairn_stage *stage, role keys, cairn_id id)
{
    cairn_name storage;
    if (keys.id && id != CAIRN_NO_ID) {
        cairn_write_uint(cairn_map_key(map, keys.id), id);
        cairn_map_put_name(map, keys.name, cairn_stage_name_of(stage, id, &storage));
    }
}

static void write_event(cairn_buffer *out, const cairn_stage *stage, size_t kind,
                        const cairn_event *event)
{
    cairn_map_writer map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_EVENT_NAMES[kind]);
    cairn_write_uint(cairn_map_key(&map, "tick"), stage->tick);
    write_body(&map, stage, LAYOUTS[kind].a, event->a);
    write_body(&map, stage, LAYOUTS[kind].b, event->b);
    if (event->type == CAIRN_EVENT_CONTACT_BEGIN) {
        cairn_write_position(cairn_map_key(&map, "point"), event->point);
        cairn_write_vec3(cairn_map_key(&map, "normal"), event->normal);
        cairn_write_float(cairn_map_key(&map, "impulse"), event->impulse);
    } else if (event->type == CAIRN_EVENT_JOINT_BROKEN) {
        const cairn_stage_joint *joint = cairn_stage_joint_by_id(stage, event->joint);
        cairn_write_uint(cairn_map_key(&map, "joint"), event->joint);
        cairn_map_put_name(&map, "joint_name", cairn_text_of(joint ? joint->name : NULL));
        cairn_write_float(cairn_map_key(&map, "force"), event->impulse);
    } else if (event->type == CAIRN_EVENT_LEFT_WORLD) {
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
static void enqueue(cairn_audience *audience, cairn_subscriber *subscriber)
{
    const cairn_buffer *item = &audience->item;
    if (subscriber->lost > 0 || subscriber->items.size + item->size > audience->max_bytes) {
        subscriber->lost++;
        audience->lost++;
        return;
    }
    cairn_buffer_append(&subscriber->items, item->data, item->size);
    subscriber->count++;
}

static void hear(void *context, const cairn_stage *stage, const cairn_event *event)
{
    cairn_audience *audience = context;
    size_t kind = 0;
    while (kind < CAIRN_COUNT_OF(LAYOUTS) && LAYOUTS[kind].type != event->type) {
        kind++;
    }
    cairn_buffer_clear(&audience->item);
    for (uint32_t i = 0; kind < CAIRN_COUNT_OF(LAYOUTS) && i < audience->subscribers.count; i++) {
        cairn_subscriber *subscriber = &audience->subscribers.items[i];
        if (wants(&subscriber->subscription, kind, event)) {
            if (audience->item.size == 0) {
                write_event(&audience->item, stage, kind, event);
            }
            enqueue(audience, subscriber);
        }
    }
}

void cairn_audience_attend(cairn_audience *audience, cairn_stage *stage)
{
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < audience->subscribers.count; i++) {
        wanted |= audience->subscribers.items[i].subscription.types;
    }
    uint32_t selected = 0;
    for (size_t kind = 0; kind < CAIRN_COUNT_OF(LAYOUTS); kind++) {
        selected |= (wanted >> kind & 1) << LAYOUTS[kind].type;
    }
    cairn_physics_select_events(stage->physics, selected);
    stage->listener = selected != 0 ? hear : NULL;
    stage->listener_context = audience;
}

cairn_subscriber *cairn_audience_find(const cairn_audience *audience, cairn_id client)
{
    for (uint32_t i = 0; i < audience->subscribers.count; i++) {
        if (audience->subscribers.items[i].client == client) {
            return &audience->subscribers.items[i];
        }
    }
    return NULL;
}

void cairn_audience_subscribe(cairn_audience *audience, cairn_id client,
                              cairn_subscription subscription)
{
    cairn_subscriber *subscriber = cairn_audience_find(audience, client);
    if (!subscriber) {
        cairn_array_push(&audience->subscribers, (cairn_subscriber){.client = client});
        subscriber = &audience->subscribers.items[audience->subscribers.count - 1];
    }
    cairn_index_map_free(&subscriber->subscription.bodies);
    subscriber->subscription = subscription;
    if (subscription.types == 0 && subscriber->count == 0 && subscriber->lost == 0) {
        cairn_audience_remove(audience, client);
    }
}

void cairn_audience_remove(cairn_audience *audience, cairn_id client)
{
    cairn_subscriber *subscriber = cairn_audience_find(audience, client);
    if (subscriber) {
        cairn_index_map_free(&subscriber->subscription.bodies);
        cairn_buffer_free(&subscriber->items);
        cairn_array_swap_remove(&audience->subscribers, subscriber - audience->subscribers.items);
    }
}

static void confess_loss(cairn_subscriber *subscriber, uint64_t tick)
{
    cairn_map_writer map = cairn_map_open(&subscriber->items);
    cairn_write_string(cairn_map_key(&map, "type"), "overflow");
    cairn_write_uint(cairn_map_key(&map, "tick"), tick);
    cairn_write_uint(cairn_map_key(&map, "lost"), subscriber->lost);
    cairn_map_close(&map);
    subscriber->count++;
    subscriber->lost = 0;
}

void cairn_audience_deliver(cairn_audience *audience, uint64_t tick, cairn_event_sink *sink,
                            void *context)
{
    for (uint32_t i = audience->subscribers.count; i-- > 0;) {
        cairn_subscriber *subscriber = &audience->subscribers.items[i];
        if (subscriber->lost > 0) {
            confess_loss(subscriber, tick);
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
            cairn_audience_remove(audience, subscriber->client);
        } else if (subscriber->items.capacity > KEPT_CAPACITY) {
            cairn_buffer_free(&subscriber->items);
        }
    }
}

void cairn_audience_free(cairn_audience *audience)
{
    while (audience->subscribers.count > 0) {
        cairn_audience_remove(audience, audience->subscribers.items[0].client);
    }
    cairn_array_free(&audience->subscribers);
    cairn_buffer_free(&audience->item);
}
