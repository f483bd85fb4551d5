#include "common/transport/tcp_client.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>

static bool fail_with(int number, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "%s", strerror(number));
}

static void close_descriptor(cairn_tcp_client *self)
{
    if (self->phase >= CAIRN_TCP_CLIENT_CONNECTING) {
        self->transport.type->close(&self->transport);
        self->phase = CAIRN_TCP_CLIENT_LOOKING_UP;
        self->generation++;
    }
}

/* 0 or an errno. */
static int dial(cairn_tcp_client *self, const struct addrinfo *endpoint)
{
    const int failure = cairn_tcp_dial(&self->transport, endpoint);
    if (failure == 0) {
        self->phase = CAIRN_TCP_CLIENT_CONNECTING;
        self->generation++;
    }
    return failure;
}

/* `failure` is the errno of the endpoint before. */
static bool dial_next(cairn_tcp_client *self, int failure, double now, cairn_error *error)
{
    while (self->next_endpoint) {
        const struct addrinfo *endpoint = self->next_endpoint;
        self->next_endpoint = endpoint->ai_next;
        close_descriptor(self);
        failure = dial(self, endpoint);
        if (failure == 0) {
            self->dialled_at = now;
            return true;
        }
    }
    return fail_with(failure, error);
}

static bool finish_dialling(cairn_tcp_client *self, double now, cairn_error *error)
{
    struct pollfd ready = {.fd = self->transport.socket, .events = POLLOUT};
    if (poll(&ready, 1, 0) <= 0) {
        if (now - self->dialled_at < CAIRN_CONNECT_SECONDS) {
            return true;
        }
        if (!self->next_endpoint && self->redials) {
            self->next_endpoint = cairn_lookup_result(self->lookup, error);
        }
        return dial_next(self, ETIMEDOUT, now, error);
    }
    const int failure = cairn_tcp_dial_outcome(&self->transport);
    if (failure != 0) {
        return dial_next(self, failure, now, error);
    }
    self->phase = self->tls ? CAIRN_TCP_CLIENT_IN_HANDSHAKE : CAIRN_TCP_CLIENT_OPEN;
    return !self->tls ||
           cairn_tls_wrap(&self->transport, self->tls, cairn_lookup_host(self->lookup), error);
}

static bool shake_hands(cairn_tcp_client *self, cairn_error *error)
{
    const cairn_tls_status status = cairn_tls_handshake(&self->transport, error);
    if (status == CAIRN_TLS_ESTABLISHED) {
        self->phase = CAIRN_TCP_CLIENT_OPEN;
    }
    return status != CAIRN_TLS_FAILED;
}

bool cairn_tcp_client_open(cairn_tcp_client *socket, const cairn_address *address, bool redials,
                           cairn_error *error)
{
    socket->redials = redials;
    socket->lookup = cairn_lookup_start(address);
    socket->phase = CAIRN_TCP_CLIENT_LOOKING_UP;
    return socket->lookup || fail_with(ENOMEM, error);
}

bool cairn_tcp_client_advance(cairn_tcp_client *socket, double now, cairn_error *error)
{
    if (socket->phase == CAIRN_TCP_CLIENT_LOOKING_UP && cairn_lookup_poll(socket->lookup)) {
        socket->next_endpoint = cairn_lookup_result(socket->lookup, error);
        if (!socket->next_endpoint || !dial_next(socket, 0, now, error)) {
            return false;
        }
    }
    if (socket->phase == CAIRN_TCP_CLIENT_CONNECTING && !finish_dialling(socket, now, error)) {
        return false;
    }
    return socket->phase != CAIRN_TCP_CLIENT_IN_HANDSHAKE || shake_hands(socket, error);
}

bool cairn_tcp_client_flush(cairn_tcp_client *socket, cairn_buffer *unsent, cairn_error *error)
{
    if (unsent->failed) {
        return fail_with(ENOMEM, error);
    }
    return socket->phase != CAIRN_TCP_CLIENT_OPEN ||
           cairn_transport_send(&socket->transport, unsent) == CAIRN_IO_OK ||
           fail_with(errno, error);
}

bool cairn_tcp_client_read(cairn_tcp_client *socket, uint8_t *into, size_t *size,
                           cairn_error *error)
{
    const cairn_io_result received = socket->transport.type->read(&socket->transport, into, *size);
    *size = received.size;
    if (received.status == CAIRN_IO_EOF) {
        return cairn_fail(error, CAIRN_ERROR_IO, "the server closed the connection");
    }
    return received.status == CAIRN_IO_OK || fail_with(errno, error);
}

short cairn_tcp_client_interest(const cairn_tcp_client *socket, const cairn_buffer *unsent)
{
    if (socket->phase >= CAIRN_TCP_CLIENT_IN_HANDSHAKE) {
        const bool is_open = socket->phase == CAIRN_TCP_CLIENT_OPEN;
        return (is_open && unsent->size > 0) ||
                       cairn_transport_has_work(&socket->transport, is_open)
                   ? POLLIN | POLLOUT
                   : POLLIN;
    }
    return socket->phase == CAIRN_TCP_CLIENT_CONNECTING ? POLLOUT : 0;
}

void cairn_tcp_client_close(cairn_tcp_client *socket)
{
    close_descriptor(socket);
    cairn_lookup_release(socket->lookup);
    *socket = (cairn_tcp_client){.generation = socket->generation, .tls = socket->tls};
}
