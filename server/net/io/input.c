#include "server/net/io/input.h"

#include "common/transport/websocket.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Bytes: enough for the longest token, yet little to hold before authentication. */
    MAX_HELLO_SIZE = 16 * 1024,
    OWN_LIMITS = 5,
    LAST_READS = 64, /* from a broken connection: enough for a message of the default limit */
};

/* A client's breach of the protocol or of a limit. */
typedef struct violation {
    cairn_refusal_reason reason;
    cairn_error error;
} violation;

static void write_welcome(cairn_connection *connection, uint32_t version)
{
    const cairn_io_context *io = connection->io;
    const cairn_service_config *config = &io->shared->config;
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
        .encoding = connection->flow.encoding,
        .tick_rate = io->fanout.rates.tick_rate,
        .rate = io->fanout.rates.ladder.rates[connection->flow.rate.tier],
        .can_command = connection->can_command,
        .role = connection->can_command ? CAIRN_ROLE_CONTROL : CAIRN_ROLE_VIEW,
        .client = connection->client,
        .epoch = io->shared->stream.epoch,
        .features = CAIRN_FEATURES_OF_STREAM | config->features | io->shared->upstream_features,
    };
    cairn_welcome_write(&connection->queue, &welcome, limits, count);
    cairn_log_debug(config->log, "client %" PRIu64 " joined: %s at %g Hz, %s", connection->client,
                    cairn_encoding_name(welcome.encoding), welcome.rate,
                    welcome.can_command ? "may command" : "view-only");
}

static bool check_token(cairn_connection *connection, cairn_text token, violation *fault)
{
    cairn_io_context *io = connection->io;
    pthread_mutex_lock(&io->shared->access_lock);
    const cairn_access access = io->shared->access;
    pthread_mutex_unlock(&io->shared->access_lock);
    const cairn_rights rights = cairn_access_grant(&access, token);
    if (rights == CAIRN_RIGHTS_NONE) {
        fault->reason = CAIRN_REFUSAL_TOKEN;
        return cairn_fail(&fault->error, CAIRN_ERROR_FORBIDDEN, "%s",
                          token.size > 0 ? "the token is not one of this server's"
                                         : "this server needs a token, and the hello has none");
    }
    connection->can_command = rights == CAIRN_RIGHTS_COMMAND;
    if (!connection->can_command && token.size > 0 && access.control.size > 0 &&
        access.view.size == 0) {
        cairn_log_limited(io->shared->config.log, &io->token_lines, io->now, CAIRN_LOG_WARN,
                          "client %" PRIu64 " at %s gave a wrong token, so it may only view",
                          connection->client, cairn_connection_peer(connection).text);
    }
    return true;
}

static bool handle_hello(cairn_connection *connection, const cairn_message *message,
                         violation *fault)
{
    if (message->type != CAIRN_MESSAGE_HELLO) {
        return cairn_fail(&fault->error, CAIRN_ERROR_BAD_REQUEST,
                          "the first message must be of the type \"hello\"");
    }
    cairn_hello hello;
    if (!cairn_hello_read(message, &hello, &fault->error) ||
        !check_token(connection, hello.token, fault)) {
        return false;
    }
    cairn_io_context *io = connection->io;
    connection->phase = CAIRN_PHASE_SERVING;
    connection->flow = (cairn_flow){
        .fanout = &io->fanout,
        .client = connection->client,
        .encoding = hello.encoding,
        .window.length = io->settings->ack_window,
        .rate = cairn_rate_control_start(&io->fanout.rates.ladder, hello.rate, io->now)};
    connection->progress_at = io->now;
    io->shared->clients++;
    write_welcome(connection, hello.version);
    cairn_flow_join(&connection->flow);
    cairn_connection_schedule_write(connection);
    return true;
}

static bool handle_command(cairn_connection *connection, cairn_message *message,
                           cairn_bytes payload, violation *fault)
{
    cairn_service_shared *shared = connection->io->shared;
    uint64_t number = 0;
    msgpack_object command;
    if (!cairn_command_message_read(message, &number, &command, &fault->error)) {
        return false;
    }
    /* Throttling alone cannot bound clients that connect, send one burst and close. */
    if (connection->pending_commands > 0 &&
        shared->buffered_bytes / 2 > shared->config.settings.max_buffered) {
        fault->reason = CAIRN_REFUSAL_MAX_BUFFERED;
        return cairn_fail(&fault->error, CAIRN_ERROR_LIMIT,
                          "the server holds its limit of %" PRIu64
                          " bytes of messages (--max-buffered): try again later",
                          shared->config.settings.max_buffered);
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
        connection->progress_at = connection->io->now;
    }
    shared->buffered_bytes += cairn_request_footprint(request);
    cairn_loop_thread_post(shared->config.backend, &request->node);
    return true;
}

