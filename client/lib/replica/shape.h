/* Reads a shape from a server into the tree that a viewer draws, which needs no further checks. */
#pragma once

#include "common/error.h"

#include <cairn/client.h>
#include <msgpack.h>

enum {
    CAIRN_CLIENT_MAX_NESTING = 8 /* of compounds; bounds every recursion over a shape */
};

/* Blocks of memory that are released together. A zeroed one, given a limit, is empty. */
typedef struct cairn_shape_store {
    struct cairn_shape_block *blocks;
    size_t size;
    size_t limit;
} cairn_shape_store;

/* A type of some later version gives CAIRN_CLIENT_SHAPE_UNKNOWN. The shape's arrays and children
 * go into the store, even on failure. */
bool cairn_client_shape_read(const msgpack_object *map, cairn_shape_store *store,
                             cairn_client_shape *shape, cairn_error *error);

void cairn_shape_store_free(cairn_shape_store *store);

/* The type's name on the wire, or NULL. */
const char *cairn_client_shape_name(cairn_client_shape_type type);
