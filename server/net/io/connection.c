#include "server/net/io/connection.h"

#include <inttypes.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    /* Bytes that may wait in the kernel without being on their way. By default that is megabytes
     * for each client that stops reading. */
    UNSENT_LIMIT = 128 * 1024,
    /* Seconds without progress that a leaving client gets to read its last messages. */
    DRAIN_TIMEOUT = 2,
    /* Bytes of shared states beyond which clients that stopped within one may no longer pin it. */
    PINNED_STATE_LIMIT = 64 * 1024 * 1024,
    /* Of a client that is gone: a message of the usual limit, without holding up the others. */
    LAST_READS = 64,
};

static void set_tcp_option(const cairn_connection *connection, int option, int value)
{
    setsockopt(connection->socket, IPPROTO_TCP, option, &value, sizeof value);
}

cairn_address_text cairn_connection_peer(const cairn_connection *connection)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(connection->socket, (struct sockaddr *)&peer, &size) != 0) {
        return (cairn_address_text){"a lost address"};
    }
    const cairn_address address = cairn_address_of((struct sockaddr *)&peer);
    return cairn_address_format(&address);
}

static void on_socket(uv_poll_t *poll, int status, int events)
{
    cairn_connection *connection = poll->data;
    cairn_worker_read_clock(connection->worker);
    if (status < 0) {
        cairn_connection_fail(connection);
        return;
    }
    if (events & UV_WRITABLE) {
        connection->is_blocked = false;
        connection->progress_at = connection->worker->now;
        cairn_list_move_to_back(&connection->worker->bulk_turns, &connection->turn);
        cairn_worker_keep_writing(connection->worker);
    }
    if (events & UV_READABLE) {
        cairn_connection_read(connection);
    }
    cairn_connection_update(connection);
}

/* Back-pressure. A client resumes at half of a limit, so that it is not switched at every reply. */
static bool needs_throttle(const cairn_connection *connection)
{
    const cairn_service_settings *settings = cairn_worker_settings(connection->worker);
    const uint64_t scale = connection->is_throttled ? 2 : 1;
    const size_t queued = cairn_connection_queued(connection);
    return scale * connection->pending_commands >= settings->max_pending_commands ||
           scale * connection->pending_bytes >= settings->max_message_size ||
           scale * queued >= settings->max_queue_size ||
           ((queued > 0 || connection->pending_commands > 0) &&
            cairn_buffers_are_full(connection->worker->shared));
}

static void charge(cairn_connection *connection, size_t bytes)
{
    if (bytes != connection->charged_bytes) {
        connection->worker->shared->buffered_bytes += bytes - connection->charged_bytes;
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
        connection->worker->shared->counters.throttles++;
    }
    connection->is_throttled = is_throttled;

    const bool awaits_world =
        connection->phase == CAIRN_PHASE_HANDSHAKE && connection->worker->rates.tick_rate == 0;
    const bool reads = !is_throttled && !awaits_world && !connection->input_ended;
    const int events = (reads ? UV_READABLE : 0) | (connection->is_blocked ? UV_WRITABLE : 0);
    if (events != connection->watched_events) {
        connection->watched_events = events;
        uv_poll_start(&connection->poll, events, on_socket);
    }
}

/* Here rather than at the acceptor, so that a client which has just left is seen to have left. */
static bool take_place(cairn_service_shared *shared)
{
    uint32_t taken = shared->admitted;
    while (taken < shared->config.settings.max_clients) {
        if (atomic_compare_exchange_weak(&shared->admitted, &taken, taken + 1)) {
            return true;
        }
    }
    return false;
}

static void refuse_arrival(cairn_connection *connection)
{
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                    "the server is full: it has its limit of %u clients (--max-clients)",
                    cairn_worker_settings(connection->worker)->max_clients);
    connection->phase = CAIRN_PHASE_DRAINING;
    cairn_connection_refuse(connection, CAIRN_REFUSAL_MAX_CLIENTS, &error);
}

