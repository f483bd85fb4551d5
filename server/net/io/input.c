#include "server/net/io/input.h"

#include "common/transport/websocket.h"
#include "server/net/io/focus.h"
#include "server/net/io/hello.h"
#include "server/net/io/play.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Bytes: enough for the longest token, yet little to hold before authentication. */
    MAX_HELLO_SIZE = 16 * 1024,
    LAST_READS = 64, /* from a broken connection: enough for a message of the default limit */
};

static bool handle_command(cairn_connection *connection, cairn_message *message,
                           cairn_bytes payload, cairn_violation *fault)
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
    request->role = connection->role;
    request->sight = cairn_connection_sight(connection);
    request->is_focus = cairn_value_is_word(cairn_value_find(&command, "op"), "focus");
    request->is_confined = connection->is_confined;
    request->size = (uint32_t)payload.size;
    memcpy(request->message, payload.data, payload.size);

    connection->is_known_to_backend = true;
    connection->pending_commands++;
    connection->pending_bytes += cairn_request_footprint(request);
    if (!connection->is_blocked) {
        connection->progress_at = connection->io->now;
    }
    cairn_route_post(connection->route, request);
    return true;
}

static bool handle_later_message(cairn_connection *connection, cairn_message *message,
                                 cairn_bytes payload, cairn_violation *fault)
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
    case CAIRN_MESSAGE_INPUT:
        return cairn_connection_take_input(connection, message, fault);
    default:
        return cairn_fail(&fault->error, CAIRN_ERROR_BAD_REQUEST,
                          "after its hello, a client may send only messages of the types \"ack\", "
                          "\"command\", \"input\" and \"ping\"");
    }
}

static bool handle_message(cairn_connection *connection, cairn_bytes payload,
                           cairn_violation *fault)
{
    const cairn_document_limits limits = {SIZE_MAX, connection->io->settings->max_message_depth,
                                          SIZE_MAX};
    cairn_message message;
    if (!cairn_message_parse_in(&connection->io->arena, payload, limits, &message, &fault->error)) {
        if (fault->error.code == CAIRN_ERROR_LIMIT) {
            fault->reason = CAIRN_REFUSAL_MESSAGE_DEPTH;
        }
        return false;
    }
    const bool is_ok = connection->phase == CAIRN_PHASE_HANDSHAKE
                           ? cairn_connection_greet(connection, &message, fault)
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

static bool handle_input(cairn_connection *connection, cairn_bytes input, cairn_violation *fault)
{
    cairn_bytes payload;
    cairn_frame_status status = CAIRN_FRAME_WAITING;
    while (connection->phase < CAIRN_PHASE_DRAINING &&
           (status = next_message(connection, &input, &payload, &fault->error)) ==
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
    cairn_violation fault;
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
           connection->io->has_world && reads < LAST_READS && cairn_connection_read(connection)) {
        reads++;
    }
    cairn_connection_close(connection);
}
