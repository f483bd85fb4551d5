#include "common/transport/transport.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

static cairn_io_result result_of(ssize_t size)
{
    const bool has_failed = size < 0 && errno != EAGAIN && errno != EINTR;
    return (cairn_io_result){has_failed ? CAIRN_IO_FAILED : CAIRN_IO_OK,
                             size > 0 ? (size_t)size : 0};
}

static cairn_io_result tcp_read(cairn_transport *transport, void *buffer, size_t capacity)
{
    const ssize_t size = recv(transport->socket, buffer, capacity, 0);
    return size == 0 ? (cairn_io_result){CAIRN_IO_EOF, 0} : result_of(size);
}

/* One piece is the usual case, and send() spares the kernel the copy of a vector. */
static cairn_io_result tcp_write(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    const struct msghdr message = {.msg_iov = pieces, .msg_iovlen = count};
    return result_of(count == 1
                         ? send(transport->socket, pieces->iov_base, pieces->iov_len, MSG_NOSIGNAL)
                         : sendmsg(transport->socket, &message, MSG_NOSIGNAL));
}

static bool never_pending(const cairn_transport *transport)
{
    (void)transport;
    return false;
}

static void tcp_shutdown(cairn_transport *transport)
{
    shutdown(transport->socket, SHUT_WR);
}

static void tcp_close(cairn_transport *transport)
{
    close(transport->socket);
}

const cairn_transport_type CAIRN_TRANSPORT_TCP = {tcp_read,      tcp_write,    never_pending,
                                                  never_pending, tcp_shutdown, tcp_close};

int cairn_tcp_dial(cairn_transport *transport, const struct addrinfo *endpoint)
{
    const int own = socket(endpoint->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (own < 0) {
        return errno;
    }
    setsockopt(own, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(own, endpoint->ai_addr, endpoint->ai_addrlen) != 0 && errno != EINPROGRESS) {
        const int cause = errno;
        close(own);
        return cause;
    }
    *transport = (cairn_transport){&CAIRN_TRANSPORT_TCP, .socket = own};
    return 0;
}

int cairn_tcp_dial_outcome(const cairn_transport *transport)
{
    int failure = 0;
    socklen_t size = sizeof failure;
    getsockopt(transport->socket, SOL_SOCKET, SO_ERROR, &failure, &size);
    return failure;
}