void cairn_connection_open(cairn_worker *worker, cairn_id client, int socket)
{
    cairn_connection *connection = cairn_allocate(1, sizeof *connection);
    const int status =
        uv_poll_init(cairn_loop_thread_loop(worker->thread), &connection->poll, socket);
    if (status != 0) {
        cairn_log_error(worker->shared->config.log, "cannot watch a connection: %s",
                        uv_strerror(status));
        worker->shared->sockets--;
        close(socket);
        free(connection);
        return;
    }
    connection->poll.data = connection;
    connection->worker = worker;
    connection->socket = socket;
    connection->client = client;
    connection->progress_at = worker->now;
    connection->window.length = cairn_worker_settings(worker)->ack_window;
    cairn_index_map_put(&worker->index_of_client, client, worker->connections.count);
    cairn_array_push(&worker->connections, connection);
    set_tcp_option(connection, TCP_NODELAY, 1);
    set_tcp_option(connection, TCP_NOTSENT_LOWAT, UNSENT_LIMIT);
    if (!take_place(worker->shared)) {
        refuse_arrival(connection);
    }
    cairn_connection_update(connection);
}

/* From here on it takes no client's place. */
static void stop_serving(cairn_connection *connection)
{
    cairn_service_shared *shared = connection->worker->shared;
    if (connection->phase == CAIRN_PHASE_SERVING) {
        cairn_viewer_leave(connection);
        shared->clients--;
        cairn_log_debug(shared->config.log, "client %" PRIu64 " left", connection->client);
    }
    if (connection->phase < CAIRN_PHASE_DRAINING) {
        shared->admitted--;
        connection->phase = CAIRN_PHASE_DRAINING;
        connection->progress_at = connection->worker->now;
    }
}

void cairn_connection_refuse(cairn_connection *connection, cairn_refusal_reason reason,
                             const cairn_error *error)
{
    cairn_worker *worker = connection->worker;
    worker->shared->counters.refusals[reason]++;
    cairn_log_limited(worker->shared->config.log, &worker->refusal_lines[reason], worker->now,
                      CAIRN_LOG_WARN, "closing client %" PRIu64 " at %s: %s", connection->client,
                      cairn_connection_peer(connection).text, error->message);
    stop_serving(connection);
    connection->close_error = cairn_duplicate(error, sizeof *error);
    /* The kernel then takes the last messages even of a client that is not reading just now. */
    set_tcp_option(connection, TCP_NOTSENT_LOWAT, INT_MAX);
    connection->is_blocked = false;
    cairn_connection_request_turn(connection);
}

void cairn_connection_end_input(cairn_connection *connection)
{
    connection->input_ended = true;
    if (connection->phase == CAIRN_PHASE_LINGERING) {
        cairn_connection_close(connection);
    } else {
        stop_serving(connection);
        cairn_connection_request_turn(connection);
    }
}

static void post_disconnect(const cairn_connection *connection)
{
    cairn_service_shared *shared = connection->worker->shared;
    cairn_backend_request *disconnect = cairn_allocate(1, sizeof *disconnect);
    disconnect->client = connection->client;
    disconnect->can_command = connection->can_command;
    disconnect->is_disconnect = true;
    shared->buffered_bytes += cairn_request_footprint(disconnect);
    cairn_loop_thread_post(shared->config.backend, &disconnect->node);
}

static void unlist(cairn_connection *connection)
{
    cairn_worker *worker = connection->worker;
    const uint32_t index = cairn_index_map_get(&worker->index_of_client, connection->client);
    const cairn_connection *last = worker->connections.items[worker->connections.count - 1];
    cairn_index_map_put(&worker->index_of_client, last->client, index);
    cairn_index_map_remove(&worker->index_of_client, connection->client);
    cairn_array_swap_remove(&worker->connections, index);
    cairn_list_remove(&connection->turn);
}

