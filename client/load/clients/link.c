#include "client/load/clients/link.h"

#include "client/load/limits.h"
#include "common/os/clock.h"
#include "common/os/memory.h"
#include "common/transport/tcp_client.h"

#include <math.h>
#include <poll.h>

static void dial(cairn_load_link *link);

static void on_closed(uv_handle_t *socket)
{
    cairn_load_link *link = socket->data;
    if (link->state == CAIRN_LOAD_LINK_CONNECTING) {
        dial(link);
        return;
    }
    cairn_follower_end(&link->follower, 0);
    cairn_buffer_free(&link->backlog);
    link->state = CAIRN_LOAD_LINK_CLOSED;
}

void cairn_load_link_close(cairn_load_link *link)
{
    if (link->state != CAIRN_LOAD_LINK_CONNECTING && link->state != CAIRN_LOAD_LINK_OPEN) {
        return;
    }
    link->state = CAIRN_LOAD_LINK_CLOSING;
    if (!uv_is_closing((uv_handle_t *)&link->socket) &&
        uv_tcp_close_reset(&link->socket, on_closed) != 0) {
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
    return link->state == CAIRN_LOAD_LINK_OPEN && (!link->throttled || link->quota > 0);
}

/* Takes messages off the front of `input` for as long as they are wanted. */
static void deliver(cairn_load_link *link, cairn_bytes *input, double now)
{
    while (wants_messages(link)) {
        cairn_received received;
        cairn_error error;
        const cairn_follower_status status =
            cairn_follower_receive(&link->follower, input, now, &received, &error);
        if (status == CAIRN_FOLLOWER_WAITING) {
            break;
        }
        bool is_taken = false;
        if (status == CAIRN_FOLLOWER_MESSAGE) {
            link->quota -= link->throttled;
            is_taken = link->network->on_message(link, &received, now, &error);
            cairn_message_free(&received.message);
        } else {
            cairn_error_prefix(&error, "%s: ",
                               status == CAIRN_FOLLOWER_SERVER_ERROR
                                   ? "the server said"
                                   : "it does not speak Cairn's protocol");
        }
        if (!is_taken) {
            lose(link, error.message);
        }
    }
    /* Under load the timed ticks come late, and the server would skip a client that is reading. */
    cairn_follower_tick(&link->follower, now);
    cairn_load_link_flush(link);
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
    cairn_bytes input = {(const uint8_t *)buffer->base, (size_t)size};
    deliver(link, &input, cairn_monotonic_seconds());
    if (link->state == CAIRN_LOAD_LINK_OPEN && !wants_messages(link)) {
        cairn_buffer_append(&link->backlog, input.data, input.size);
        uv_read_stop(socket);
    }
}

void cairn_load_link_allow(cairn_load_link *link, uint32_t messages, double now)
{
    if (!wants_messages(link)) {
        link->follower.heard_at = now;
    }
    link->quota = messages;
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
    if (uv_is_closing((uv_handle_t *)&link->socket)) {
        return;
    }
    if (status != 0) {
        lose(link, cairn_load_explain(status));
        return;
    }
    link->state = CAIRN_LOAD_LINK_OPEN;
    uv_read_start(connection->handle, lend_buffer, on_read);
    cairn_load_link_flush(link);
}

static void dial(cairn_load_link *link)
{
    uv_tcp_init(link->network->loop, &link->socket);
    link->socket.data = link;
    uv_tcp_nodelay(&link->socket, true);
    const int status =
        uv_tcp_connect(&link->connection, &link->socket, link->network->endpoint, on_connected);
    if (status != 0) {
        lose(link, cairn_load_explain(status));
    }
}

void cairn_load_link_open(cairn_load_link *link, cairn_load_network *network, void *owner,
                          double now)
{
    *link = (cairn_load_link){.state = CAIRN_LOAD_LINK_CONNECTING,
                              .dialled_at = now,
                              .owner = owner,
                              .network = network,
                              .follower.config = &network->config};
    cairn_follower_begin(&link->follower, now);
    dial(link);
}

void cairn_load_link_flush(cairn_load_link *link)
{
    cairn_buffer *unsent = &link->follower.output;
    if (unsent->failed) {
        cairn_out_of_memory();
    }
    if (link->state != CAIRN_LOAD_LINK_OPEN || unsent->size == 0) {
        return;
    }
    const uv_buf_t chunk = uv_buf_init((char *)unsent->data, (unsigned)unsent->size);
    const int sent = uv_try_write((uv_stream_t *)&link->socket, &chunk, 1);
    /* A broken connection is left for the reading side to report, with the server's last words. */
    if (sent != UV_EAGAIN) {
        cairn_buffer_consume(unsent, sent >= 0 ? (size_t)sent : unsent->size);
    }
}

void cairn_load_link_tick(cairn_load_link *link, double now, double awake_since)
{
    const bool is_listening = !link->throttled || link->quota > 0;
    link->follower.heard_at = is_listening ? fmax(link->follower.heard_at, awake_since) : now;
    if (cairn_follower_tick(&link->follower, now)) {
        cairn_load_link_flush(link);
        if (link->state == CAIRN_LOAD_LINK_CONNECTING &&
            now - link->dialled_at >= CAIRN_CONNECT_SECONDS &&
            !uv_is_closing((uv_handle_t *)&link->socket)) {
            link->dialled_at = now;
            uv_close((uv_handle_t *)&link->socket, on_closed);
        }
        return;
    }
    cairn_error cause;
    cairn_error_set(&cause, CAIRN_ERROR_IO, "%s for %g s (--timeout)",
                    link->state == CAIRN_LOAD_LINK_OPEN ? "the server sent nothing"
                                                        : "the connection was not accepted",
                    link->network->config.timeout);
    lose(link, cause.message);
}

bool cairn_load_link_peer_has_closed(const cairn_load_link *link)
{
    struct pollfd socket = {.events = POLLRDHUP};
    return uv_fileno((const uv_handle_t *)&link->socket, &socket.fd) == 0 &&
           poll(&socket, 1, 0) > 0;
}
