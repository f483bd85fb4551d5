#include "tests/support/full_listener.h"

#include "tests/support/wait.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

cairn_full_listener cairn_full_listener_open(void)
{
    cairn_full_listener self = {
        .socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
        .filler = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
        .endpoint = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)},
    };
    struct sockaddr *endpoint = (struct sockaddr *)&self.endpoint;
    socklen_t size = sizeof self.endpoint;
    if (bind(self.socket, endpoint, size) != 0 || listen(self.socket, 0) != 0 ||
        getsockname(self.socket, endpoint, &size) != 0 ||
        connect(self.filler, endpoint, size) != 0) {
        cairn_test_abort("cannot fill a listener on loopback");
    }
    CAIRN_AWAIT(poll(&(struct pollfd){self.socket, POLLIN, 0}, 1, 0) == 1);
    snprintf(self.address, sizeof self.address, "127.0.0.1:%d", ntohs(self.endpoint.sin_port));
    return self;
}

void cairn_full_listener_admit(const cairn_full_listener *listener)
{
    listen(listener->socket, 8);
}

void cairn_full_listener_close(const cairn_full_listener *listener)
{
    close(listener->filler);
    close(listener->socket);
}
