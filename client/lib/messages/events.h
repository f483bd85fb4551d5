/* Events that have arrived and are not yet read. When they do not fit, the reader is told. */
#pragma once

#include "client/lib/replica/timeline.h"

/* A zeroed one, given a limit, is empty. */
typedef struct cairn_event_queue {
    size_t limit; /* bytes */
    size_t bytes;
    struct cairn_queued_event *first, *last;
    struct cairn_event_gap {
        bool open;
        uint64_t count; /* 0 if it is not known */
    } gap;              /* after the last */
    struct cairn_queued_event *lent;
    cairn_client_event notice; /* of a gap, lent likewise */
} cairn_event_queue;

/* Queues the items of an `events` message, which has been checked. */
void cairn_event_queue_add(cairn_event_queue *queue, cairn_bytes message,
                           const cairn_timebase *timebase);

/* Notes that events were missed at this point: `count` of them, or with 0, an unknown number. */
void cairn_event_queue_miss(cairn_event_queue *queue, uint64_t count);

/* The oldest, if it lies at or before `until` on the timeline. Valid until the next call. */
const cairn_client_event *cairn_event_queue_next(cairn_event_queue *queue, double until);

/* Drops those at or before `until`, without notice. The one that is lent stays valid. */
void cairn_event_queue_skip(cairn_event_queue *queue, double until);

void cairn_event_queue_free(cairn_event_queue *queue);

/* The name on the wire of the type with this bit, or NULL. */
const char *cairn_client_event_name(uint32_t bit);
