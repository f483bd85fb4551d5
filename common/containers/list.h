/* An intrusive, circular list. The list itself is a link that belongs to no item. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is in no list. */
typedef struct cairn_list_node {
    struct cairn_list_node *previous, *next;
} cairn_list_node;

/* The item whose `member` is `link`. */
#define CAIRN_CONTAINER_OF(link, type, member)                                                     \
    ((type *)(void *)((char *)(link)-offsetof(type, member)))

static inline void cairn_list_init(cairn_list_node *list)
{
    *list = (cairn_list_node){list, list};
}

static inline bool cairn_list_is_empty(const cairn_list_node *list)
{
    return list->next == list;
}

static inline bool cairn_list_is_linked(const cairn_list_node *link)
{
    return link->next != NULL;
}

/* Does nothing to a link that is in no list. */
static inline void cairn_list_remove(cairn_list_node *link)
{
    if (cairn_list_is_linked(link)) {
        link->previous->next = link->next;
        link->next->previous = link->previous;
        *link = (cairn_list_node){0};
    }
}

/* Takes the link out of any list that it is in, this one included. */
static inline void cairn_list_move_to_back(cairn_list_node *list, cairn_list_node *link)
{
    cairn_list_remove(link);
    *link = (cairn_list_node){list->previous, list};
    list->previous->next = link;
    list->previous = link;
}
