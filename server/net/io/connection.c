#include "server/net/io/connection.h"

#include "common/os/clock.h"
#include "proto/stream/moved.h"
#include "server/net/descriptors.h"

#include <inttypes.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    /* TCP_NOTSENT_LOWAT, in bytes. Without it the kernel holds megabytes for each stopped reader.
     */
    UNSENT_LIMIT = 128 * 1024,
};

static void set_tcp_option(const cairn_connection *connection, int option, int value)
{
    setsockopt(connection->transport.socket, IPPROTO_TCP, option, &value, sizeof value);
}

cairn_address_text cairn_connection_peer(const cairn_connection *connection)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(connection->transport.socket, (struct sockaddr *)&peer, &size) != 0) {
        return (cairn_address_text){"a lost address"};
    }
    const cairn_address address = cairn_address_of((struct sockaddr *)&peer);
    return cairn_address_format(&address);
}

void cairn_connection_schedule_write(cairn_connection *connection)
{
    if (!connection->is_blocked) {
        cairn_list_move_to_back(&connection->io->priority_writes, &connection->write_node);
    }
}

/* Back-pressure, with hysteresis: a throttled client resumes at half of each limit. */
static bool needs_throttle(const cairn_connection *connection)
{
    const cairn_service_settings *settings = connection->io->settings;
    const uint64_t scale = connection->is_throttled ? 2 : 1;
    const size_t queued = cairn_connection_queued(connection);
    const bool holds_memory = queued > 0 || connection->pending_commands > 0 ||
                              connection->reader.partial.size > CAIRN_READ_SIZE;
    return scale * connection->pending_commands >= settings->max_pending_commands ||
           scale * connection->pending_bytes >= settings->max_message_size ||
           scale * queued >= settings->max_queue_size ||
           (holds_memory && cairn_buffers_exceed(connection->io->shared, CAIRN_BUFFERS_FULL));
}

static void charge(cairn_connection *connection, size_t bytes)
{
    if (connection->charged_bytes == 0 ||
        (connection->queue.size == 0 && connection->pending_commands > 0)) {
        connection->backlog_since = connection->io->now;
    }
    if (bytes != connection->charged_bytes) {
        connection->io->shared->buffered_bytes += bytes - connection->charged_bytes;
        connection->charged_bytes = bytes;
    }
}

void cairn_connection_update(cairn_connection *connection)
{
    if (connection->phase == CAIRN_PHASE_CLOSED) {
        return;
    }
    if (connection->queue.failed) {
        cairn_out_of_memory();
    }
    charge(connection, connection->queue.size + connection->reader.partial.size);
    const bool is_throttled =
        connection->phase == CAIRN_PHASE_SERVING && needs_throttle(connection);
    if (is_throttled && !connection->is_throttled) {
        connection->io->shared->counters.throttles++;
    }
    connection->is_throttled = is_throttled;

    const bool awaits_world = connection->phase == CAIRN_PHASE_HANDSHAKE && !connection->opening &&
                              !connection->io->has_world;
    const bool reads =
        !is_throttled && !awaits_world && !connection->input_ended && !connection->is_lent;
    const int events = (reads ? UV_READABLE : 0) | (connection->is_blocked ? UV_WRITABLE : 0);
    if (events != connection->watched_events) {
        connection->watched_events = events;
        uv_poll_start(&connection->poll, events, connection->io->on_socket);
    }
}

/* The worker counts, not the acceptor, so that it has seen any close that came before. */
static bool take_client_slot(cairn_service_shared *shared)
{
    uint32_t taken = shared->admitted;
    while (taken < cairn_descriptors_max_clients(shared)) {
        if (atomic_compare_exchange_weak(&shared->admitted, &taken, taken + 1)) {
            return true;
        }
    }
    return false;
}

static void admit_or_refuse(cairn_connection *connection, uint64_t address_key)
{
    cairn_service_shared *shared = connection->io->shared;
    const cairn_service_settings *settings = connection->io->settings;
    if (address_key != 0) {
        connection->admission =
            cairn_address_limiter_admit(shared->addresses, address_key, cairn_monotonic_seconds());
    }
    cairn_refusal_reason reason = CAIRN_REFUSAL_MAX_CLIENTS;
    cairn_error error;
    if (connection->admission.verdict == CAIRN_TOO_MANY_CONNECTIONS) {
        reason = CAIRN_REFUSAL_CLIENTS_PER_ADDRESS;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                        "this address has its limit of %u connections (--max-clients-per-address)",
                        settings->per_address.connections);
    } else if (connection->admission.verdict == CAIRN_CONNECTS_TOO_OFTEN) {
        reason = CAIRN_REFUSAL_CONNECT_RATE;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                        "this address connects more than %g times a second (--max-connect-rate)",
                        settings->per_address.rate);
    } else if (take_client_slot(shared)) {
        return;
    } else {
        const uint32_t most = cairn_descriptors_max_clients(shared);
        cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                        "the server is full: it has its limit of %u clients (%s)", most,
                        most < settings->max_clients ? "ulimit -n" : "--max-clients");
    }
    connection->phase = CAIRN_PHASE_DRAINING;
    cairn_connection_refuse(connection, reason, &error);
}

