/* Builds a command's map, key by key. */
#pragma once

#include "proto/value/writer.h"

#include <cairn/client.h>

/* A map that is being written, and whose count is filled in at its end. */
typedef struct cairn_open_map {
    cairn_buffer *out;
    size_t start;
    uint32_t count;
} cairn_open_map;

cairn_open_map cairn_open_map_begin(cairn_buffer *out);
void cairn_open_map_end(const cairn_open_map *map);

/* Writes a key, and gives the buffer for its value. */
cairn_buffer *cairn_open_map_key(cairn_open_map *map, const char *key);

/* These two leave the key out for NULL. */
void cairn_open_map_vector(cairn_open_map *map, const char *key, const cairn_client_vector *vector);
void cairn_open_map_rotation(cairn_open_map *map, const char *key,
                             const cairn_client_rotation *rotation);

/* Each writes a definition, and is false if the struct cannot stand for one. */
bool cairn_write_new_body(cairn_buffer *out, const cairn_client_new_body *given);
bool cairn_write_new_joint(cairn_buffer *out, const cairn_client_new_joint *given);
