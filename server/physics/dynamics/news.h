/* What the engine has to tell its caller. */
#pragma once

#include "common/containers/array.h"
#include "server/physics/dynamics/body.h"

#define CAIRN_EVENTS_ALWAYS_TOLD                                                                   \
    (1U << CAIRN_EVENT_JOINT_BROKEN | 1U << CAIRN_EVENT_JOINT_REMOVED |                            \
     1U << CAIRN_EVENT_LEFT_WORLD)

typedef struct cairn_news {
    CAIRN_ARRAY(cairn_event) events;
    CAIRN_ARRAY(cairn_body_handle) changed;
    uint32_t selected; /* bits 1 << cairn_event_type */
} cairn_news;

static inline bool cairn_news_wants(const cairn_news *news, cairn_event_type type)
{
    return ((news->selected | CAIRN_EVENTS_ALWAYS_TOLD) >> type & 1) != 0;
}

static inline void cairn_news_tell(cairn_news *news, cairn_event event)
{
    if (cairn_news_wants(news, event.type)) {
        cairn_array_push(&news->events, event);
    }
}