static bool handle_later_message(cairn_connection *connection, cairn_message *message,
                                 cairn_bytes payload, violation *fault)
{
    uint64_t number = 0;
    switch (message->type) {
    case CAIRN_MESSAGE_ACK:
        if (!cairn_ack_read(message, &number, &fault->error)) {
            return false;
        }
        if (cairn_ack_window_note_ack(&connection->flow.window, number, connection->io->now)) {
            connection->progress_at = connection->io->now;
            if (connection->flow.window.closed) {
                cairn_connection_schedule_write(connection);
            }
        }
        return true;
    case CAIRN_MESSAGE_PING:
        if (!cairn_stamp_read(message, &number, &fault->error)) {
            return false;
        }
        cairn_pong_write(&connection->queue, number);
        cairn_connection_schedule_write(connection);
        return true;
    case CAIRN_MESSAGE_COMMAND:
        return handle_command(connection, message, payload, fault);
    default:
        return cairn_fail(&fault->error, CAIRN_ERROR_BAD_REQUEST,
                          "after its hello, a client may send only messages of the types \"ack\", "
                          "\"command\" and \"ping\"");
    }
}

static bool handle_message(cairn_connection *connection, cairn_bytes payload, violation *fault)
{
    const cairn_document_limits limits = {SIZE_MAX, connection->io->settings->max_message_depth,
                                          SIZE_MAX};
    cairn_message message;
    if (!cairn_message_parse(payload, limits, &message, &fault->error)) {
        if (fault->error.code == CAIRN_ERROR_LIMIT) {
            fault->reason = CAIRN_REFUSAL_MESSAGE_DEPTH;
        }
        return false;
    }
    const bool is_ok = connection->phase == CAIRN_PHASE_HANDSHAKE
                           ? handle_hello(connection, &message, fault)
                           : handle_later_message(connection, &message, payload, fault);
    cairn_message_free(&message);
    return is_ok;
}

static size_t max_message_size(const cairn_connection *connection)
{
    const uint64_t limit = connection->io->settings->max_message_size;
    return connection->phase == CAIRN_PHASE_HANDSHAKE && limit > MAX_HELLO_SIZE ? MAX_HELLO_SIZE
                                                                                : limit;
}

/* As cairn_frame_next, for either framing. A WebSocket's control frames are answered on the way. */
static cairn_frame_status next_message(cairn_connection *connection, cairn_bytes *input,
                                       cairn_bytes *payload, cairn_error *error)
{
    cairn_transport *transport = &connection->transport;
    cairn_websocket_reader *websocket = cairn_websocket_reader_of(transport);
    const size_t limit = max_message_size(connection);
    if (!websocket) {
        return cairn_frame_next(&connection->reader, input, limit, payload, error);
    }
    cairn_websocket_event event;
    while (
        (event = cairn_websocket_next(websocket, &connection->reader.partial, input, limit, error))
            .kind == CAIRN_WEBSOCKET_PING) {
        cairn_websocket_pong(transport, event.payload);
    }
    if (event.close_code != 0) {
        cairn_websocket_set_close_code(transport, event.close_code);
    }
    if (event.kind == CAIRN_WEBSOCKET_CLOSE) {
        cairn_connection_drain(connection);
    }
    *payload = event.payload;
    return event.kind == CAIRN_WEBSOCKET_MESSAGE  ? CAIRN_FRAME_READY
           : event.kind == CAIRN_WEBSOCKET_FAILED ? CAIRN_FRAME_FAILED
                                                  : CAIRN_FRAME_WAITING;
}

static bool handle_input(cairn_connection *connection, cairn_bytes input, violation *fault)
{
    cairn_bytes payload;
    cairn_frame_status status;
    while ((status = next_message(connection, &input, &payload, &fault->error)) ==
           CAIRN_FRAME_READY) {
        if (connection->queue.size == 0) {
            connection->backlog_since = connection->io->now;
        }
        if (!handle_message(connection, payload, fault)) {
            return false;
        }
    }
    if (status == CAIRN_FRAME_FAILED && fault->error.code != CAIRN_ERROR_BAD_REQUEST) {
        fault->reason = CAIRN_REFUSAL_MESSAGE_SIZE;
    }
    return status != CAIRN_FRAME_FAILED;
}

bool cairn_connection_read(cairn_connection *connection)
{
    cairn_io_context *io = connection->io;
    cairn_transport *transport = &connection->transport;
    const cairn_io_result got = transport->type->read(transport, io->input, sizeof io->input);
    if (got.status == CAIRN_IO_EOF) {
        cairn_connection_end_input(connection);
    } else if (got.status == CAIRN_IO_FAILED) {
        cairn_connection_close(connection);
    }
    if (got.size == 0) {
        return false;
    }
    io->shared->counters.bytes_received += got.size;
    violation fault;
    fault.reason = CAIRN_REFUSAL_MALFORMED;
    if (connection->phase < CAIRN_PHASE_DRAINING &&
        !handle_input(connection, (cairn_bytes){io->input, got.size}, &fault)) {
        cairn_frame_reader_free(&connection->reader);
        cairn_connection_refuse(connection, fault.reason, &fault.error);
    }
    return true;
}

void cairn_connection_fail(cairn_connection *connection)
{
    uint32_t reads = 0;
    while (connection->phase < CAIRN_PHASE_DRAINING && !connection->opening &&
           connection->io->fanout.rates.tick_rate > 0 && reads < LAST_READS &&
           cairn_connection_read(connection)) {
        reads++;
    }
    cairn_connection_close(connection);
}
