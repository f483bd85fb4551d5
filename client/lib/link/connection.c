#include "client/lib/link/connection.h"

#include "client/lib/messages/values.h"

enum {
    READ_SIZE = 32 * 1024,
    READS_PER_POLL = 64, /* so that a flood cannot keep the caller from drawing */
};

/* Seconds. A server allows about one of unacknowledged states. */
#define ACK_INTERVAL 0.2
#define PING_INTERVAL 1.0
#define STABLE_SECONDS 5.0
#define AWAY_SECONDS (3 * CAIRN_POLL_INTERVAL)

/* Seconds after which a poll leaves the rest for the next, since decoding can be slow. */
#define LONGEST_POLL 0.1

/* Seconds. The time of a player's next input is an estimate, which must not cause a busy loop. */
#define SHORTEST_INPUT_WAIT 0.001

/* The gain of the smoothed round trip, as in RFC 6298: srtt += gain * (sample - srtt). */
#define ROUND_TRIP_GAIN 0.25

static double now_of(const cairn_client_connection *connection)
{
    return cairn_clock_now(connection->clock);
}

static bool is_welcomed(const cairn_client_connection *connection)
{
    return connection->follower.phase == CAIRN_FOLLOWER_STREAMING;
}

static void disconnect(cairn_client_connection *connection)
{
    cairn_requests_abandon(&connection->requests, connection->health->reason.message);
    if (is_welcomed(connection) && connection->requests.subscription.size > 0) {
        for (uint32_t i = 0; i < connection->receiver->queue_count; i++) {
            cairn_event_queue_miss(&connection->receiver->events[i], 0);
        }
    }
    cairn_buffer_free(&connection->held);
    cairn_controller_end(&connection->controller);
    cairn_socket_close(connection->socket);
    cairn_follower_end(&connection->follower, now_of(connection));
    connection->change_count++;
}

void cairn_client_connection_fail(cairn_client_connection *connection, cairn_client_code code,
                                  const char *reason)
{
    cairn_client_health_set(connection->health, CAIRN_CLIENT_FAILED, code, "%s", reason);
    disconnect(connection);
}

/* A server that it is sent on to is reached, and checked, as the given one is. */
static cairn_url current_server(const cairn_client_connection *connection)
{
    return (cairn_url){connection->follower.itinerary.current, connection->server.is_tls};
}

/* Finding a world in a cluster may take several attempts, which the caller sees as one for as long
 * as its timeout. Its early commands are held meanwhile. False if this attempt is to be reported.
 */
static bool keep_seeking(cairn_client_connection *connection)
{
    const double now = now_of(connection);
    const bool is_seeking = connection->health->state == CAIRN_CLIENT_CONNECTING &&
                            connection->hello.world.size > 0 && !is_welcomed(connection) &&
                            now - connection->started_at < connection->config.timeout;
    if (is_seeking) {
        cairn_socket_close(connection->socket);
        cairn_follower_end(&connection->follower, now);
    }
    return is_seeking;
}

/* The reason reads "<lead> <address>: <cause>". Always false. */
static bool lose(cairn_client_connection *connection, cairn_client_code code, const char *lead,
                 const char *cause)
{
    const cairn_url server = current_server(connection);
    cairn_client_health_set(connection->health,
                            connection->reconnect ? CAIRN_CLIENT_RECONNECTING : CAIRN_CLIENT_FAILED,
                            code, "%s %s: %s", lead, cairn_url_format(&server).text, cause);
    disconnect(connection);
    return false;
}

static bool lose_link(cairn_client_connection *connection, cairn_client_code code,
                      const char *cause)
{
    if (is_welcomed(connection)) {
        return lose(connection, code, "lost the connection to", cause);
    }
    if (!cairn_itinerary_is_at_given(&connection->follower.itinerary) && keep_seeking(connection)) {
        return false;
    }
    return lose(connection, code == CAIRN_CLIENT_TIMED_OUT ? code : CAIRN_CLIENT_UNREACHABLE,
                "cannot connect to", cause);
}

