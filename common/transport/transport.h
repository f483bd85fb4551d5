/* A non-blocking connection behind a table of functions, like Valkey's ConnectionType. The caller
 * polls `socket`, and writes the protocol's length-prefixed frames whatever the type. TLS and
 * WebSocket each wrap the transport below them. */
#pragma once

#include "common/containers/buffer.h"

#include <sys/uio.h>

typedef enum cairn_io_status {
    CAIRN_IO_OK,     /* a size of 0 means that the call would block */
    CAIRN_IO_EOF,    /* from `read` only: the peer sends no more */
    CAIRN_IO_FAILED, /* errno gives the cause */
} cairn_io_status;

typedef struct cairn_io_result {
    cairn_io_status status;
    size_t size; /* of the caller's bytes, not of those on the wire */
} cairn_io_result;

/* A piece for `write`. An iovec has no const, though writing never changes the bytes. */
static inline struct iovec cairn_piece_of(cairn_bytes bytes)
{
    const union {
        const void *given;
        void *taken;
    } start = {bytes.data};
    return (struct iovec){start.taken, bytes.size};
}

typedef struct cairn_transport {
    const struct cairn_transport_type *type;
    int socket;
    void *state; /* the type's own, such as a TLS session; NULL at first */
} cairn_transport;

typedef struct cairn_transport_type {
    cairn_io_result (*read)(cairn_transport *transport, void *buffer, size_t capacity);
    /* Takes a prefix of the bytes, and neither changes nor keeps them, so connections can share
     * them. A type with its own framing gathers its header in place of each length prefix. Pending
     * output goes first, so a `count` of 0 only flushes. */
    cairn_io_result (*write)(cairn_transport *transport, struct iovec *pieces, size_t count);
    /* Whether it holds bytes that the socket has not taken: flush when that is writable. */
    bool (*has_pending_output)(const cairn_transport *transport);
    /* Whether `read` has more to give, even if the socket is not readable. */
    bool (*has_pending_input)(const cairn_transport *transport);
    /* Ends the output, which may leave a closing message pending. Reading can go on. */
    void (*shutdown)(cairn_transport *transport);
    /* Closes the socket and frees `state`. */
    void (*close)(cairn_transport *transport);
} cairn_transport_type;

extern const cairn_transport_type CAIRN_TRANSPORT_TCP;

struct addrinfo;

/* Begins to connect by TCP, and the socket is writable once that has an outcome. Both give 0 or an
 * errno. If the first fails, it leaves nothing to close. */
int cairn_tcp_dial(cairn_transport *transport, const struct addrinfo *endpoint);
int cairn_tcp_dial_outcome(const cairn_transport *transport);

/* Whether to wait for the socket to be writable. That also wakes its reader at once when input is
 * pending, which the socket itself does not show. */
static inline bool cairn_transport_has_work(const cairn_transport *transport, bool reads)
{
    return transport->type->has_pending_output(transport) ||
           (reads && transport->type->has_pending_input(transport));
}

/* Flushes, then sends what it can from the front of `unsent`, which is freed once it is empty. */
cairn_io_status cairn_transport_send(cairn_transport *transport, cairn_buffer *unsent);
