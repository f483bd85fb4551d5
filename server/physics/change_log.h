/* The events and moved bodies that wait for the caller: see cairn_physics_get_changes. */
#pragma once

#include "common/containers/array.h"
#include "server/physics/bodies/body.h"

#define CAIRN_EVENTS_ALWAYS_RECORDED                                                               \
    (1U << CAIRN_EVENT_JOINT_BROKEN | 1U << CAIRN_EVENT_JOINT_REMOVED |                            \
     1U << CAIRN_EVENT_LEFT_WORLD | 1U << CAIRN_EVENT_DIVERGED)

typedef struct cairn_change_log {
    CAIRN_ARRAY(cairn_event) events;
    CAIRN_ARRAY(cairn_body_handle) changed;
    uint32_t selected; /* bits 1 << cairn_event_type */
} cairn_change_log;

static inline bool cairn_change_log_wants(const cairn_change_log *changes, cairn_event_type type)
{
    return ((changes->selected | CAIRN_EVENTS_ALWAYS_RECORDED) >> type & 1) != 0;
}

static inline void cairn_change_log_add_event(cairn_change_log *changes, cairn_event event)
{
    if (cairn_change_log_wants(changes, event.type)) {
        cairn_array_push(&changes->events, event);
    }
}