static bool lose_stream(cairn_client_connection *connection, const cairn_error *error)
{
    if (connection->health->state != CAIRN_CLIENT_CONNECTED &&
        error->code != CAIRN_ERROR_UNSUPPORTED) {
        return lose(connection, CAIRN_CLIENT_BAD_STREAM, "cannot connect to",
                    "what answers there is not a Cairn server");
    }
    const cairn_client_code code = error->code == CAIRN_ERROR_NO_MEMORY ? CAIRN_CLIENT_NO_MEMORY
                                   : error->code == CAIRN_ERROR_LIMIT   ? CAIRN_CLIENT_LIMIT
                                                                        : CAIRN_CLIENT_BAD_STREAM;
    return lose(connection, code, "cannot follow the stream from", error->message);
}

/* Asking again can help with a server that is full, but not with a wrong token or version. */
static bool take_error(cairn_client_connection *connection, const cairn_error *cause)
{
    if (connection->follower.advice != CAIRN_FOLLOWER_NO_ADVICE && keep_seeking(connection)) {
        return false;
    }
    const cairn_client_code code = cairn_client_code_of(cause->code);
    const bool in_handshake = !is_welcomed(connection);
    lose(connection, code, in_handshake ? "refused by" : "disconnected by", cause->message);
    const bool is_unwelcome = code == CAIRN_CLIENT_FORBIDDEN || code == CAIRN_CLIENT_UNSUPPORTED ||
                              code == CAIRN_CLIENT_BAD_REQUEST;
    if ((in_handshake && is_unwelcome) || code == CAIRN_CLIENT_NOT_FOUND ||
        code == CAIRN_CLIENT_KICKED || code == CAIRN_CLIENT_REPLACED) {
        connection->health->state = CAIRN_CLIENT_REFUSED;
    }
    return false;
}

/* A server that does not know `hello.world` would execute early commands in its only world. */
static cairn_buffer *command_queue(cairn_client_connection *connection)
{
    return connection->hello.world.size > 0 && !is_welcomed(connection)
               ? &connection->held
               : &connection->follower.output;
}

