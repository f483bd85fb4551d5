#include "client/lib/link/connection.h"

#include "client/lib/messages/values.h"

#include <unistd.h>

enum {
    READ_SIZE = 32 * 1024,
    READS_PER_POLL = 64,      /* so that a flood cannot keep the caller from drawing */
    MAX_GREETING = 64 * 1024, /* bytes of a message before the welcome */
    ACK_BYTES = 128 * 1024,   /* a large state is acknowledged as it comes */
};

/* Seconds. A server allows about one of unacknowledged states. */
#define ACK_INTERVAL 0.2
#define PING_INTERVAL 1.0
#define AWAY_SECONDS (3 * CAIRN_CONNECTION_BEAT)

/* Seconds after which a poll leaves the rest for the next, since few bytes can be much work. */
#define LONGEST_POLL 0.1

/* A connection that lasted this long was a success, and the waits start afresh after it. */
#define STEADY_SECONDS 5.0

/* The weight of each new round trip in their running mean. */
#define ROUND_TRIP_GAIN 0.25

static double now_of(const cairn_connection *connection)
{
    return cairn_clock_now(connection->settings.clock);
}

static void hang_up(cairn_connection *connection)
{
    cairn_socket_close(&connection->socket);
    cairn_frame_reader_free(&connection->attempt.frames);
    cairn_requests_abandon(&connection->requests, connection->verdict->reason.message);
    if (connection->attempt.welcomed && connection->requests.subscription.size > 0) {
        cairn_event_queue_miss(&connection->feed->events, 0);
    }
    connection->attempt.welcomed = false;
    connection->news++;
}

void cairn_connection_fail(cairn_connection *connection, cairn_client_code code, const char *reason)
{
    cairn_client_verdict_set(connection->verdict, CAIRN_CLIENT_FAILED, code, "%s", reason);
    hang_up(connection);
}

/* The reason reads "<lead> <address>: <cause>". Always false. */
static bool lose(cairn_connection *connection, cairn_client_code code, const char *lead,
                 const char *cause)
{
    const double now = now_of(connection);
    const cairn_attempt *attempt = &connection->attempt;
    if (attempt->welcomed && now - attempt->welcomed_at >= STEADY_SECONDS) {
        cairn_backoff_reset(&connection->backoff);
    }
    connection->failures += !attempt->welcomed;
    connection->retry_at = now + cairn_backoff_next(&connection->backoff);
    cairn_client_verdict_set(
        connection->verdict,
        connection->settings.reconnect ? CAIRN_CLIENT_RECONNECTING : CAIRN_CLIENT_FAILED, code,
        "%s %s: %s", lead, cairn_address_format(&connection->settings.address).text, cause);
    hang_up(connection);
    return false;
}

static bool lose_link(cairn_connection *connection, cairn_client_code code, const char *cause)
{
    if (connection->attempt.welcomed) {
        return lose(connection, code, "lost the connection to", cause);
    }
    return lose(connection, code == CAIRN_CLIENT_TIMED_OUT ? code : CAIRN_CLIENT_UNREACHABLE,
                "cannot connect to", cause);
}

static bool lose_stream(cairn_connection *connection, const cairn_error *error)
{
    if (!connection->attempt.welcomed && error->code != CAIRN_ERROR_UNSUPPORTED) {
        return lose(connection, CAIRN_CLIENT_BAD_STREAM, "cannot connect to",
                    "what answers there is not a Cairn server");
    }
    const cairn_client_code code = error->code == CAIRN_ERROR_NO_MEMORY ? CAIRN_CLIENT_NO_MEMORY
                                   : error->code == CAIRN_ERROR_LIMIT   ? CAIRN_CLIENT_LIMIT
                                                                        : CAIRN_CLIENT_BAD_STREAM;
    return lose(connection, code, "cannot follow the stream from", error->message);
}

/* Asking again can help with a server that is full, but not with a wrong token or version. */
static bool take_error(cairn_connection *connection, const cairn_message *message)
{
    cairn_error cause;
    cairn_error_message_read(message, &cause);
    const bool is_known = cairn_value_is_string(cairn_value_find(&message->document.root, "code"),
                                                cairn_error_code_name(cause.code));
    const cairn_client_code code =
        is_known ? cairn_client_code_of(cause.code) : CAIRN_CLIENT_SERVER_ERROR;
    const bool at_the_door = !connection->attempt.welcomed;
    lose(connection, code, at_the_door ? "refused by" : "disconnected by", cause.message);
    if (at_the_door && (code == CAIRN_CLIENT_FORBIDDEN || code == CAIRN_CLIENT_UNSUPPORTED ||
                        code == CAIRN_CLIENT_BAD_REQUEST)) {
        connection->verdict->state = CAIRN_CLIENT_REFUSED;
    }
    return false;
}

