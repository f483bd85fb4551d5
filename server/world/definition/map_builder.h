/* Writes a msgpack map whose size is known only at its end.
 *
 *     cairn_map_builder map = cairn_map_open(out);
 *     cairn_write_uint(cairn_map_key(&map, "id"), id);
 *     cairn_map_close(&map); */
#pragma once

#include "proto/value/writer.h"

typedef struct cairn_map_builder {
    cairn_buffer *out;
    size_t start;
    uint32_t count;
} cairn_map_builder;

cairn_map_builder cairn_map_open(cairn_buffer *out);

/* Writes the key, and returns the buffer for its value. */
cairn_buffer *cairn_map_key(cairn_map_builder *map, const char *key);

/* A key with a value that is msgpack already. */
void cairn_map_put_packed(cairn_map_builder *map, const char *key, cairn_bytes value);

/* Writes nothing for an empty text. */
void cairn_map_put_name(cairn_map_builder *map, const char *key, cairn_text name);

void cairn_map_put_unless_zero(cairn_map_builder *map, const char *key, float value);

/* Ends the process if memory ran out on the way. */
void cairn_map_close(const cairn_map_builder *map);
