/* An intrusive, circular list. The list itself is a link that belongs to no item. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is in no list. */
typedef struct cairn_link {
    struct cairn_link *previous, *next;
} cairn_link;

/* The item whose `member` is `link`. */
#define CAIRN_ITEM_OF(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

static inline void cairn_list_init(cairn_link *list)
{
    *list = (cairn_link){list, list};
}

static inline bool cairn_list_is_empty(const cairn_link *list)
{
    return list->next == list;
}

static inline bool cairn_link_is_listed(const cairn_link *link)
{
    return link->next != NULL;
}

/* Does nothing to a link that is in no list. */
static inline void cairn_link_remove(cairn_link *link)
{
    if (cairn_link_is_listed(link)) {
        link->previous->next = link->next;
        link->next->previous = link->previous;
        *link = (cairn_link){0};
    }
}

/* Takes the link out of any list that it is in, this one included. */
static inline void cairn_list_move_to_back(cairn_link *list, cairn_link *link)
{
    cairn_link_remove(link);
    *link = (cairn_link){list->previous, list};
    list->previous->next = link;
    list->previous = link;
}
