/* A body's `data`: any value that every client's msgpack library can read, and an export can hold.
 */
#pragma once

#include "proto/schema/fields.h"
#include "server/world/definition/parse_context.h"

enum {
    CAIRN_MAX_DATA_DEPTH = 12 /* so that a message or an export around it stays readable */
};

/* Appends the key `data` of `in` to `data` as msgpack, or nothing if it is absent. */
bool cairn_user_data_read(cairn_fields in, const cairn_parse_context *context, cairn_buffer *data);

/* Appends `data` as states carry it: with underscores after a key `__proto__`, which only a scene
 * or a checkpoint can hold. */
void cairn_user_data_write_streamed(cairn_buffer *out, cairn_bytes data);
