#include "common/transport/tcp_client.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

static bool fail_with(int number, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "%s", strerror(number));
}

static void close_descriptor(cairn_tcp_client *self)
{
    if (self->phase == CAIRN_TCP_CLIENT_CONNECTING || self->phase == CAIRN_TCP_CLIENT_OPEN) {
        self->transport.type->close(&self->transport);
        self->phase = CAIRN_TCP_CLIENT_LOOKING_UP;
        self->generation++;
    }
}

/* 0 or an errno. */
static int dial(cairn_tcp_client *self, const struct addrinfo *endpoint)
{
    self->transport = (cairn_transport){
        &CAIRN_TRANSPORT_TCP,
        .socket = socket(endpoint->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    if (self->transport.socket < 0) {
        return errno;
    }
    self->phase = CAIRN_TCP_CLIENT_CONNECTING;
    self->generation++;
    const int on = 1;
    setsockopt(self->transport.socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const bool begun =
        connect(self->transport.socket, endpoint->ai_addr, endpoint->ai_addrlen) == 0;
    return begun || errno == EINPROGRESS ? 0 : errno;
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
    int failure = 0;
    socklen_t size = sizeof failure;
    getsockopt(self->transport.socket, SOL_SOCKET, SO_ERROR, &failure, &size);
    if (failure != 0) {
        return dial_next(self, failure, now, error);
    }
    self->phase = CAIRN_TCP_CLIENT_OPEN;
    return true;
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
    return socket->phase != CAIRN_TCP_CLIENT_CONNECTING || finish_dialling(socket, now, error);
}

bool cairn_tcp_client_flush(cairn_tcp_client *socket, cairn_buffer *unsent, cairn_error *error)
{
    if (unsent->failed) {
        return fail_with(ENOMEM, error);
    }
    if (socket->phase != CAIRN_TCP_CLIENT_OPEN || unsent->size == 0) {
        return true;
    }
    const cairn_io_result sent = socket->transport.type->write(
        &socket->transport, &(struct iovec){unsent->data, unsent->size}, 1);
    cairn_buffer_consume(unsent, sent.size);
    return sent.status == CAIRN_IO_OK || fail_with(errno, error);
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
    if (socket->phase == CAIRN_TCP_CLIENT_OPEN) {
        return unsent->size > 0 ? POLLIN | POLLOUT : POLLIN;
    }
    return socket->phase == CAIRN_TCP_CLIENT_CONNECTING ? POLLOUT : 0;
}

void cairn_tcp_client_close(cairn_tcp_client *socket)
{
    close_descriptor(socket);
    cairn_lookup_release(socket->lookup);
    *socket = (cairn_tcp_client){.generation = socket->generation};
}
