#include "client/lib/platform/posix/descriptor.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

/* Seconds between looks at a name look-up, which has no descriptor to wait on. */
#define LOOKUP_POLL_INTERVAL 0.002

cairn_socket *cairn_socket_create(void)
{
    return calloc(1, sizeof(cairn_socket));
}

cairn_socket_phase cairn_socket_get_phase(const cairn_socket *socket)
{
    if (!socket || socket->tcp.phase == CAIRN_TCP_CLIENT_CLOSED) {
        return CAIRN_SOCKET_CLOSED;
    }
    return socket->tcp.phase == CAIRN_TCP_CLIENT_OPEN ? CAIRN_SOCKET_OPEN : CAIRN_SOCKET_OPENING;
}

void cairn_socket_close(cairn_socket *socket)
{
    if (socket) {
        cairn_tcp_client_close(&socket->tcp);
    }
}

void cairn_socket_destroy(cairn_socket *socket)
{
    if (socket) {
        cairn_tcp_client_close(&socket->tcp);
        cairn_tls_context_release(socket->tcp.tls);
        free(socket);
    }
}

bool cairn_socket_trust(cairn_socket *socket, const cairn_url *server, const char *ca_path,
                        cairn_error *error)
{
    cairn_tls_context *fresh = NULL;
    if (!cairn_tls_client_context(server, ca_path, &fresh, error)) {
        return false;
    }
    cairn_tls_context_release(socket->tcp.tls);
    socket->tcp.tls = fresh;
    return true;
}

bool cairn_socket_open(cairn_socket *socket, const cairn_url *server, cairn_error *error)
{
    return cairn_tcp_client_open(&socket->tcp, &server->address, true, error);
}

bool cairn_socket_advance(cairn_socket *socket, double now, cairn_error *error)
{
    return cairn_tcp_client_advance(&socket->tcp, now, error);
}

bool cairn_socket_flush(cairn_socket *socket, cairn_buffer *unsent, cairn_error *error)
{
    return cairn_tcp_client_flush(&socket->tcp, unsent, error);
}

bool cairn_socket_read(cairn_socket *socket, uint8_t *into, size_t *size, cairn_error *error)
{
    return cairn_tcp_client_read(&socket->tcp, into, size, error);
}

bool cairn_socket_wait(const cairn_socket *socket, const cairn_buffer *unsent, double seconds)
{
    struct pollfd wanted = {0};
    if (socket) {
        wanted = (struct pollfd){.fd = socket->tcp.transport.socket,
                                 .events = cairn_tcp_client_interest(&socket->tcp, unsent)};
        if (socket->tcp.phase == CAIRN_TCP_CLIENT_LOOKING_UP) {
            seconds = fmin(seconds, LOOKUP_POLL_INTERVAL);
        }
    }
    const struct timespec limit = {.tv_nsec = (long)ceil(seconds * 1e9)};
    return ppoll(&wanted, wanted.events != 0 ? 1 : 0, &limit, NULL) >= 0;
}
