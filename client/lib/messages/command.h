/* Builds a command's map, key by key. */
#pragma once

#include "proto/value/writer.h"

#include <cairn/client.h>

/* A map that is being written, and whose count is filled in at its end. */
typedef struct cairn_map_writer {
    cairn_buffer *out;
    size_t start;
    uint32_t count;
} cairn_map_writer;

cairn_map_writer cairn_map_writer_begin(cairn_buffer *out);
void cairn_map_writer_end(const cairn_map_writer *map);

/* Adds the pairs of `extra` first. False if that is neither a map nor absent. */
bool cairn_map_writer_end_with(cairn_map_writer *map, cairn_client_value extra);

/* Writes a key, and gives the buffer for its value. */
cairn_buffer *cairn_map_writer_key(cairn_map_writer *map, const char *key);

/* These two leave the key out for NULL. */
void cairn_map_writer_vector(cairn_map_writer *map, const char *key,
                             const cairn_client_vector *vector);
void cairn_map_writer_rotation(cairn_map_writer *map, const char *key,
                               const cairn_client_rotation *rotation);

/* Each writes a definition, and is false if the struct cannot stand for one. */
bool cairn_write_new_body(cairn_buffer *out, const cairn_client_new_body *given);
bool cairn_write_new_joint(cairn_buffer *out, const cairn_client_new_joint *given);

/* These two add keys, the first with its `op`, and are false likewise. */
bool cairn_put_cast(cairn_map_writer *map, const cairn_client_cast *given);
bool cairn_put_message(cairn_map_writer *map, cairn_client_value data, const char *to);
