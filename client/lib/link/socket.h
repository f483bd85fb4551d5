/* One TCP connection that never blocks. It does not use libuv's streams, whose writes raise
 * SIGPIPE: a library may not change how its program handles a signal. */
#pragma once

#include "client/lib/link/lookup.h"
#include "common/containers/buffer.h"

typedef enum cairn_socket_phase {
    CAIRN_SOCKET_CLOSED,
    CAIRN_SOCKET_LOOKING_UP,
    CAIRN_SOCKET_DIALLING,
    CAIRN_SOCKET_OPEN,
} cairn_socket_phase;

/* A zeroed one is closed. */
typedef struct cairn_socket {
    cairn_socket_phase phase;
    int descriptor;      /* while dialling or open */
    uint64_t generation; /* changes whenever the descriptor does */
    cairn_buffer unsent; /* append here, in any phase, then flush */

    cairn_lookup *lookup;
    const struct addrinfo *next_endpoint;
    double dialled; /* when the current endpoint was tried */
} cairn_socket;

/* Each of these that fails leaves the socket to be closed by its caller. */

bool cairn_socket_open(cairn_socket *socket, const cairn_address *address, cairn_error *error);

/* Takes the connection as far as it can go now. Fails once every endpoint has. */
bool cairn_socket_advance(cairn_socket *socket, double now, cairn_error *error);

bool cairn_socket_flush(cairn_socket *socket, cairn_error *error);

/* Sets `*size` to 0 when nothing is waiting. Fails at the end of the stream. */
bool cairn_socket_read(cairn_socket *socket, uint8_t *into, size_t *size, cairn_error *error);

/* What to wait for on the descriptor, as POLLIN and POLLOUT; 0 if there is none. */
short cairn_socket_interest(const cairn_socket *socket);

void cairn_socket_close(cairn_socket *socket);
