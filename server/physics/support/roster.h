/* A list that is kept in order of key. The engine walks bodies and pairs in such an order, so that
 * results depend neither on threads nor on history, and memory is read nearly in sequence. */
#pragma once

#include "common/containers/array.h"

typedef struct cairn_roster_entry {
    uint64_t key;
    uint32_t index; /* these two are the owner's to use */
    float value;
} cairn_roster_entry;

/* A zeroed one is empty. Add to it with cairn_array_push. */
typedef struct cairn_roster {
    cairn_roster_entry *items;
    uint32_t count;
    uint32_t capacity;
    uint32_t sorted; /* how many at the front are known to be in order */
} cairn_roster;

/* Sorts the entries from `first` on. Uses the roster's spare capacity as scratch. */
void cairn_roster_sort_from(cairn_roster *roster, uint32_t first);

/* Puts the whole in order, at a cost that follows the entries added since the last time. */
void cairn_roster_settle(cairn_roster *roster);

#define CAIRN_ROSTER_DROPPED UINT64_MAX

/* Removes the entries whose key has been set to CAIRN_ROSTER_DROPPED. */
void cairn_roster_compact(cairn_roster *roster);

static inline void cairn_roster_clear(cairn_roster *roster)
{
    roster->count = 0;
    roster->sorted = 0;
}
