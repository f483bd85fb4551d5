#include "client/lib/messages/events.h"

#include "client/lib/messages/values.h"

#include <string.h>

/* An event may come before its state, by an interval at most. One that claims to be further ahead
 * is from an epoch that has ended, and must not hold up the rest. */
#define MAX_LEAD_SECONDS 2.0

typedef struct cairn_queued_event {
    struct cairn_queued_event *next;
    struct cairn_event_gap gap; /* just before it */
    double at;
    size_t size;
    cairn_client_event event;
    char bytes[]; /* the encoded form, then the three names */
} queued_event;

typedef struct event_kind {
    const char *name;
    const char *body, *body_name; /* keys */
    const char *other, *other_name;
} event_kind;

/* In the order of their bits. The last serves any unknown type. */
static const event_kind kinds[] = {
    {"contact_begin", "a", "a_name", "b", "b_name"},
    {"contact_end", "a", "a_name", "b", "b_name"},
    {"sensor_enter", "body", "body_name", "sensor", "sensor_name"},
    {"sensor_leave", "body", "body_name", "sensor", "sensor_name"},
    {"sleep", "body", "body_name", NULL, NULL},
    {"wake", "body", "body_name", NULL, NULL},
    {"joint_broken", "a", "a_name", "b", "b_name"},
    {"left_world", "body", "body_name", NULL, NULL},
    {"client_join", NULL, NULL, NULL, NULL},
    {"client_leave", NULL, NULL, NULL, NULL},
    {"message", NULL, NULL, NULL, NULL},
    {"diverged", "body", "body_name", NULL, NULL},
    {NULL, "body", "body_name", NULL, NULL},
};

const char *cairn_client_event_name(uint32_t bit)
{
    return bit < CAIRN_COUNT_OF(kinds) ? kinds[bit].name : NULL;
}

static const event_kind *kind_of(cairn_client_value item)
{
    const event_kind *kind = kinds;
    while (kind->name && !cairn_encoded_text_is(item, "type", kind->name)) {
        kind++;
    }
    return kind;
}

void cairn_event_queue_miss(cairn_event_queue *queue, uint64_t count)
{
    struct cairn_event_gap *gap = &queue->gap;
    const bool known = count > 0 && (!gap->open || gap->count > 0);
    *gap = (struct cairn_event_gap){true, known ? gap->count + count : 0};
}

static cairn_bytes text_of(cairn_client_value item, const char *key)
{
    size_t size = 0;
    const char *text = cairn_client_value_text(cairn_client_value_get(item, key), &size);
    return (cairn_bytes){(const uint8_t *)text, size};
}

/* Copies to `*end`, which is zeroed, and leaves a NUL. */
static char *keep(char **end, cairn_bytes bytes)
{
    char *start = *end;
    if (bytes.size > 0) {
        memcpy(start, bytes.data, bytes.size);
    }
    *end += bytes.size + 1;
    return start;
}

static cairn_client_event read_event(cairn_client_value item, const event_kind *kind)
{
    return (cairn_client_event){
        .type = kind->name ? 1U << (kind - kinds) : CAIRN_CLIENT_EVENT_UNKNOWN,
        .tick = cairn_encoded_unsigned(item, "tick"),
        .body = cairn_encoded_unsigned(item, kind->body),
        .other = cairn_encoded_unsigned(item, kind->other),
        .joint = cairn_encoded_unsigned(item, "joint"),
        .point = cairn_encoded_vector(item, "point"),
        .normal = cairn_encoded_vector(item, "normal"),
        .impulse = cairn_encoded_number(item, "impulse"),
        .client = cairn_encoded_unsigned(item, "client"),
    };
}

