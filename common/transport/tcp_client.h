/* An outgoing connection, with or without TLS, that never blocks. It does not use libuv's streams,
 * whose writes raise SIGPIPE: a library may not change how its program handles a signal. */
#pragma once

#include "common/containers/buffer.h"
#include "common/transport/lookup.h"
#include "common/transport/tls.h"

/* Seconds after which an unanswered connect() is abandoned for a new one. It allows for one lost
 * SYN. The kernel's own retries double their wait, and so find a server late. */
#define CAIRN_CONNECT_SECONDS 2.0

typedef enum cairn_tcp_client_phase {
    CAIRN_TCP_CLIENT_CLOSED,
    CAIRN_TCP_CLIENT_LOOKING_UP,
    CAIRN_TCP_CLIENT_CONNECTING,
    CAIRN_TCP_CLIENT_IN_HANDSHAKE, /* of TLS */
    CAIRN_TCP_CLIENT_OPEN,
} cairn_tcp_client_phase;

/* A zeroed one is closed. */
typedef struct cairn_tcp_client {
    cairn_tcp_client_phase phase;
    cairn_transport transport; /* from CONNECTING on */
    uint64_t generation;       /* changes whenever the descriptor does */

    /* Whom to trust, or NULL for no TLS. It is the caller's, to set before it advances a socket,
     * and closing leaves it. */
    cairn_tls_context *tls;

    cairn_lookup *lookup;
    bool redials; /* after the last endpoint has timed out, it starts again with the first */
    const struct addrinfo *next_endpoint;
    double dialled_at; /* when the current endpoint was tried */
} cairn_tcp_client;

/* Each of these that fails leaves the socket to be closed by its caller. */

bool cairn_tcp_client_open(cairn_tcp_client *socket, const cairn_address *address, bool redials,
                           cairn_error *error);

/* Takes the connection as far as it can go now. Fails once every endpoint has, or as
 * cairn_tls_handshake does. */
bool cairn_tcp_client_advance(cairn_tcp_client *socket, double now, cairn_error *error);

/* Sends what it can from the front of `unsent`, and consumes that. */
bool cairn_tcp_client_flush(cairn_tcp_client *socket, cairn_buffer *unsent, cairn_error *error);

/* Sets `*size` to 0 when nothing is waiting. Fails at the end of the stream. */
bool cairn_tcp_client_read(cairn_tcp_client *socket, uint8_t *into, size_t *size,
                           cairn_error *error);

/* What to wait for on the descriptor, as POLLIN and POLLOUT; 0 if there is none. */
short cairn_tcp_client_interest(const cairn_tcp_client *socket, const cairn_buffer *unsent);

void cairn_tcp_client_close(cairn_tcp_client *socket);
