/* A stream of bytes to a server, with or without TLS. Only cairn_socket_wait blocks. */
#pragma once

#include "common/containers/buffer.h"
#include "common/os/address.h"

typedef struct cairn_socket cairn_socket;

typedef enum cairn_socket_phase {
    CAIRN_SOCKET_CLOSED,
    CAIRN_SOCKET_OPENING,
    CAIRN_SOCKET_OPEN,
} cairn_socket_phase;

/* A closed one, which can be opened any number of times. NULL if memory ran out. */
cairn_socket *cairn_socket_create(void);

/* These three take NULL, as a socket that is closed. */
cairn_socket_phase cairn_socket_get_phase(const cairn_socket *socket);
void cairn_socket_close(cairn_socket *socket);
void cairn_socket_destroy(cairn_socket *socket);

/* Sets whom later attempts trust: the certificates in this PEM file, or with NULL, the system's.
 * A socket to a TLS server needs this before it advances. A failure changes nothing. */
bool cairn_socket_trust(cairn_socket *socket, const cairn_url *server, const char *ca_path,
                        cairn_error *error);

/* Each of the next four that fails leaves the socket to be closed by its caller. */

bool cairn_socket_open(cairn_socket *socket, const cairn_url *server, cairn_error *error);

/* Takes the connection as far as it can go now. The error's code is FORBIDDEN for a certificate
 * that is not trusted, and UNSUPPORTED for a peer that does not speak TLS. */
bool cairn_socket_advance(cairn_socket *socket, double now, cairn_error *error);

/* Once it is open, sends what it can from the front of `unsent`, and consumes that. In any phase,
 * it fails if `unsent` has. */
bool cairn_socket_flush(cairn_socket *socket, cairn_buffer *unsent, cairn_error *error);

/* From an open one. Sets `*size` to 0 when nothing is waiting. Fails at the end of the stream. */
bool cairn_socket_read(cairn_socket *socket, uint8_t *into, size_t *size, cairn_error *error);

/* Blocks until it may have something to do, for up to `seconds`, which is less than 1. Takes NULL.
 * False if the caller should stop waiting: a signal came, or the platform cannot block. */
bool cairn_socket_wait(const cairn_socket *socket, const cairn_buffer *unsent, double seconds);
