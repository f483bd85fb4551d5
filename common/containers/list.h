/* An intrusive, circular, doubly linked list. The list itself is a sentinel node. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is in no list. */
typedef struct cairn_list_node {
    struct cairn_list_node *previous, *next;
} cairn_list_node;

/* The item whose `member` is `node`. */
#define CAIRN_CONTAINER_OF(node, type, member)                                                     \
    ((type *)(void *)((char *)(node)-offsetof(type, member)))

static inline void cairn_list_init(cairn_list_node *list)
{
    *list = (cairn_list_node){list, list};
}

static inline bool cairn_list_is_empty(const cairn_list_node *list)
{
    return list->next == list;
}

static inline bool cairn_list_is_linked(const cairn_list_node *node)
{
    return node->next != NULL;
}

/* Does nothing to a node that is in no list. */
static inline void cairn_list_remove(cairn_list_node *node)
{
    if (cairn_list_is_linked(node)) {
        node->previous->next = node->next;
        node->next->previous = node->previous;
        *node = (cairn_list_node){0};
    }
}

/* Takes the node out of any list that it is in, this one included. */
static inline void cairn_list_move_to_back(cairn_list_node *list, cairn_list_node *node)
{
    cairn_list_remove(node);
    *node = (cairn_list_node){list->previous, list};
    list->previous->next = node;
    list->previous = node;
}
