/* The socket, over a WebSocket of JavaScript's. */
#include "client/lib/platform/socket.h"

#include "client/lib/platform/web/host.h"
#include "proto/stream/frame.h"

#include <stdlib.h>

struct cairn_socket {
    cairn_socket_phase phase;
};

static bool check_alive(cairn_error *error)
{
    char cause[CAIRN_ERROR_MESSAGE_SIZE];
    return !cairn_host_has_ended(cause, sizeof cause) ||
           cairn_fail(error, CAIRN_ERROR_IO, "%s", cause);
}

cairn_socket *cairn_socket_create(void)
{
    return calloc(1, sizeof(cairn_socket));
}

cairn_socket_phase cairn_socket_get_phase(const cairn_socket *socket)
{
    return socket ? socket->phase : CAIRN_SOCKET_CLOSED;
}

void cairn_socket_close(cairn_socket *socket)
{
    if (cairn_socket_get_phase(socket) != CAIRN_SOCKET_CLOSED) {
        cairn_host_close();
        socket->phase = CAIRN_SOCKET_CLOSED;
    }
}

void cairn_socket_destroy(cairn_socket *socket)
{
    cairn_socket_close(socket);
    free(socket);
}

bool cairn_socket_trust(cairn_socket *socket, const cairn_url *server, const char *ca_path,
                        cairn_error *error)
{
    (void)socket, (void)server;
    return !ca_path || cairn_fail(error, CAIRN_ERROR_UNSUPPORTED, "the host chooses whom to trust");
}

bool cairn_socket_open(cairn_socket *socket, const cairn_url *server, cairn_error *error)
{
    cairn_host_open(cairn_address_format(&server->address).text, server->is_tls);
    socket->phase = CAIRN_SOCKET_OPENING;
    return check_alive(error);
}

bool cairn_socket_advance(cairn_socket *socket, double now, cairn_error *error)
{
    (void)now;
    if (cairn_host_has_opened()) {
        socket->phase = CAIRN_SOCKET_OPEN;
    }
    return socket->phase == CAIRN_SOCKET_OPEN || check_alive(error);
}

/* `unsent` holds whole frames, and each becomes one message. */
bool cairn_socket_flush(cairn_socket *socket, cairn_buffer *unsent, cairn_error *error)
{
    if (unsent->failed) {
        return cairn_fail(error, CAIRN_ERROR_IO, "out of memory");
    }
    if (socket->phase != CAIRN_SOCKET_OPEN) {
        return true;
    }
    cairn_frame_reader frames = {0};
    cairn_bytes rest = cairn_buffer_bytes(unsent);
    cairn_bytes payload;
    size_t sent = 0;
    while (cairn_frame_next(&frames, &rest, SIZE_MAX, &payload, error) == CAIRN_FRAME_READY &&
           cairn_host_send(payload.data, payload.size)) {
        sent = unsent->size - rest.size;
    }
    cairn_frame_reader_free(&frames);
    cairn_buffer_consume(unsent, sent);
    return true;
}

bool cairn_socket_read(cairn_socket *socket, uint8_t *into, size_t *size, cairn_error *error)
{
    (void)socket;
    *size = cairn_host_read(into, *size);
    return *size > 0 || check_alive(error);
}

bool cairn_socket_wait(const cairn_socket *socket, const cairn_buffer *unsent, double seconds)
{
    (void)socket, (void)unsent, (void)seconds;
    return false;
}
