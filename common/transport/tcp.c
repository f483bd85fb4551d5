#include "common/transport/transport.h"

#include <errno.h>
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
