/* A growable run of bytes. A zeroed one is empty. When memory runs out, `failed` is set and later
 * appends do nothing, so a writer checks once, at its end. */
#pragma once

#include "common/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cairn_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} cairn_buffer;

/* A borrowed view of bytes. */
typedef struct cairn_bytes {
    const uint8_t *data;
    size_t size;
} cairn_bytes;

/* Makes room for `extra` bytes beyond `size`. */
bool cairn_buffer_reserve(cairn_buffer *buffer, size_t extra);

void cairn_buffer_append(cairn_buffer *buffer, const void *bytes, size_t size);

/* These append text. A NUL follows it, which `size` does not count. */
void cairn_buffer_append_text(cairn_buffer *buffer, const char *text);
void cairn_buffer_printf(cairn_buffer *buffer, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Drops the first `size` bytes. */
void cairn_buffer_consume(cairn_buffer *buffer, size_t size);

/* Empties the buffer and clears `failed`, but keeps its memory. */
void cairn_buffer_clear(cairn_buffer *buffer);

void cairn_buffer_free(cairn_buffer *buffer);

static inline cairn_bytes cairn_buffer_bytes(const cairn_buffer *buffer)
{
    return (cairn_bytes){buffer->data, buffer->size};
}

/* For a buffer whose last append left a NUL. An empty or failed one gives "". */
static inline const char *cairn_buffer_text(const cairn_buffer *buffer)
{
    return buffer->size > 0 && !buffer->failed ? (const char *)buffer->data : "";
}
