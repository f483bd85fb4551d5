/* What passes between a connection's thread and the replicator's, for a viewer that gets states of
 * its own. Each side holds one reference, and polls. */
#pragma once

#include "server/replication/state_history.h"

#include <pthread.h>

typedef enum cairn_view_format {
    CAIRN_VIEW_PLAIN,
    CAIRN_VIEW_PACKED_1,
    CAIRN_VIEW_CHUNKED,
} cairn_view_format;

enum {
    CAIRN_VIEW_FORMATS = CAIRN_VIEW_CHUNKED + 1
};

typedef struct cairn_view_request {
    cairn_id client;
    cairn_view_format format;
    uint8_t tier;
    double budget; /* bytes a second; 0 for none */
    cairn_sight sight;
    bool has_state; /* from a shared channel */
    cairn_world_time last_time;
} cairn_view_request;

typedef CAIRN_ARRAY(cairn_shared_state *) cairn_state_array;

typedef struct cairn_view_link {
    cairn_view_request request;   /* never changes */
    struct cairn_view_link *next; /* while it waits for the replicator to take it up */
    _Atomic uint32_t references;
    _Atomic bool is_held;     /* its acknowledgements are behind */
    _Atomic bool is_blocked;  /* its socket is full */
    _Atomic double behind;    /* not 0 once it has caught up: the share that it could read */
    _Atomic uint8_t tier;     /* that it is served at */
    _Atomic size_t own_bytes; /* of a player's `own` messages, yet to be charged to its budget */
    _Atomic bool has_new_focus;
    _Atomic bool has_states;

    pthread_mutex_t lock; /* for the rest */
    cairn_focus focus;
    cairn_state_array states;
} cairn_view_link;

/* With both references. */
cairn_view_link *cairn_view_link_create(const cairn_view_request *request,
                                        const cairn_focus *focus);
void cairn_view_link_release(cairn_view_link *link);

static inline bool cairn_view_link_is_abandoned(const cairn_view_link *link)
{
    return link->references == 1;
}

void cairn_view_link_put_focus(cairn_view_link *link, const cairn_focus *focus);

/* False, and leaves `focus` alone, unless there is a new one. */
bool cairn_view_link_take_focus(cairn_view_link *link, cairn_focus *focus);

/* Takes the reference over. */
void cairn_view_link_put_state(cairn_view_link *link, cairn_shared_state *state);

/* Moves the waiting states to the end of the history. */
void cairn_view_link_take_states(cairn_view_link *link, cairn_state_history *history, double now);
