/* What a client says: its hello, acknowledgements, pings and commands. */
#include "server/net/io/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    /* Bytes: room for the longest token and much else, yet little for a stranger to make us hold.
     */
    MAX_HELLO_SIZE = 16 * 1024,
    OWN_LIMITS = 5,
};

/* A fault of the client's, and what it is counted as. */
typedef struct fault {
    cairn_refusal_reason reason;
    cairn_error error;
} fault;

static void write_welcome(cairn_connection *connection, uint32_t version)
{
    const cairn_worker *worker = connection->worker;
    const cairn_service_config *config = &worker->shared->config;
    cairn_named_limit limits[OWN_LIMITS + CAIRN_MAX_BACKEND_LIMITS] = {
        {"message_size", config->settings.max_message_size},
        {"message_depth", config->settings.max_message_depth},
        {"pending_commands", config->settings.max_pending_commands},
        {"ack_window_ms", (uint64_t)(config->settings.ack_window * 1000)},
        {"client_timeout_ms", (uint64_t)(config->settings.client_timeout * 1000)},
    };
    uint32_t count = OWN_LIMITS;
    for (uint32_t i = 0; i < CAIRN_MAX_BACKEND_LIMITS && config->limits[i].name; i++) {
        limits[count++] = config->limits[i];
    }
    const cairn_welcome welcome = {
        .version = version,
        .encoding = connection->encoding,
        .tick_rate = worker->rates.tick_rate,
        .rate = worker->rates.ladder.rates[connection->pace.tier],
        .can_command = connection->can_command,
        .client = connection->client,
        .epoch = worker->shared->epoch,
        .features = CAIRN_FEATURES_OF_STREAM | config->features,
    };
    cairn_welcome_write(&connection->queue, &welcome, limits, count);
    cairn_log_debug(config->log, "client %" PRIu64 " joined: %s at %g Hz, %s", connection->client,
                    cairn_encoding_name(welcome.encoding), welcome.rate,
                    welcome.can_command ? "may command" : "view-only");
}

static bool check_token(cairn_connection *connection, cairn_text token, fault *found)
{
    cairn_worker *worker = connection->worker;
    const cairn_access *access = &worker->shared->config.access;
    const cairn_rights rights = cairn_access_grant(access, token);
    if (rights == CAIRN_RIGHTS_NONE) {
        found->reason = CAIRN_REFUSAL_TOKEN;
        return cairn_fail(&found->error, CAIRN_ERROR_FORBIDDEN, "%s",
                          token.size > 0 ? "the token is not one of this server's"
                                         : "this server needs a token, and the hello has none");
    }
    connection->can_command = rights == CAIRN_RIGHTS_COMMAND;
    if (!connection->can_command && token.size > 0 && access->control.size > 0 &&
        access->view.size == 0) {
        cairn_log_limited(worker->shared->config.log, &worker->token_lines, worker->now,
                          CAIRN_LOG_WARN,
                          "client %" PRIu64 " at %s gave a wrong token, so it may only view",
                          connection->client, cairn_connection_peer(connection).text);
    }
    return true;
}

static bool take_hello(cairn_connection *connection, const cairn_message *message, fault *found)
{
    if (message->type != CAIRN_MESSAGE_HELLO) {
        return cairn_fail(&found->error, CAIRN_ERROR_BAD_REQUEST,
                          "the first message must be of the type \"hello\"");
    }
    cairn_hello hello;
    if (!cairn_hello_read(message, &hello, &found->error) ||
        !check_token(connection, hello.token, found)) {
        return false;
    }
    cairn_worker *worker = connection->worker;
    connection->phase = CAIRN_PHASE_SERVING;
    connection->encoding = hello.encoding;
    connection->pace = cairn_rate_control_start(&worker->rates.ladder, hello.rate, worker->now);
    connection->progress_at = worker->now;
    worker->shared->clients++;
    write_welcome(connection, hello.version);
    cairn_viewer_join(connection);
    return true;
}

static bool lack_memory(const cairn_connection *connection, fault *found)
{
    found->reason = CAIRN_REFUSAL_MAX_BUFFERED;
    return cairn_fail(&found->error, CAIRN_ERROR_LIMIT,
                      "the server holds its limit of %" PRIu64
                      " bytes of messages (--max-buffered): try again later",
                      cairn_worker_settings(connection->worker)->max_buffered);
}

