/* The part of address.h that needs the system's resolver and sockets. */
#include "common/os/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

bool cairn_address_resolve(const cairn_address *address, struct addrinfo **endpoints,
                           cairn_error *error)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", address->port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    const int status = getaddrinfo(address->host, port, &hints, endpoints);
    return status == 0 || cairn_fail(error, CAIRN_ERROR_IO, "cannot find the host \"%s\": %s",
                                     address->host, gai_strerror(status));
}

cairn_address cairn_address_of(const struct sockaddr *endpoint)
{
    cairn_address address = {0};
    if (endpoint->sa_family == AF_INET6) {
        const struct sockaddr_in6 *ipv6 = (const void *)endpoint;
        inet_ntop(AF_INET6, &ipv6->sin6_addr, address.host, sizeof address.host);
        address.port = ntohs(ipv6->sin6_port);
    } else {
        const struct sockaddr_in *ipv4 = (const void *)endpoint;
        inet_ntop(AF_INET, &ipv4->sin_addr, address.host, sizeof address.host);
        address.port = ntohs(ipv4->sin_port);
    }
    return address;
}

bool cairn_address_is_loopback(const struct sockaddr *endpoint)
{
    if (endpoint->sa_family == AF_INET6) {
        const struct in6_addr *host = &((const struct sockaddr_in6 *)endpoint)->sin6_addr;
        return IN6_IS_ADDR_LOOPBACK(host) ||
               (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
    }
    return endpoint->sa_family == AF_INET &&
           ntohl(((const struct sockaddr_in *)endpoint)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}
