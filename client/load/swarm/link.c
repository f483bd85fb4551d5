#include "client/load/swarm/link.h"

#include "client/load/limits.h"
#include "common/os/clock.h"
#include "common/os/memory.h"
#include "proto/stream/message.h"

#include <poll.h>

static void on_closed(uv_handle_t *socket)
{
    cairn_load_link *link = socket->data;
    cairn_frame_reader_free(&link->reader);
    cairn_buffer_free(&link->backlog);
    cairn_buffer_free(&link->unsent);
    link->state = CAIRN_LOAD_LINK_CLOSED;
}

void cairn_load_link_close(cairn_load_link *link)
{
    if (link->state != CAIRN_LOAD_LINK_CONNECTING && link->state != CAIRN_LOAD_LINK_OPEN) {
        return;
    }
    link->state = CAIRN_LOAD_LINK_CLOSING;
    if (uv_tcp_close_reset(&link->socket, on_closed) != 0) {
        uv_close((uv_handle_t *)&link->socket, on_closed);
    }
}

static void lose(cairn_load_link *link, const char *cause)
{
    cairn_load_link_close(link);
    link->network->on_lost(link, cause);
}

static bool wants_messages(const cairn_load_link *link)
{
    return link->state == CAIRN_LOAD_LINK_OPEN && (!link->rationed || link->ration > 0);
}

/* Takes messages off the front of `input` for as long as they are wanted. */
static void deliver(cairn_load_link *link, cairn_bytes *input, double now)
{
    while (wants_messages(link)) {
        cairn_bytes payload;
        cairn_error error;
        switch (
            cairn_frame_next(&link->reader, input, CAIRN_MAX_SERVER_MESSAGE, &payload, &error)) {
        case CAIRN_FRAME_READY:
            link->ration -= link->rationed;
            link->network->on_message(link, payload, now);
            break;
        case CAIRN_FRAME_WAITING:
            return;
        case CAIRN_FRAME_FAILED:
            cairn_error_prefix(&error, "it does not speak Cairn's protocol: ");
            lose(link, error.message);
            return;
        }
    }
}

static void lend_buffer(uv_handle_t *socket, size_t suggested_size, uv_buf_t *buffer)
{
    (void)suggested_size;
    const cairn_load_link *link = socket->data;
    *buffer = uv_buf_init((char *)link->network->input, sizeof link->network->input);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    cairn_load_link *link = socket->data;
    if (size < 0) {
        lose(link, cairn_load_explain((int)size));
        return;
    }
    link->heard_at = cairn_monotonic_seconds();
    cairn_bytes input = {(const uint8_t *)buffer->base, (size_t)size};
    deliver(link, &input, link->heard_at);
    if (link->state == CAIRN_LOAD_LINK_OPEN && !wants_messages(link)) {
        cairn_buffer_append(&link->backlog, input.data, input.size);
        uv_read_stop(socket);
    }
}

void cairn_load_link_allow(cairn_load_link *link, uint32_t messages, double now)
{
    if (!wants_messages(link)) {
        link->heard_at = now;
    }
    link->ration = messages;
    if (link->backlog.failed) {
        cairn_out_of_memory();
    }
    cairn_bytes input = cairn_buffer_bytes(&link->backlog);
    deliver(link, &input, now);
    cairn_buffer_consume(&link->backlog, link->backlog.size - input.size);
    if (wants_messages(link)) {
        uv_read_start((uv_stream_t *)&link->socket, lend_buffer, on_read);
    }
}

static void on_connected(uv_connect_t *connection, int status)
{
    cairn_load_link *link = connection->handle->data;
    if (link->state != CAIRN_LOAD_LINK_CONNECTING) {
        return;
    }
    if (status != 0) {
        lose(link, cairn_load_explain(status));
        return;
    }
    link->state = CAIRN_LOAD_LINK_OPEN;
    uv_read_start(connection->handle, lend_buffer, on_read);
    link->network->on_open(link);
}

void cairn_load_link_open(cairn_load_link *link, cairn_load_network *network, void *owner,
                          double now)
{
    *link = (cairn_load_link){
        .state = CAIRN_LOAD_LINK_CONNECTING, .heard_at = now, .owner = owner, .network = network};
    uv_tcp_init(network->loop, &link->socket);
    link->socket.data = link;
    uv_tcp_nodelay(&link->socket, true);
    const int status =
        uv_tcp_connect(&link->connection, &link->socket, network->endpoint, on_connected);
    if (status != 0) {
        lose(link, cairn_load_explain(status));
    }
}

void cairn_load_link_send(cairn_load_link *link, cairn_bytes bytes)
{
    if (link->state != CAIRN_LOAD_LINK_OPEN) {
        return;
    }
    cairn_buffer *unsent = &link->unsent;
    cairn_buffer_append(unsent, bytes.data, bytes.size);
    if (unsent->failed) {
        cairn_out_of_memory();
    }
    const uv_buf_t chunk = uv_buf_init((char *)unsent->data, (unsigned)unsent->size);
    const int sent = uv_try_write((uv_stream_t *)&link->socket, &chunk, 1);
    /* A broken connection is left for the reading side to report, with the server's last words. */
    if (sent != UV_EAGAIN) {
        cairn_buffer_consume(unsent, sent >= 0 ? (size_t)sent : unsent->size);
    }
}

bool cairn_load_link_peer_has_closed(const cairn_load_link *link)
{
    struct pollfd socket = {.events = POLLRDHUP};
    return uv_fileno((const uv_handle_t *)&link->socket, &socket.fd) == 0 &&
           poll(&socket, 1, 0) > 0;
}