static cairn_client_code queue_command(cairn_connection *connection, cairn_bytes command,
                                       uint64_t *request)
{
    cairn_buffer *unsent = &connection->socket.unsent;
    const size_t envelope = 64;
    if (unsent->size + command.size > CAIRN_MAX_UNSENT) {
        return CAIRN_CLIENT_LIMIT;
    }
    if (!cairn_buffer_reserve(unsent, command.size + envelope)) {
        return CAIRN_CLIENT_NO_MEMORY;
    }
    uint64_t number = 0;
    const cairn_client_code code =
        cairn_requests_begin(&connection->requests, command, request != NULL, &number);
    if (code == CAIRN_CLIENT_OK) {
        cairn_command_message_write(unsent, number, command);
    }
    if (request) {
        *request = number;
    }
    return code;
}

static void note_welcome(cairn_connection *connection, double now)
{
    connection->attempt.welcomed = true;
    connection->attempt.welcomed_at = now;
    connection->attempt.pinged = connection->attempt.acked = -INFINITY;
    connection->failures = 0;
    connection->welcomes++;
    *connection->verdict = (cairn_client_verdict){.state = CAIRN_CLIENT_CONNECTED};
    if (connection->requests.subscription.size > 0) {
        queue_command(connection, cairn_buffer_bytes(&connection->requests.subscription), NULL);
    }
}

static bool take_pong(cairn_connection *connection, const cairn_message *message,
                      cairn_arrival arrival, cairn_error *error)
{
    cairn_attempt *attempt = &connection->attempt;
    uint64_t stamp = 0;
    if (!cairn_stamp_read(message, &stamp, error)) {
        return false;
    }
    if (attempt->ping != 0 && stamp == attempt->ping) {
        attempt->ping = 0;
        const double gain = connection->round_trip > 0 ? ROUND_TRIP_GAIN : 1;
        const double measured = arrival.wall - attempt->pinged;
        connection->round_trip += arrival.prompt ? gain * (measured - connection->round_trip) : 0;
    }
    return true;
}

static bool take_message(cairn_connection *connection, const cairn_message *message,
                         cairn_bytes payload, cairn_arrival arrival, cairn_error *error)
{
    const bool is_welcome = message->type == CAIRN_MESSAGE_WELCOME;
    if (message->type != CAIRN_MESSAGE_UNKNOWN && is_welcome == connection->attempt.welcomed) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "a %s came out of turn",
                          cairn_message_type_name(message->type));
    }
    if (message->type == CAIRN_MESSAGE_PONG) {
        return take_pong(connection, message, arrival, error);
    }
    connection->news++;
    if (message->type == CAIRN_MESSAGE_REPLY) {
        return cairn_requests_answer(&connection->requests, message, payload, error);
    }
    if (!cairn_feed_take(connection->feed, message, payload, arrival, error)) {
        return false;
    }
    if (is_welcome) {
        note_welcome(connection, arrival.wall);
    }
    if (connection->attempt.welcomed) {
        cairn_recorder_add(&connection->recorder, payload);
    }
    connection->attempt.ack_owed |= message->type == CAIRN_MESSAGE_STATE;
    return true;
}

/* These two are false once the connection is gone. */
static bool take_payload(cairn_connection *connection, cairn_bytes payload, cairn_arrival arrival)
{
    cairn_message message;
    cairn_error error;
    if (!cairn_message_parse(payload, connection->feed->budget.message, &message, &error)) {
        return lose_stream(connection, &error);
    }
    const bool goes_on = message.type == CAIRN_MESSAGE_ERROR
                             ? take_error(connection, &message)
                             : take_message(connection, &message, payload, arrival, &error) ||
                                   lose_stream(connection, &error);
    cairn_message_free(&message);
    return goes_on;
}

static bool take_bytes(cairn_connection *connection, cairn_bytes input, cairn_arrival arrival)
{
    cairn_attempt *attempt = &connection->attempt;
    cairn_meter_add(&connection->received, input.size, arrival.wall);
    attempt->unacked += input.size;
    attempt->heard = arrival.wall;
    for (;;) {
        const size_t most =
            attempt->welcomed ? connection->feed->budget.message.max_size : MAX_GREETING;
        cairn_bytes payload;
        cairn_error error;
        const cairn_frame_status status =
            cairn_frame_next(&attempt->frames, &input, most, &payload, &error);
        if (status != CAIRN_FRAME_READY) {
            return status == CAIRN_FRAME_WAITING || lose_stream(connection, &error);
        }
        if (!take_payload(connection, payload, arrival)) {
            return false;
        }
    }
}

/* The clock is read after each read, in case the process was frozen just before it. */
static bool receive(cairn_connection *connection, double began)
{
    for (int i = 0; i < READS_PER_POLL; i++) {
        uint8_t bytes[READ_SIZE];
        size_t size = sizeof bytes;
        cairn_error error;
        if (!cairn_socket_read(&connection->socket, bytes, &size, &error)) {
            return lose_link(connection, CAIRN_CLIENT_DISCONNECTED, error.message);
        }
        if (size == 0) {
            connection->attempt.drained = began;
            break;
        }
        const double now = now_of(connection);
        const cairn_arrival arrival = {now, now - connection->attempt.drained <= AWAY_SECONDS};
        if (!take_bytes(connection, (cairn_bytes){bytes, size}, arrival)) {
            return false;
        }
        if (now_of(connection) - began > LONGEST_POLL) {
            break;
        }
    }
    return true;
}