cairn_connection *cairn_connection_open(cairn_io_context *io, cairn_id client, int socket,
                                        uint64_t address_key)
{
    cairn_connection *connection = cairn_allocate(1, sizeof *connection);
    const int status = uv_poll_init(io->loop, &connection->poll, socket);
    if (status != 0) {
        cairn_log_error(io->shared->config.log, "cannot watch a connection: %s",
                        uv_strerror(status));
        io->shared->sockets--;
        close(socket);
        free(connection);
        return NULL;
    }
    connection->poll.data = connection;
    connection->io = io;
    const cairn_transport_type *type = io->shared->config.transport;
    connection->transport =
        (cairn_transport){.type = type ? type : &CAIRN_TRANSPORT_TCP, .socket = socket};
    connection->client = client;
    connection->progress_at = io->now;
    cairn_index_map_put(&io->index_of_client, client, io->connections.count);
    cairn_array_push(&io->connections, connection);
    set_tcp_option(connection, TCP_NODELAY, 1);
    set_tcp_option(connection, TCP_NOTSENT_LOWAT, UNSENT_LIMIT);
    admit_or_refuse(connection, address_key);
    return connection;
}

/* Frees its client slot and leaves the stream. */
static void stop_serving(cairn_connection *connection)
{
    cairn_service_shared *shared = connection->io->shared;
    if (connection->phase == CAIRN_PHASE_SERVING) {
        cairn_flow_leave(&connection->flow);
        shared->clients--;
        connection->route->clients--;
        cairn_log_debug(shared->config.log, "client %" PRIu64 " left", connection->client);
    }
    if (connection->phase < CAIRN_PHASE_DRAINING) {
        shared->admitted--;
        connection->phase = CAIRN_PHASE_DRAINING;
        connection->progress_at = connection->io->now;
    }
}

void cairn_connection_note_refusal(cairn_connection *connection, cairn_refusal_reason reason,
                                   const cairn_error *error)
{
    cairn_io_context *io = connection->io;
    if (cairn_moved_server(error)) { /* routine in a cluster, which counts them */
        return;
    }
    io->shared->counters.refusals[reason]++;
    cairn_log_limited(io->shared->config.log, &io->refusal_lines[reason], io->now, CAIRN_LOG_WARN,
                      "closing client %" PRIu64 " at %s: %s", connection->client,
                      cairn_connection_peer(connection).text, error->message);
}

void cairn_connection_drain(cairn_connection *connection)
{
    stop_serving(connection);
    cairn_connection_schedule_write(connection);
}

void cairn_connection_refuse(cairn_connection *connection, cairn_refusal_reason reason,
                             const cairn_error *error)
{
    cairn_connection_note_refusal(connection, reason, error);
    connection->close_error = cairn_duplicate(error, sizeof *error);
    /* Lets the kernel buffer the last messages, even if the client is not reading. */
    set_tcp_option(connection, TCP_NOTSENT_LOWAT, INT_MAX);
    connection->is_blocked = false;
    cairn_connection_drain(connection);
}

void cairn_connection_end_input(cairn_connection *connection)
{
    connection->input_ended = true;
    if (connection->phase == CAIRN_PHASE_LINGERING) {
        cairn_connection_close(connection);
    } else {
        cairn_connection_drain(connection);
    }
}

void cairn_connection_notify_backend(cairn_connection *connection, cairn_request_kind kind)
{
    cairn_backend_request *notice = cairn_allocate(1, sizeof *notice);
    *notice = (cairn_backend_request){.client = connection->client,
                                      .kind = kind,
                                      .role = connection->role,
                                      .sight.layers = connection->layers,
                                      .mailbox = connection->mailbox};
    connection->is_known_to_backend = true;
    cairn_route_post(connection->route, notice);
}

static void remove_from_context(cairn_connection *connection)
{
    cairn_io_context *io = connection->io;
    const uint32_t index = cairn_index_map_get(&io->index_of_client, connection->client);
    const cairn_connection *last = io->connections.items[io->connections.count - 1];
    cairn_index_map_put(&io->index_of_client, last->client, index);
    cairn_index_map_remove(&io->index_of_client, connection->client);
    cairn_array_swap_remove(&io->connections, index);
    cairn_list_remove(&connection->write_node);
}

static void free_connection(uv_handle_t *poll)
{
    cairn_connection *connection = poll->data;
    cairn_shared_state_release(connection->current);
    cairn_route_release(connection->route);
    cairn_buffer_free(&connection->queue);
    cairn_frame_reader_free(&connection->reader);
    free(connection->close_error);
    free(connection->opening);
    free(connection);
}

void cairn_connection_close(cairn_connection *connection)
{
    if (connection->phase == CAIRN_PHASE_CLOSED) {
        return;
    }
    stop_serving(connection);
    if (connection->is_known_to_backend) {
        cairn_connection_notify_backend(connection, CAIRN_REQUEST_DISCONNECT);
        connection->mailbox = NULL;
    }
    remove_from_context(connection);
    charge(connection, 0);
    cairn_address_limiter_release(connection->io->shared->addresses, connection->admission);
    connection->phase = CAIRN_PHASE_CLOSED;
    uv_close((uv_handle_t *)&connection->poll, free_connection);
    connection->transport.type->close(&connection->transport);
    connection->io->shared->sockets--;
}
