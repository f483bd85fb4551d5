#include "common/containers/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_CAPACITY = 64
};

static bool grow(cairn_buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 2 - buffer->size) {
        return false;
    }
    const size_t doubled = buffer->capacity > 0 ? 2 * buffer->capacity : SMALLEST_CAPACITY;
    const size_t capacity = doubled > buffer->size + extra ? doubled : buffer->size + extra;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data) {
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool cairn_buffer_reserve(cairn_buffer *buffer, size_t extra)
{
    if (!buffer->failed && extra > buffer->capacity - buffer->size) {
        buffer->failed = !grow(buffer, extra);
    }
    return !buffer->failed;
}

void cairn_buffer_append(cairn_buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0 && cairn_buffer_reserve(buffer, size)) {
        memcpy(buffer->data + buffer->size, bytes, size);
        buffer->size += size;
    }
}

void cairn_buffer_append_text(cairn_buffer *buffer, const char *text)
{
    cairn_buffer_append(buffer, text, strlen(text) + 1);
    buffer->size -= !buffer->failed;
}

void cairn_buffer_printf(cairn_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 || !cairn_buffer_reserve(buffer, (size_t)length + 1)) {
        buffer->failed = true;
        return;
    }
    va_start(arguments, format);
    vsnprintf((char *)buffer->data + buffer->size, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)length;
}

void cairn_buffer_consume(cairn_buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size > 0 && buffer->size > 0) {
        memmove(buffer->data, buffer->data + size, buffer->size);
    }
}

void cairn_buffer_clear(cairn_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

void cairn_buffer_free(cairn_buffer *buffer)
{
    free(buffer->data);
    *buffer = (cairn_buffer){0};
}
