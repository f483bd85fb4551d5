#include "common/transport/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BACKLOG = 65535 /* for a burst of connections; the kernel lowers it to its own limit */
};

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

static endpoint endpoint_on_port(const struct addrinfo *info, uint16_t port)
{
    endpoint place = {.v6 = {0}};
    memcpy(&place, info->ai_addr, info->ai_addrlen);
    *(info->ai_family == AF_INET ? &place.v4.sin_port : &place.v6.sin6_port) = htons(port);
    return place;
}

/* Zero, or else the errno. */
static int add_socket(cairn_listener *listener, const struct addrinfo *info, uint16_t port)
{
    const int descriptor = socket(info->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return errno;
    }
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (info->ai_family == AF_INET6) { /* so that [::] takes IPv4 too */
        setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    }
    endpoint place = endpoint_on_port(info, port);
    socklen_t size = info->ai_addrlen;
    if (bind(descriptor, &place.any, size) != 0 || listen(descriptor, BACKLOG) != 0 ||
        getsockname(descriptor, &place.any, &size) != 0) {
        const int cause = errno;
        close(descriptor);
        return cause;
    }
    if (listener->socket_count == 0) {
        listener->address = cairn_address_of(&place.any);
    }
    listener->is_loopback = listener->is_loopback && cairn_address_is_loopback(&place.any);
    listener->sockets[listener->socket_count++] = descriptor;
    return 0;
}

/* A hosts file may list an address twice. */
static bool is_repeat(const struct addrinfo *first, const struct addrinfo *info)
{
    for (; first != info; first = first->ai_next) {
        if (first->ai_addrlen == info->ai_addrlen &&
            memcmp(first->ai_addr, info->ai_addr, info->ai_addrlen) == 0) {
            return true;
        }
    }
    return false;
}

/* Zero, or else the errno. An address that this machine lacks matters only if it lacks them all. */
static int add_sockets(cairn_listener *listener, const struct addrinfo *endpoints, uint16_t port)
{
    int cause = EADDRNOTAVAIL;
    for (const struct addrinfo *info = endpoints;
         info && listener->socket_count < CAIRN_LISTENER_MAX_SOCKETS; info = info->ai_next) {
        if (is_repeat(endpoints, info)) {
            continue;
        }
        cause = add_socket(listener, info, listener->socket_count ? listener->address.port : port);
        const bool is_optional = port == 0 && listener->socket_count > 0;
        if (cause != 0 && cause != EADDRNOTAVAIL && cause != EAFNOSUPPORT && !is_optional) {
            return cause;
        }
    }
    return listener->socket_count > 0 ? 0 : cause;
}

static const char *explain(int cause)
{
    switch (cause) {
    case EADDRINUSE:
        return "the port is already in use (port 0 picks a free one)";
    case EADDRNOTAVAIL:
        return "it is not an address of this machine";
    default:
        return strerror(cause);
    }
}

bool cairn_listener_open(cairn_listener *listener, const cairn_address *address, cairn_error *error)
{
    *listener = (cairn_listener){.is_loopback = true};
    struct addrinfo *endpoints = NULL;
    if (!cairn_address_resolve(address, &endpoints, error)) {
        return false;
    }
    const int cause = add_sockets(listener, endpoints, address->port);
    freeaddrinfo(endpoints);
    if (cause != 0) {
        cairn_listener_close(listener);
        return cairn_fail(error, CAIRN_ERROR_IO, "cannot listen on %s: %s",
                          cairn_address_format(address).text, explain(cause));
    }
    return true;
}

void cairn_listener_close(cairn_listener *listener)
{
    while (listener->socket_count > 0) {
        close(listener->sockets[--listener->socket_count]);
    }
}
