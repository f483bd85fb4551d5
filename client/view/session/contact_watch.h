/* Keeps a list of contacts. They are not in the stream, so it asks for those of a few bodies. */
#pragma once

#include "client/view/overlay/overlay.h"

enum {
    CAIRN_MAX_WATCHED_BODIES = 16,
    CAIRN_MAX_SHOWN_CONTACTS = 128
};

typedef struct cairn_contact_list {
    cairn_shown_contact items[CAIRN_MAX_SHOWN_CONTACTS];
    uint32_t count;
} cairn_contact_list;

/* A zeroed one is ready. */
typedef struct cairn_contact_watch {
    cairn_contact_list contacts;
    cairn_contact_list arriving; /* from a round of requests that is not yet all answered */
    uint64_t bodies[CAIRN_MAX_WATCHED_BODIES];
    uint64_t requests[CAIRN_MAX_WATCHED_BODIES];
    uint32_t asked, answered;
    uint64_t rounds; /* that were answered */
    double next_round;
} cairn_contact_watch;

/* Call it every frame while connected. It watches `selected`, or if that is zero, the dynamic
 * bodies that are nearest to `focus`. */
void cairn_contact_watch_poll(cairn_contact_watch *watch, cairn_client *client,
                              const cairn_client_frame *frame, uint64_t selected,
                              cairn_position focus);

/* False if the reply is to someone else's request. */
bool cairn_contact_watch_take(cairn_contact_watch *watch, const cairn_client_reply *reply);
