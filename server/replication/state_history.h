/* The recent states of one channel, numbered from 0. A viewer holds only the number of its next
 * state, so none needs a queue of its own. */
#pragma once

#include "server/replication/shared_state.h"

typedef struct cairn_state_history_entry {
    cairn_shared_state *state;
    double arrived_at;
    uint64_t bytes_before; /* in all earlier states, dropped ones included */
} cairn_state_history_entry;

/* A zeroed one is empty. */
typedef struct cairn_state_history {
    CAIRN_ARRAY(cairn_state_history_entry) entries;
    uint32_t dropped; /* entries at the front that are no longer in use */
    uint64_t end;     /* the number of the next state */
    uint64_t bytes;   /* in all states so far */
} cairn_state_history;

/* Takes over one reference to the state. */
void cairn_state_history_push(cairn_state_history *history, cairn_shared_state *state, double now);

/* NULL if that state is dropped, or yet to come. Valid until the history changes. */
const cairn_state_history_entry *cairn_state_history_find(const cairn_state_history *history,
                                                          uint64_t number);

/* Whether a client that needs this state next can go on. */
bool cairn_state_history_reaches(const cairn_state_history *history, uint64_t number);

/* The size of that state and all later ones. */
static inline uint64_t cairn_state_history_backlog(const cairn_state_history *history,
                                                   const cairn_state_history_entry *from)
{
    return history->bytes - from->bytes_before;
}

typedef struct cairn_history_retention {
    double min_age; /* seconds: a younger state stays, whatever its size */
    double max_age;
    uint64_t max_bytes;
} cairn_history_retention;

void cairn_state_history_trim(cairn_state_history *history, cairn_history_retention retention,
                              double now);

/* Releases every state and frees the memory. The numbering goes on. */
void cairn_state_history_clear(cairn_state_history *history);
