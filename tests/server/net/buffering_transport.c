#include "tests/server/net/buffering_transport.h"

#include "common/containers/buffer.h"
#include "common/os/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct buffers {
    cairn_buffer in, out;
} buffers;

static buffers *buffers_of(cairn_transport *transport)
{
    if (!transport->state) {
        transport->state = cairn_allocate(1, sizeof(buffers));
    }
    return transport->state;
}

static cairn_io_result read_few(cairn_transport *transport, void *buffer, size_t capacity)
{
    cairn_buffer *in = &buffers_of(transport)->in;
    if (in->size == 0) {
        const cairn_io_result got = CAIRN_TRANSPORT_TCP.read(transport, buffer, capacity);
        if (got.size == 0) {
            return got;
        }
        cairn_buffer_append(in, buffer, got.size);
    }
    const size_t size = in->size < 3 ? in->size : 3;
    memcpy(buffer, in->data, size);
    cairn_buffer_consume(in, size);
    return (cairn_io_result){CAIRN_IO_OK, size};
}

static cairn_io_result write_later(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    cairn_buffer *out = &buffers_of(transport)->out;
    if (out->size > 0) {
        const cairn_io_result sent =
            CAIRN_TRANSPORT_TCP.write(transport, &(struct iovec){out->data, out->size}, 1);
        cairn_buffer_consume(out, sent.size);
        return (cairn_io_result){sent.status, 0};
    }
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append(out, pieces[i].iov_base, pieces[i].iov_len);
    }
    return (cairn_io_result){CAIRN_IO_OK, out->size};
}

static bool has_output(const cairn_transport *transport)
{
    return transport->state && ((buffers *)transport->state)->out.size > 0;
}

static bool has_input(const cairn_transport *transport)
{
    return transport->state && ((buffers *)transport->state)->in.size > 0;
}

static void shut_down(cairn_transport *transport)
{
    CAIRN_TRANSPORT_TCP.shutdown(transport);
}

static void close_and_free(cairn_transport *transport)
{
    cairn_buffer_free(&buffers_of(transport)->in);
    cairn_buffer_free(&buffers_of(transport)->out);
    free(transport->state);
    CAIRN_TRANSPORT_TCP.close(transport);
}

const cairn_transport_type BUFFERING_TRANSPORT = {read_few,  write_later, has_output,
                                                  has_input, shut_down,   close_and_free};