static cairn_client_code queue_command(cairn_client_connection *connection, cairn_bytes command,
                                       uint64_t *request)
{
    cairn_buffer *unsent = command_queue(connection);
    const size_t envelope = 64;
    if (unsent->size + command.size > CAIRN_FOLLOWER_MAX_OUTPUT) {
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

static cairn_client_code queue_focus(cairn_client_connection *connection, uint64_t *request)
{
    cairn_buffer command = {0};
    cairn_focus_write(&command, &connection->hello.focus, "focus");
    const cairn_client_code code =
        command.failed ? CAIRN_CLIENT_NO_MEMORY
                       : queue_command(connection, cairn_buffer_bytes(&command), request);
    cairn_buffer_free(&command);
    return code;
}

static void note_welcome(cairn_client_connection *connection)
{
    connection->welcomes++;
    if (connection->held.size > 0) {
        cairn_buffer_append(&connection->follower.output, connection->held.data,
                            connection->held.size);
        cairn_buffer_free(&connection->held);
    }
    *connection->health = (cairn_client_health){.state = CAIRN_CLIENT_CONNECTED};
    if (connection->owes_focus) {
        queue_focus(connection, NULL);
    }
    if (connection->requests.subscription.size > 0) {
        queue_command(connection, cairn_buffer_bytes(&connection->requests.subscription), NULL);
    }
}

static bool take_message(cairn_client_connection *connection, const cairn_received *received,
                         cairn_arrival arrival, cairn_error *error)
{
    const cairn_message *message = &received->message;
    if (message->type == CAIRN_MESSAGE_PONG) {
        if (arrival.prompt && !isnan(received->round_trip)) {
            const double gain = connection->round_trip > 0 ? ROUND_TRIP_GAIN : 1;
            connection->round_trip += gain * (received->round_trip - connection->round_trip);
        }
        return true;
    }
    const cairn_controller_status status =
        cairn_controller_take(&connection->controller, message, arrival.wall, error);
    if (status != CAIRN_CONTROLLER_PASSED) {
        return status == CAIRN_CONTROLLER_TAKEN;
    }
    connection->change_count++;
    if (message->type == CAIRN_MESSAGE_REPLY) {
        return cairn_requests_answer(&connection->requests, message, received->payload, error);
    }
    if (!cairn_receiver_take(connection->receiver, message, received->payload, arrival, error)) {
        return false;
    }
    if (message->type == CAIRN_MESSAGE_WELCOME) {
        note_welcome(connection);
        if (!cairn_controller_begin(&connection->controller, &connection->follower.welcome,
                                    message)) {
            return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
        }
    }
    if (is_welcomed(connection)) {
        cairn_recorder_add(&connection->recorder, received->payload);
    }
    return true;
}

/* A server that does not know `hello.player` ignores it, and would let the client in to watch. */
static bool lacks_players(const cairn_client_connection *connection)
{
    return connection->hello.player.size > 0 && is_welcomed(connection) &&
           !(connection->follower.welcome.features & CAIRN_FEATURE_PLAYERS);
}

/* The same goes for these. NULL if it lacks neither. */
static const char *lacking_feature(const cairn_client_connection *connection)
{
    const uint64_t features =
        is_welcomed(connection) ? connection->follower.welcome.features : UINT64_MAX;
    if (connection->hello.focus.radius > 0 && !(features & CAIRN_FEATURE_FOCUS)) {
        return "it lacks the feature \"focus\", and needs a newer release";
    }
    return connection->hello.budget > 0 && !(features & CAIRN_FEATURE_BUDGET)
               ? "it lacks the feature \"budget\", and needs a newer release"
               : NULL;
}

/* False once the connection is gone. */
static bool take_bytes(cairn_client_connection *connection, cairn_bytes input,
                       cairn_arrival arrival)
{
    cairn_meter_add(&connection->received, input.size, arrival.wall);
    cairn_received received;
    cairn_error error;
    cairn_follower_status status;
    while ((status = cairn_follower_receive(&connection->follower, &input, arrival.wall, &received,
                                            &error)) == CAIRN_FOLLOWER_MESSAGE) {
        if (received.message.type == CAIRN_MESSAGE_WELCOME &&
            !cairn_welcome_check_world(&connection->follower.welcome, connection->hello.world,
                                       &error)) {
            cairn_message_free(&received.message);
            lose(connection, CAIRN_CLIENT_UNSUPPORTED, "cannot join the world at", error.message);
            connection->health->state = CAIRN_CLIENT_REFUSED;
            return false;
        }
        const bool is_taken = take_message(connection, &received, arrival, &error);
        cairn_message_free(&received.message);
        if (!is_taken) {
            return lose_stream(connection, &error);
        }
        if (lacking_feature(connection)) {
            lose(connection, CAIRN_CLIENT_UNSUPPORTED, "cannot watch a part of the world at",
                 lacking_feature(connection));
            connection->health->state = CAIRN_CLIENT_REFUSED;
            return false;
        }
        if (lacks_players(connection)) {
            lose(connection, CAIRN_CLIENT_UNSUPPORTED, "cannot play at",
                 "it takes no players: it is a relay, or a server of an earlier release");
            connection->health->state = CAIRN_CLIENT_REFUSED;
            return false;
        }
    }
    return status == CAIRN_FOLLOWER_SERVER_ERROR
               ? take_error(connection, &error)
               : status == CAIRN_FOLLOWER_WAITING || lose_stream(connection, &error);
}

/* The clock is read after each read, in case the process was frozen just before it. */
static bool receive(cairn_client_connection *connection, double began)
{
    for (int i = 0; i < READS_PER_POLL; i++) {
        uint8_t bytes[READ_SIZE];
        size_t size = sizeof bytes;
        cairn_error error;
        if (!cairn_socket_read(connection->socket, bytes, &size, &error)) {
            return lose_link(connection, CAIRN_CLIENT_DISCONNECTED, error.message);
        }
        if (size == 0) {
            connection->drained_at = began;
            break;
        }
        const double now = now_of(connection);
        const cairn_arrival arrival = {now, now - connection->drained_at <= AWAY_SECONDS};
        if (!take_bytes(connection, (cairn_bytes){bytes, size}, arrival)) {
            return false;
        }
        if (now_of(connection) - began > LONGEST_POLL) {
            break;
        }
    }
    return true;
}

/* A certificate that is not trusted is the caller's mistake at first. Later it may be a passing
 * one, of the server or of the network. */
static void fail_to_connect(cairn_client_connection *connection, const cairn_error *cause)
{
    if (cause->code != CAIRN_ERROR_FORBIDDEN && cause->code != CAIRN_ERROR_UNSUPPORTED) {
        lose_link(connection, CAIRN_CLIENT_UNREACHABLE, cause->message);
        return;
    }
    lose(connection, cairn_client_code_of(cause->code), "cannot connect to", cause->message);
    if (connection->welcomes == 0) {
        connection->health->state = CAIRN_CLIENT_FAILED;
    }
}

bool cairn_client_connection_trust(cairn_client_connection *connection, const char *ca_path)
{
    cairn_error error;
    if (!cairn_socket_trust(connection->socket, &connection->server, ca_path, &error)) {
        const cairn_client_code code = error.code == CAIRN_ERROR_IO ? CAIRN_CLIENT_IO
                                       : error.code == CAIRN_ERROR_UNSUPPORTED
                                           ? CAIRN_CLIENT_UNSUPPORTED
                                           : CAIRN_CLIENT_BAD_REQUEST;
        cairn_client_connection_fail(connection, code, error.message);
        return false;
    }
    connection->has_trust = true;
    return true;
}

/* False once the connection is gone. Inputs are not queued for a server that does not read. */
static bool queue_inputs(cairn_client_connection *connection, double now)
{
    cairn_buffer *unsent = &connection->follower.output;
    const double time_scale = cairn_playout_time_scale(&connection->receiver->playout);
    return unsent->size > CAIRN_FOLLOWER_MAX_OUTPUT ||
           cairn_controller_update(&connection->controller, now, time_scale, unsent) ||
           lose_link(connection, CAIRN_CLIENT_NO_MEMORY, "out of memory");
}

void cairn_client_connection_steer(cairn_client_connection *connection, double now)
{
    const size_t unsent = connection->follower.output.size;
    if (queue_inputs(connection, now) && connection->follower.output.size > unsent) {
        cairn_error error; /* the next poll reports a failure */
        cairn_socket_flush(connection->socket, &connection->follower.output, &error);
    }
}

static void exchange(cairn_client_connection *connection, double now)
{
    cairn_error error;
    if (connection->server.is_tls && !connection->has_trust &&
        !cairn_client_connection_trust(connection, NULL)) {
        return;
    }
    if (!cairn_socket_advance(connection->socket, now, &error)) {
        fail_to_connect(connection, &error);
        return;
    }
    /* Reading comes first: a server that has hung up may have said why. */
    if (cairn_socket_get_phase(connection->socket) == CAIRN_SOCKET_OPEN &&
        !(receive(connection, now) && queue_inputs(connection, now))) {
        return;
    }
    const bool is_alive = cairn_follower_tick(&connection->follower, now);
    if (!cairn_socket_flush(connection->socket, &connection->follower.output, &error)) {
        lose_link(connection, CAIRN_CLIENT_DISCONNECTED, error.message);
    } else if (!is_alive) {
        cairn_error_set(&error, CAIRN_ERROR_IO, "nothing heard for %.4g s",
                        cairn_follower_timeout(&connection->follower));
        lose_link(connection, CAIRN_CLIENT_TIMED_OUT, error.message);
    }
}

static void begin_attempt(cairn_client_connection *connection, double now)
{
    cairn_follower_begin(&connection->follower, now);
    connection->owes_focus = false;
    connection->drained_at = now;
    cairn_error error;
    const cairn_url server = current_server(connection);
    if (!cairn_socket_open(connection->socket, &server, &error)) {
        lose_link(connection, CAIRN_CLIENT_UNREACHABLE, error.message);
    }
}

static bool write_hello(cairn_client_connection *connection, cairn_text token)
{
    cairn_hello hello = connection->hello;
    hello.token = token;
    cairn_buffer frame = {0};
    cairn_hello_write(&frame, &hello);
    if (frame.failed) {
        cairn_buffer_free(&frame);
        return false;
    }
    cairn_buffer_free(&connection->config.hello);
    connection->config.hello = frame;
    return true;
}

bool cairn_client_connection_set_token(cairn_client_connection *connection, cairn_text token)
{
    cairn_buffer copy = {0};
    cairn_buffer_append(&copy, token.data, token.size);
    if (copy.failed || !write_hello(connection, token)) {
        cairn_buffer_free(&copy);
        return false;
    }
    cairn_buffer_free(&connection->token);
    connection->token = copy;
    return true;
}

cairn_client_code cairn_client_connection_set_focus(cairn_client_connection *connection,
                                                    const cairn_focus *focus, uint64_t *request)
{
    if (is_welcomed(connection) && !(connection->follower.welcome.features & CAIRN_FEATURE_FOCUS)) {
        return CAIRN_CLIENT_UNSUPPORTED;
    }
    connection->hello.focus = *focus;
    if (!write_hello(connection,
                     (cairn_text){(const char *)connection->token.data, connection->token.size})) {
        return CAIRN_CLIENT_NO_MEMORY;
    }
    if (connection->health->state == CAIRN_CLIENT_RECONNECTING) {
        connection->owes_focus = true;
        return request ? CAIRN_CLIENT_DISCONNECTED : CAIRN_CLIENT_OK;
    }
    const cairn_client_code code = queue_focus(connection, request);
    cairn_error error; /* the next poll reports a failure */
    cairn_socket_flush(connection->socket, &connection->follower.output, &error);
    return code;
}

bool cairn_client_connection_start(cairn_client_connection *connection)
{
    connection->socket = cairn_socket_create();
    if (!connection->socket) {
        return false;
    }
    cairn_follower_config *config = &connection->config;
    *config = (cairn_follower_config){config->hello,
                                      connection->receiver->budget.message,
                                      config->timeout,
                                      ACK_INTERVAL,
                                      PING_INTERVAL,
                                      CAIRN_FIRST_RETRY_SECONDS,
                                      CAIRN_LONGEST_RETRY_SECONDS,
                                      STABLE_SECONDS};
    connection->follower.config = config;
    connection->follower.jitter.state = cairn_hash_word(cairn_system_seed(), (uintptr_t)connection);
    connection->requests.limit = connection->receiver->budget.replies;
    connection->follower.itinerary = cairn_itinerary_from(&connection->server.address);
    connection->started_at = now_of(connection);
    begin_attempt(connection, connection->started_at);
    return true;
}

static bool awaits_attempt(const cairn_client_connection *connection)
{
    const cairn_client_state state = connection->health->state;
    return connection->follower.phase == CAIRN_FOLLOWER_IDLE &&
           (state == CAIRN_CLIENT_RECONNECTING || state == CAIRN_CLIENT_CONNECTING);
}

void cairn_client_connection_poll(cairn_client_connection *connection)
{
    const double now = now_of(connection);
    if (awaits_attempt(connection) && cairn_follower_should_connect(&connection->follower, now)) {
        begin_attempt(connection, now);
    }
    if (cairn_socket_get_phase(connection->socket) != CAIRN_SOCKET_CLOSED) {
        exchange(connection, now);
    }
    cairn_error error;
    if (!cairn_recorder_flush(&connection->recorder, &error)) {
        cairn_client_connection_fail(connection, CAIRN_CLIENT_IO, error.message);
    }
}

double cairn_client_connection_patience(const cairn_client_connection *connection)
{
    const double now = now_of(connection);
    const double until_due = awaits_attempt(connection)
                                 ? connection->follower.retry_at - now
                                 : cairn_controller_wait(&connection->controller, now);
    return fmin(fmax(until_due, SHORTEST_INPUT_WAIT), CAIRN_POLL_INTERVAL);
}

cairn_client_code cairn_client_connection_send(cairn_client_connection *connection,
                                               cairn_bytes command, uint64_t *request)
{
    const cairn_client_state state = connection->health->state;
    if (state != CAIRN_CLIENT_CONNECTING && state != CAIRN_CLIENT_CONNECTED) {
        return CAIRN_CLIENT_DISCONNECTED;
    }
    const cairn_client_code code = queue_command(connection, command, request);
    cairn_error error; /* the next poll reports a failure */
    cairn_socket_flush(connection->socket, &connection->follower.output, &error);
    return code;
}

void cairn_client_connection_free(cairn_client_connection *connection)
{
    cairn_error error;
    cairn_recorder_finish(&connection->recorder, &error);
    cairn_socket_destroy(connection->socket);
    cairn_follower_end(&connection->follower, 0);
    cairn_requests_free(&connection->requests);
    cairn_controller_end(&connection->controller);
    cairn_buffer_free(&connection->held);
    cairn_buffer_free(&connection->config.hello);
    cairn_buffer_free(&connection->token);
}
