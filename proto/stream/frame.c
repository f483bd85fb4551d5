#include "proto/stream/frame.h"

static size_t declared_size(const uint8_t *header)
{
    return (size_t)header[0] << 24 | (size_t)header[1] << 16 | (size_t)header[2] << 8 | header[3];
}

static bool starts_with_frame(cairn_bytes bytes)
{
    return bytes.size >= CAIRN_FRAME_HEADER_SIZE &&
           bytes.size - CAIRN_FRAME_HEADER_SIZE >= declared_size(bytes.data);
}

static cairn_bytes take(cairn_bytes *input, size_t size)
{
    const cairn_bytes taken = {input->data, size};
    *input = (cairn_bytes){input->data + size, input->size - size};
    return taken;
}

/* Moves input to `partial` until it holds `size` bytes. */
static void gather(cairn_buffer *partial, cairn_bytes *input, size_t size)
{
    if (partial->size < size && input->size > 0) {
        const size_t missing = size - partial->size;
        const cairn_bytes taken = take(input, missing < input->size ? missing : input->size);
        cairn_buffer_append(partial, taken.data, taken.size);
    }
}

static bool check_size(size_t size, size_t max_size, cairn_error *error)
{
    return size <= max_size ||
           cairn_fail(error, CAIRN_ERROR_LIMIT,
                      "a message of %zu bytes is over the limit of %zu (each message starts with "
                      "its length, in 4 big-endian bytes)",
                      size, max_size);
}

static cairn_frame_status next_split_frame(cairn_buffer *partial, cairn_bytes *input,
                                           size_t max_size, cairn_bytes *payload,
                                           cairn_error *error)
{
    gather(partial, input, CAIRN_FRAME_HEADER_SIZE);
    if (partial->size >= CAIRN_FRAME_HEADER_SIZE) {
        if (!check_size(declared_size(partial->data), max_size, error)) {
            return CAIRN_FRAME_FAILED;
        }
        gather(partial, input, CAIRN_FRAME_HEADER_SIZE + declared_size(partial->data));
    }
    if (partial->failed) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "no memory for an incoming message");
        return CAIRN_FRAME_FAILED;
    }
    if (!starts_with_frame(cairn_buffer_bytes(partial))) {
        return CAIRN_FRAME_WAITING;
    }
    *payload = (cairn_bytes){partial->data + CAIRN_FRAME_HEADER_SIZE, declared_size(partial->data)};
    partial->size = 0; /* the next call frees it */
    return CAIRN_FRAME_READY;
}

cairn_frame_status cairn_frame_next(cairn_frame_reader *reader, cairn_bytes *input, size_t max_size,
                                    cairn_bytes *payload, cairn_error *error)
{
    if (reader->partial.size == 0) {
        cairn_buffer_free(&reader->partial);
    }
    if (reader->partial.size > 0 || !starts_with_frame(*input)) {
        return next_split_frame(&reader->partial, input, max_size, payload, error);
    }
    const size_t size = declared_size(take(input, CAIRN_FRAME_HEADER_SIZE).data);
    *payload = take(input, size);
    return check_size(size, max_size, error) ? CAIRN_FRAME_READY : CAIRN_FRAME_FAILED;
}

void cairn_frame_reader_free(cairn_frame_reader *reader)
{
    cairn_buffer_free(&reader->partial);
}

size_t cairn_frame_begin(cairn_buffer *out)
{
    const size_t start = out->size;
    cairn_buffer_append(out, (uint8_t[CAIRN_FRAME_HEADER_SIZE]){0}, CAIRN_FRAME_HEADER_SIZE);
    return start;
}

void cairn_frame_end(cairn_buffer *out, size_t start)
{
    const size_t size = out->size - start - CAIRN_FRAME_HEADER_SIZE;
    out->failed = out->failed || size > UINT32_MAX;
    for (size_t i = 0; i < CAIRN_FRAME_HEADER_SIZE && !out->failed; i++) {
        out->data[start + i] = (uint8_t)(size >> (24 - 8 * i));
    }
}
