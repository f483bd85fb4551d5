#include "tests/support/route.h"

#include "common/os/memory.h"
#include "tests/support/http.h"
#include "tests/support/wait.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    BINARY = 0x82,
    CLOSE = 0x88,
    PONG = 0x8a,
};

static void append_number(cairn_buffer *out, uint64_t number, size_t size)
{
    while (size-- > 0) {
        cairn_buffer_append(out, &(uint8_t){(uint8_t)(number >> 8 * size)}, 1);
    }
}

static size_t read_number(const uint8_t *bytes, size_t size)
{
    size_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static size_t length_size_for(size_t payload_size)
{
    return payload_size < 126 ? 0 : payload_size < 65536 ? 2 : 8;
}

void cairn_test_append_frame(cairn_buffer *out, uint8_t first_byte, cairn_bytes payload)
{
    static const uint8_t MASK[] = {0x37, 0xfa, 0x21, 0x3d};
    const size_t extra = length_size_for(payload.size);
    append_number(out, first_byte, 1);
    append_number(out, 0x80 | (extra == 0 ? payload.size : extra == 2 ? 126 : 127), 1);
    append_number(out, payload.size, extra);
    cairn_buffer_append(out, MASK, sizeof MASK);
    for (size_t i = 0; i < payload.size; i++) {
        append_number(out, payload.data[i] ^ MASK[i % sizeof MASK], 1);
    }
}

/* Gives the size of the frame at the front of `bytes`, or 0 if it is not whole. */
static size_t take_frame(cairn_test_websocket *websocket, const uint8_t *bytes, size_t size)
{
    const size_t extra = size < 2 || bytes[1] < 126 ? 0 : bytes[1] == 126 ? 2 : 8;
    if (size < 2 + extra) {
        return 0;
    }
    const cairn_bytes payload = {bytes + 2 + extra,
                                 extra > 0 ? read_number(bytes + 2, extra) : bytes[1]};
    if (bytes[1] > 127 || extra != length_size_for(payload.size) || websocket->close_code != 0) {
        cairn_test_abort("a frame is masked, has a padded length, or follows a close");
    }
    if (size - 2 - extra < payload.size) {
        return 0;
    }
    if (bytes[0] == BINARY) {
        append_number(&websocket->messages, payload.size, 4);
        cairn_buffer_append(&websocket->messages, payload.data, payload.size);
    } else if (bytes[0] == PONG) {
        cairn_buffer_append(&websocket->pongs, payload.data, payload.size);
    } else if (bytes[0] == CLOSE && payload.size == 2) {
        websocket->close_code = (uint16_t)read_number(payload.data, 2);
    } else {
        cairn_test_abort("a frame begins with %#x", bytes[0]);
    }
    return 2 + extra + payload.size;
}

void cairn_test_websocket_take(cairn_test_websocket *websocket, cairn_bytes bytes)
{
    cairn_buffer *received = &websocket->received;
    cairn_buffer_append(received, bytes.data, bytes.size);
    size_t used = 0;
    for (size_t size = 1; size > 0 && used < received->size; used += size) {
        size = take_frame(websocket, received->data + used, received->size - used);
    }
    cairn_buffer_consume(received, used);
}

void cairn_test_websocket_free(cairn_test_websocket *websocket)
{
    cairn_buffer_free(&websocket->received);
    cairn_buffer_free(&websocket->messages);
    cairn_buffer_free(&websocket->pongs);
}

static void send_all(cairn_transport *transport, cairn_buffer *bytes)
{
    while (bytes->size > 0 && cairn_transport_send(transport, bytes) == CAIRN_IO_OK) {
    }
    cairn_buffer_free(bytes);
}

void cairn_test_send_frame(cairn_test_websocket *websocket, uint8_t first_byte, cairn_bytes payload)
{
    cairn_buffer frame = {0};
    cairn_test_append_frame(&frame, first_byte, payload);
    send_all(&websocket->below, &frame);
}

static cairn_io_result read_messages(cairn_transport *transport, void *buffer, size_t capacity)
{
    cairn_test_websocket *self = transport->state;
    while (self->messages.size == 0) {
        const cairn_io_result got = self->below.type->read(&self->below, buffer, capacity);
        if (got.size == 0) {
            return got;
        }
        cairn_test_websocket_take(self, (cairn_bytes){buffer, got.size});
    }
    const size_t size = self->messages.size < capacity ? self->messages.size : capacity;
    memcpy(buffer, self->messages.data, size);
    cairn_buffer_consume(&self->messages, size);
    return (cairn_io_result){CAIRN_IO_OK, size};
}

static cairn_io_result write_message(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    const uint8_t *frame = pieces->iov_base;
    if (count != 1 || pieces->iov_len < 4 || read_number(frame, 4) != pieces->iov_len - 4) {
        cairn_test_abort("a test's WebSocket takes one whole frame at a time");
    }
    cairn_test_send_frame(transport->state, BINARY, (cairn_bytes){frame + 4, pieces->iov_len - 4});
    return (cairn_io_result){CAIRN_IO_OK, pieces->iov_len};
}

static bool has_input(const cairn_transport *transport)
{
    const cairn_test_websocket *self = transport->state;
    return self->messages.size > 0 || self->below.type->has_pending_input(&self->below);
}

static void close_websocket(cairn_transport *transport)
{
    cairn_test_websocket *self = transport->state;
    self->below.type->close(&self->below);
    cairn_test_websocket_free(self);
    free(self);
}

static bool has_no_output(const cairn_transport *transport)
{
    (void)transport;
    return false;
}

/* The key and its answer are the example of RFC 6455, section 1.3. */
static void upgrade(cairn_transport *transport)
{
    static const cairn_transport_type CLIENT = {read_messages, write_message, has_no_output,
                                                has_input, .close = close_websocket};
    cairn_buffer text = {0};
    cairn_buffer_append_text(&text, "GET /stream HTTP/1.1\r\nHost: localhost\r\n"
                                    "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                                    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
                                    "Sec-WebSocket-Version: 13\r\n\r\n");
    send_all(transport, &text);
    char byte[2] = "";
    while (!strstr(cairn_buffer_text(&text), "\r\n\r\n") &&
           transport->type->read(transport, byte, 1).size == 1) {
        cairn_buffer_append_text(&text, byte);
    }
    if (!strstr(cairn_buffer_text(&text), "Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n")) {
        cairn_test_abort("the upgrade failed: %s", cairn_buffer_text(&text));
    }
    cairn_buffer_free(&text);
    cairn_test_websocket *self = cairn_allocate(1, sizeof *self);
    self->below = *transport;
    *transport = (cairn_transport){&CLIENT, transport->socket, self};
}

/* The handshake sends only when it would otherwise wait, so its socket must not block. */
static bool shake_hands(cairn_transport *transport, cairn_error *error)
{
    fcntl(transport->socket, F_SETFL, O_NONBLOCK);
    struct pollfd socket = {transport->socket, .events = POLLIN};
    cairn_tls_status status;
    while ((status = cairn_tls_handshake(transport, error)) == CAIRN_TLS_WAITING &&
           poll(&socket, 1, 1000 * (int)CAIRN_TEST_PATIENCE_SECONDS) > 0) {
    }
    fcntl(transport->socket, F_SETFL, 0);
    return status == CAIRN_TLS_ESTABLISHED;
}

cairn_transport cairn_test_dial(uint16_t port, cairn_test_route route)
{
    cairn_transport transport = {&CAIRN_TRANSPORT_TCP, cairn_test_connect(port)};
    setsockopt(transport.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    cairn_error error = {.message = "no answer came"};
    if (route.tls && (!cairn_tls_wrap(&transport, route.tls, "127.0.0.1", &error) ||
                      !shake_hands(&transport, &error))) {
        cairn_test_abort("cannot connect by TLS: %s", error.message);
    }
    if (route.is_websocket) {
        upgrade(&transport);
    }
    return transport;
}
