#include "common/os/address.h"

#include <stdio.h>
#include <string.h>
#include <ws2tcpip.h>

/* Every connection begins here, so this starts Winsock, which then stays until the process ends. */
bool cairn_address_resolve(const cairn_address *address, struct addrinfo **endpoints,
                           cairn_error *error)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", address->port);
    int failure = WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    if (failure == 0) {
        failure = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                              endpoints);
    }
    return failure == 0 || cairn_fail(error, CAIRN_ERROR_IO, "cannot find the host \"%s\": %s",
                                      address->host, strerror(failure));
}