static void free_connection(uv_handle_t *poll)
{
    cairn_connection *connection = poll->data;
    cairn_shared_state_release(connection->current);
    cairn_buffer_free(&connection->queue);
    cairn_frame_reader_free(&connection->reader);
    free(connection->close_error);
    free(connection);
}

void cairn_connection_close(cairn_connection *connection)
{
    if (connection->phase == CAIRN_PHASE_CLOSED) {
        return;
    }
    stop_serving(connection);
    if (connection->has_commanded) {
        post_disconnect(connection);
    }
    unlist(connection);
    charge(connection, 0);
    connection->phase = CAIRN_PHASE_CLOSED;
    uv_close((uv_handle_t *)&connection->poll, free_connection);
    close(connection->socket);
    connection->worker->shared->sockets--;
}

void cairn_connection_fail(cairn_connection *connection)
{
    uint32_t reads = 0;
    while (connection->phase < CAIRN_PHASE_DRAINING && connection->worker->rates.tick_rate > 0 &&
           reads < LAST_READS && cairn_connection_read(connection)) {
        reads++;
    }
    cairn_connection_close(connection);
}

static void review_greeting(cairn_connection *connection, double waited)
{
    const double limit = cairn_worker_settings(connection->worker)->hello_timeout;
    if (waited <= limit) {
        return;
    }
    cairn_error error;
    if (connection->worker->rates.tick_rate == 0) {
        cairn_error_set(&error, CAIRN_ERROR_IO, "there is no world to serve yet: try again later");
        cairn_connection_refuse(connection, CAIRN_REFUSAL_NO_WORLD, &error);
    } else {
        cairn_error_set(&error, CAIRN_ERROR_LIMIT, "no hello came within %g s (--hello-timeout)",
                        limit);
        cairn_connection_refuse(connection, CAIRN_REFUSAL_HELLO_TIMEOUT, &error);
    }
}

static void review_serving(cairn_connection *connection, double waited)
{
    const cairn_worker *worker = connection->worker;
    const cairn_service_settings *settings = cairn_worker_settings(worker);
    const bool owes_nothing = connection->window.acked == connection->window.sent;
    if (!connection->is_blocked && (owes_nothing || connection->is_throttled)) {
        connection->progress_at = worker->now;
    } else if (waited > settings->client_timeout) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                        "too slow: no progress in reading and acknowledging for %g s "
                        "(--client-timeout)",
                        settings->client_timeout);
        cairn_connection_refuse(connection, CAIRN_REFUSAL_CLIENT_TIMEOUT, &error);
        return;
    } else if (connection->is_blocked && connection->current && waited > settings->ack_window &&
               worker->shared->state_bytes > PINNED_STATE_LIMIT) {
        cairn_connection_abandon_state(connection);
    }
    cairn_viewer_review(connection);
}

void cairn_connection_review(cairn_connection *connection)
{
    const double waited = connection->worker->now - connection->progress_at;
    if (connection->phase == CAIRN_PHASE_HANDSHAKE) {
        review_greeting(connection, waited);
    } else if (connection->phase == CAIRN_PHASE_SERVING) {
        review_serving(connection, waited);
    } else if (connection->pending_commands > 0 && !connection->is_blocked) {
        connection->progress_at = connection->worker->now; /* it is the backend that takes long */
    } else if (waited > DRAIN_TIMEOUT) {
        cairn_connection_close(connection);
    }
    if (connection->is_throttled || connection->phase != CAIRN_PHASE_SERVING) {
        cairn_connection_update(connection);
    }
}

void cairn_connection_note_new_rates(cairn_connection *connection)
{
    if (connection->phase == CAIRN_PHASE_SERVING) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_IO, "the world now runs at other rates: connect again");
        cairn_connection_refuse(connection, CAIRN_REFUSAL_NO_WORLD, &error);
    } else if (connection->phase == CAIRN_PHASE_HANDSHAKE) {
        connection->progress_at = connection->worker->now;
    }
    cairn_connection_update(connection);
}
