/* What the socket shares with the poller. */
#pragma once

#include "client/lib/platform/socket.h"
#include "common/transport/tcp_client.h"

struct cairn_socket {
    cairn_tcp_client tcp; /* the socket owns its `tls` */
};
