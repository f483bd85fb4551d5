/* Reads a shape from a server into the tree that a viewer draws, which needs no further checks. */
#pragma once

#include "proto/schema/shape.h"

#include <cairn/client.h>

enum {
    CAIRN_CLIENT_MAX_NESTING = 8 /* of compounds; bounds every recursion over a shape */
};

/* A type of some later version gives CAIRN_CLIENT_SHAPE_UNKNOWN. The shape's arrays and children
 * go into the arena, even on failure. */
bool cairn_client_shape_read(const msgpack_object *map, cairn_shape_arena *arena,
                             cairn_client_shape *shape, cairn_error *error);

/* The type's name on the wire, or NULL. */
const char *cairn_client_shape_name(cairn_client_shape_type type);

static inline cairn_heightfield cairn_heightfield_of_client(const cairn_client_heightfield *field)
{
    return (cairn_heightfield){field->samples, field->columns, field->rows,
                               field->cell,    field->base,    field->height};
}

/* False for a type that the engine does not have. */
bool cairn_client_shape_engine_type(cairn_client_shape_type type, cairn_shape_type *engine_type);
