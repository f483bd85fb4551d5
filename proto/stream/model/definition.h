/* A body's definition, taken apart into what is its own and what other bodies may share. */
#pragma once

#include "common/containers/buffer.h"
#include "common/id.h"

typedef struct cairn_definition_parts {
    cairn_bytes name;     /* its `data` is NULL if the body has no name */
    cairn_bytes template; /* a msgpack map of every key but `id` and `name` */
} cairn_definition_parts;

/* The name points into `whole`, and the template into `scratch`, which is overwritten. False if
 * `whole` is not one map, or `scratch` has failed. */
bool cairn_definition_split(cairn_bytes whole, cairn_buffer *scratch,
                            cairn_definition_parts *parts);

/* Appends one map: `id`, any `name`, then the template's keys. */
void cairn_definition_join(cairn_buffer *out, cairn_id id, const cairn_definition_parts *parts);

/* The bytes of a key's value in a definition or a template. False if it has none. */
bool cairn_definition_find(cairn_bytes map, const char *key, cairn_bytes *value);

/* False unless the value is an unsigned integer of 32 bits at most. */
bool cairn_definition_read_uint(cairn_bytes value, uint32_t *number);

/* Its `layers`, or else the default. */
uint32_t cairn_definition_layers(cairn_bytes map);