/* Not while the queue is full, so that a server that does not read makes nothing grow. */
static void keep_in_touch(cairn_connection *connection, double now)
{
    cairn_attempt *attempt = &connection->attempt;
    cairn_buffer *unsent = &connection->socket.unsent;
    const cairn_stream_position *position = &connection->feed->position;
    if (!attempt->welcomed || unsent->size > CAIRN_MAX_UNSENT) {
        return;
    }
    if (attempt->ack_owed &&
        (now - attempt->acked >= ACK_INTERVAL || attempt->unacked >= ACK_BYTES)) {
        cairn_ack_write(unsent, position->header.seq);
        attempt->ack_owed = false;
        attempt->acked = now;
        attempt->unacked = 0;
    }
    if (position->welcome.features & CAIRN_FEATURE_PING && attempt->ping == 0 &&
        now - attempt->pinged >= PING_INTERVAL) {
        attempt->ping = connection->news;
        attempt->pinged = now_of(connection);
        cairn_ping_write(unsent, attempt->ping);
    }
}

static void converse(cairn_connection *connection, double now)
{
    cairn_error error;
    if (!cairn_socket_advance(&connection->socket, now, &error)) {
        lose_link(connection, CAIRN_CLIENT_UNREACHABLE, error.message);
        return;
    }
    /* Reading comes first: a server that has hung up may have said why. */
    if (connection->socket.phase == CAIRN_SOCKET_OPEN && !receive(connection, now)) {
        return;
    }
    keep_in_touch(connection, now);
    if (!cairn_socket_flush(&connection->socket, &error)) {
        lose_link(connection, CAIRN_CLIENT_DISCONNECTED, error.message);
    } else if (now - connection->attempt.heard > connection->settings.timeout) {
        cairn_error_set(&error, CAIRN_ERROR_IO, "nothing heard for %g s",
                        connection->settings.timeout);
        lose_link(connection, CAIRN_CLIENT_TIMED_OUT, error.message);
    }
}

static void begin_attempt(cairn_connection *connection, double now)
{
    connection->attempt = (cairn_attempt){.heard = now, .drained = now};
    const cairn_buffer *hello = &connection->settings.hello;
    cairn_buffer_append(&connection->socket.unsent, hello->data, hello->size);
    cairn_error error;
    if (!cairn_socket_open(&connection->socket, &connection->settings.address, &error)) {
        lose_link(connection, CAIRN_CLIENT_UNREACHABLE, error.message);
    }
}

void cairn_connection_start(cairn_connection *connection, cairn_connection_settings settings,
                            cairn_feed *feed, cairn_client_verdict *verdict)
{
    const uint64_t moment = (uint64_t)(cairn_monotonic_seconds() * 1e9);
    *connection = (cairn_connection){
        .settings = settings,
        .feed = feed,
        .verdict = verdict,
        .requests.limit = feed->budget.replies,
        .backoff.random = {cairn_hash_word(moment ^ (uintptr_t)connection, (uint64_t)getpid())},
    };
    *verdict = (cairn_client_verdict){.state = CAIRN_CLIENT_CONNECTING};
    begin_attempt(connection, now_of(connection));
}

void cairn_connection_poll(cairn_connection *connection)
{
    const double now = now_of(connection);
    if (connection->verdict->state == CAIRN_CLIENT_RECONNECTING &&
        connection->socket.phase == CAIRN_SOCKET_CLOSED && now >= connection->retry_at) {
        begin_attempt(connection, now);
    }
    if (connection->socket.phase != CAIRN_SOCKET_CLOSED) {
        converse(connection, now);
    }
    cairn_error error;
    if (!cairn_recorder_flush(&connection->recorder, &error)) {
        cairn_connection_fail(connection, CAIRN_CLIENT_IO, error.message);
    }
}

cairn_client_code cairn_connection_send(cairn_connection *connection, cairn_bytes command,
                                        uint64_t *request)
{
    const cairn_client_state state = connection->verdict->state;
    if (state != CAIRN_CLIENT_CONNECTING && state != CAIRN_CLIENT_CONNECTED) {
        return CAIRN_CLIENT_DISCONNECTED;
    }
    const cairn_client_code code = queue_command(connection, command, request);
    cairn_error error;
    cairn_socket_flush(&connection->socket, &error); /* the next poll reports a failure */
    return code;
}

void cairn_connection_free(cairn_connection *connection)
{
    cairn_error error;
    cairn_recorder_finish(&connection->recorder, &error);
    cairn_socket_close(&connection->socket);
    cairn_frame_reader_free(&connection->attempt.frames);
    cairn_requests_free(&connection->requests);
    cairn_buffer_free(&connection->settings.hello);
}
