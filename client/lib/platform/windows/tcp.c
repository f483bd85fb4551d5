/* The TCP transport over Winsock. A socket is a kernel handle, which always fits in 32 bits. */
#include "common/transport/transport.h"

#include <errno.h>
#include <limits.h>
#include <ws2tcpip.h>

static SOCKET socket_of(const cairn_transport *transport)
{
    return (SOCKET)transport->socket;
}

static int at_most_int(size_t size)
{
    return size < INT_MAX ? (int)size : INT_MAX;
}

static cairn_io_result outcome_of(int size)
{
    if (size != SOCKET_ERROR) {
        return (cairn_io_result){CAIRN_IO_OK, (size_t)size};
    }
    const int cause = WSAGetLastError();
    errno = cause;
    return (cairn_io_result){cause == WSAEWOULDBLOCK ? CAIRN_IO_OK : CAIRN_IO_FAILED, 0};
}

static cairn_io_result winsock_read(cairn_transport *transport, void *buffer, size_t capacity)
{
    const int size = recv(socket_of(transport), buffer, at_most_int(capacity), 0);
    return size == 0 ? (cairn_io_result){CAIRN_IO_EOF, 0} : outcome_of(size);
}

/* A write may take any prefix, and a client has only one piece. */
static cairn_io_result winsock_write(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    return outcome_of(
        count == 0 ? 0
                   : send(socket_of(transport), pieces->iov_base, at_most_int(pieces->iov_len), 0));
}

static bool holds_nothing(const cairn_transport *transport)
{
    (void)transport;
    return false;
}

static void winsock_shutdown(cairn_transport *transport)
{
    shutdown(socket_of(transport), SD_SEND);
}

static void winsock_close(cairn_transport *transport)
{
    closesocket(socket_of(transport));
}

const cairn_transport_type CAIRN_TRANSPORT_TCP = {winsock_read,  winsock_write,    holds_nothing,
                                                  holds_nothing, winsock_shutdown, winsock_close};

int cairn_tcp_dial(cairn_transport *transport, const struct addrinfo *endpoint)
{
    const SOCKET own = WSASocketW(endpoint->ai_family, SOCK_STREAM, IPPROTO_TCP, NULL, 0,
                                  WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (own == INVALID_SOCKET) {
        return WSAGetLastError();
    }
    setsockopt(own, IPPROTO_TCP, TCP_NODELAY, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
    if (ioctlsocket(own, (long)FIONBIO, &(u_long){1}) != 0 ||
        (connect(own, endpoint->ai_addr, (int)endpoint->ai_addrlen) != 0 &&
         WSAGetLastError() != WSAEWOULDBLOCK)) {
        const int cause = WSAGetLastError();
        closesocket(own);
        return cause;
    }
    *transport = (cairn_transport){&CAIRN_TRANSPORT_TCP, .socket = (int)own};
    return 0;
}

int cairn_tcp_dial_outcome(const cairn_transport *transport)
{
    int cause = 0;
    getsockopt(socket_of(transport), SOL_SOCKET, SO_ERROR, (char *)&cause, &(int){sizeof cause});
    return cause;
}
