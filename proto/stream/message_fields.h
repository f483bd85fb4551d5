/* What the readers and writers of messages share. Private to proto/stream. */
#pragma once

#include "proto/stream/frame.h"
#include "proto/stream/message.h"
#include "proto/value/writer.h"

static inline const msgpack_object *cairn_message_field(const cairn_message *message,
                                                        const char *key)
{
    return cairn_value_find(&message->document.root, key);
}

static inline bool cairn_message_refuse(const cairn_message *message, const char *key,
                                        const char *wanted, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: \"%s\" must be %s, but holds %s",
                      cairn_message_type_name(message->type), key, wanted,
                      cairn_value_kind(cairn_message_field(message, key)));
}

static inline bool cairn_message_read_uint(const cairn_message *message, const char *key,
                                           uint64_t *result, cairn_error *error)
{
    return cairn_value_to_uint(cairn_message_field(message, key), result) ||
           cairn_message_refuse(message, key, "an integer from 0 up", error);
}

/* Opens a frame and its map. `pair_count` more pairs must follow. */
static inline size_t cairn_message_begin(cairn_buffer *out, cairn_message_type type,
                                         uint32_t pair_count)
{
    const size_t start = cairn_frame_begin(out);
    cairn_write_map(out, 1 + pair_count);
    cairn_write_string(out, "type");
    cairn_write_string(out, cairn_message_type_name(type));
    return start;
}

/* Writes a key, and gives the buffer back for its value. */
static inline cairn_buffer *cairn_message_key(cairn_buffer *out, const char *name)
{
    cairn_write_string(out, name);
    return out;
}