static bool take_command(cairn_connection *connection, cairn_message *message, cairn_bytes payload,
                         fault *found)
{
    cairn_service_shared *shared = connection->worker->shared;
    uint64_t number = 0;
    msgpack_object command;
    if (!cairn_command_message_read(message, &number, &command, &found->error)) {
        return false;
    }
    /* Throttling cannot stop clients that come, fill one read with commands, and go. */
    if (connection->pending_commands > 0 &&
        shared->buffered_bytes / 2 > shared->config.settings.max_buffered) {
        return lack_memory(connection, found);
    }
    cairn_backend_request *request = cairn_allocate(1, sizeof *request + payload.size);
    request->client = connection->client;
    request->number = number;
    request->can_command = connection->can_command;
    request->size = (uint32_t)payload.size;
    memcpy(request->message, payload.data, payload.size);

    connection->has_commanded = true;
    connection->pending_commands++;
    connection->pending_bytes += cairn_request_footprint(request);
    if (!connection->is_blocked) {
        connection->progress_at = connection->worker->now;
    }
    shared->buffered_bytes += cairn_request_footprint(request);
    cairn_loop_thread_post(shared->config.backend, &request->node);
    return true;
}

static bool take_later_message(cairn_connection *connection, cairn_message *message,
                               cairn_bytes payload, fault *found)
{
    uint64_t number = 0;
    switch (message->type) {
    case CAIRN_MESSAGE_ACK:
        if (!cairn_ack_read(message, &number, &found->error)) {
            return false;
        }
        cairn_viewer_note_ack(connection, number);
        return true;
    case CAIRN_MESSAGE_PING:
        if (!cairn_stamp_read(message, &number, &found->error)) {
            return false;
        }
        cairn_pong_write(&connection->queue, number);
        cairn_connection_request_turn(connection);
        return true;
    case CAIRN_MESSAGE_COMMAND:
        return take_command(connection, message, payload, found);
    default:
        return cairn_fail(&found->error, CAIRN_ERROR_BAD_REQUEST,
                          "after its hello, a client may send only messages of the types \"ack\", "
                          "\"command\" and \"ping\"");
    }
}

static bool take_message(cairn_connection *connection, cairn_bytes payload, fault *found)
{
    const cairn_document_limits limits = {
        SIZE_MAX, cairn_worker_settings(connection->worker)->max_message_depth, SIZE_MAX};
    cairn_message message;
    if (!cairn_message_parse(payload, limits, &message, &found->error)) {
        if (found->error.code == CAIRN_ERROR_LIMIT) {
            found->reason = CAIRN_REFUSAL_MESSAGE_DEPTH;
        }
        return false;
    }
    const bool is_taken = connection->phase == CAIRN_PHASE_HANDSHAKE
                              ? take_hello(connection, &message, found)
                              : take_later_message(connection, &message, payload, found);
    cairn_message_free(&message);
    return is_taken;
}

static size_t max_message_size(const cairn_connection *connection)
{
    const uint64_t limit = cairn_worker_settings(connection->worker)->max_message_size;
    return connection->phase == CAIRN_PHASE_HANDSHAKE && limit > MAX_HELLO_SIZE ? MAX_HELLO_SIZE
                                                                                : limit;
}

static bool take_input(cairn_connection *connection, cairn_bytes input, fault *found)
{
    cairn_bytes payload;
    cairn_frame_status status;
    while ((status = cairn_frame_next(&connection->reader, &input, max_message_size(connection),
                                      &payload, &found->error)) == CAIRN_FRAME_READY) {
        if (!take_message(connection, payload, found)) {
            return false;
        }
    }
    if (status == CAIRN_FRAME_FAILED) {
        found->reason = CAIRN_REFUSAL_MESSAGE_SIZE;
        return false;
    }
    const bool holds_much = connection->reader.partial.size > CAIRN_READ_SIZE;
    return !(holds_much && cairn_buffers_are_full(connection->worker->shared)) ||
           lack_memory(connection, found);
}

bool cairn_connection_read(cairn_connection *connection)
{
    cairn_worker *worker = connection->worker;
    const ssize_t size = recv(connection->socket, worker->input, sizeof worker->input, 0);
    if (size == 0) {
        cairn_connection_end_input(connection);
    } else if (size < 0 && errno != EAGAIN && errno != EINTR) {
        cairn_connection_close(connection);
    }
    if (size <= 0) {
        return false;
    }
    worker->shared->counters.bytes_received += (uint64_t)size;
    fault found;
    found.reason = CAIRN_REFUSAL_MALFORMED;
    if (connection->phase < CAIRN_PHASE_DRAINING &&
        !take_input(connection, (cairn_bytes){worker->input, (size_t)size}, &found)) {
        cairn_frame_reader_free(&connection->reader);
        cairn_connection_refuse(connection, found.reason, &found.error);
    }
    return true;
}