/* NULL if it does not fit. */
static queued_event *copy_event(cairn_client_value item, size_t room)
{
    const event_kind *kind = kind_of(item);
    const cairn_bytes body_name = text_of(item, kind->body_name);
    const cairn_bytes other_name = text_of(item, kind->other_name);
    const cairn_bytes player = text_of(item, "player");
    const size_t size =
        sizeof(queued_event) + item.size + body_name.size + other_name.size + player.size + 4;
    queued_event *queued = size <= room ? calloc(1, size) : NULL;
    if (queued) {
        char *end = queued->bytes;
        queued->size = size;
        queued->event = read_event(item, kind);
        queued->event.encoded.data = (const uint8_t *)keep(&end, cairn_bytes_of_value(item));
        queued->event.encoded.size = item.size;
        queued->event.body_name = keep(&end, body_name);
        queued->event.other_name = keep(&end, other_name);
        queued->event.player = keep(&end, player);
        queued->event.data = cairn_client_value_get(queued->event.encoded, "data");
    }
    return queued;
}

static void add_item(cairn_event_queue *queue, cairn_client_value item,
                     const cairn_timebase *timebase)
{
    if (cairn_encoded_text_is(item, "type", "overflow")) {
        cairn_event_queue_miss(queue, cairn_encoded_unsigned(item, "lost"));
        return;
    }
    queued_event *queued = copy_event(item, queue->limit - queue->bytes);
    if (!queued) {
        cairn_event_queue_miss(queue, 1);
        return;
    }
    queued->event.time = (double)queued->event.tick / timebase->tick_rate;
    queued->at = fmin(cairn_timebase_at(timebase, queued->event.tick),
                      cairn_timebase_at(timebase, timebase->tick) + MAX_LEAD_SECONDS);
    queued->gap = queue->gap;
    queue->gap = (struct cairn_event_gap){0};
    *(queue->last ? &queue->last->next : &queue->first) = queued;
    queue->last = queued;
    queue->bytes += queued->size;
}

void cairn_event_queue_add(cairn_event_queue *queue, cairn_bytes message,
                           const cairn_timebase *timebase)
{
    const cairn_client_value map = cairn_value_of_bytes(message);
    const uint64_t lost = cairn_encoded_unsigned(map, "lost");
    if (lost > 0) {
        cairn_event_queue_miss(queue, lost);
    }
    cairn_bytes rest = cairn_bytes_of_value(cairn_client_value_get(map, "events"));
    cairn_bytes item;
    for (size_t left = cairn_encoded_open_array(&rest);
         left > 0 && cairn_bytes_take_value(&rest, &item); left--) {
        add_item(queue, cairn_value_of_bytes(item), timebase);
    }
}

static queued_event *pop(cairn_event_queue *queue)
{
    queued_event *first = queue->first;
    queue->first = first->next;
    queue->last = queue->first ? queue->last : NULL;
    queue->bytes -= first->size;
    return first;
}

const cairn_client_event *cairn_event_queue_next(cairn_event_queue *queue, double until)
{
    free(queue->lent);
    queue->lent = NULL;
    struct cairn_event_gap *gap = queue->first ? &queue->first->gap : &queue->gap;
    if (gap->open) {
        queue->notice.type = CAIRN_CLIENT_EVENT_LOST;
        queue->notice.lost_count = gap->count;
        queue->notice.body_name = queue->notice.other_name = queue->notice.player = "";
        *gap = (struct cairn_event_gap){0};
        return &queue->notice;
    }
    if (!queue->first || queue->first->at > until + CAIRN_TIME_TOLERANCE) {
        return NULL;
    }
    queue->lent = pop(queue);
    queue->notice.tick = queue->lent->event.tick;
    queue->notice.time = queue->lent->event.time;
    return &queue->lent->event;
}

void cairn_event_queue_skip(cairn_event_queue *queue, double until)
{
    while (queue->first && queue->first->at <= until) {
        free(pop(queue));
    }
    if (!queue->first) {
        queue->gap = (struct cairn_event_gap){0};
    }
}

void cairn_event_queue_free(cairn_event_queue *queue)
{
    cairn_event_queue_skip(queue, INFINITY);
    free(queue->lent);
    queue->lent = NULL;
}
