/* The recent states of one channel. They are numbered from 0, and all that a client needs of its
 * own is the number of the next one, so no client has a queue of states. */
#pragma once

#include "server/net/flow/shared_state.h"

typedef struct cairn_history_entry {
    cairn_shared_state *state;
    double arrived_at;
    uint64_t bytes_before; /* in all earlier states, forgotten ones included */
} cairn_history_entry;

/* A zeroed one is empty. */
typedef struct cairn_history {
    CAIRN_ARRAY(cairn_history_entry) entries;
    uint32_t forgotten; /* entries at the front that are no longer in use */
    uint64_t end;       /* the number of the next state */
    uint64_t bytes;     /* in all states so far */
} cairn_history;

/* Takes over one hold on the state. */
void cairn_history_push(cairn_history *history, cairn_shared_state *state, double now);

/* NULL if that state is forgotten, or yet to come. Valid until the history changes. */
const cairn_history_entry *cairn_history_find(const cairn_history *history, uint64_t number);

/* Whether a client that needs this state next can go on. */
bool cairn_history_reaches(const cairn_history *history, uint64_t number);

/* The size of that state and all later ones. */
static inline uint64_t cairn_history_backlog(const cairn_history *history,
                                             const cairn_history_entry *from)
{
    return history->bytes - from->bytes_before;
}

typedef struct cairn_retention {
    double min_age; /* seconds: a younger state stays, whatever its size */
    double max_age;
    uint64_t max_bytes;
} cairn_retention;

void cairn_history_trim(cairn_history *history, cairn_retention retention, double now);

/* Forgets every state and frees the memory. The numbering goes on. */
void cairn_history_clear(cairn_history *history);
