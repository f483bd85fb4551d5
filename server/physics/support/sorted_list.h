/* A list that is kept in order of key. The engine walks bodies and pairs in such an order, so that
 * results depend neither on threads nor on history, and memory is read nearly in sequence. */
#pragma once

#include "common/containers/array.h"

typedef struct cairn_sorted_entry {
    uint64_t key;
    uint32_t index; /* these two are for the list's user */
    float value;
} cairn_sorted_entry;

/* A zeroed one is empty. Add to it with cairn_array_push. */
typedef struct cairn_sorted_list {
    cairn_sorted_entry *items;
    uint32_t count;
    uint32_t capacity;
    uint32_t sorted; /* how many at the front are known to be in order */
} cairn_sorted_list;

/* Sorts the entries from `first` on. Uses the list's spare capacity as scratch. */
void cairn_sorted_list_sort_from(cairn_sorted_list *list, uint32_t first);

/* Sorts the entries added since the last call, and merges them into the rest. */
void cairn_sorted_list_sort(cairn_sorted_list *list);

#define CAIRN_DROPPED_KEY UINT64_MAX

/* Removes the entries whose key has been set to CAIRN_DROPPED_KEY. */
void cairn_sorted_list_compact(cairn_sorted_list *list);

static inline void cairn_sorted_list_clear(cairn_sorted_list *list)
{
    list->count = 0;
    list->sorted = 0;
}
