#include "server/net/io/opening.h"

#include "common/transport/websocket.h"
#include "server/net/io/handshaker.h"
#include "server/net/web/site.h"

#include <errno.h>
#include <sys/socket.h>

/* Seconds that a refused connection gets to show what it speaks, and then to finish opening. */
static const double REFUSED_SILENCE = 0.25, REFUSED_OPENING = 3;

typedef enum opening_stage {
    AWAITS_TLS, /* on a TLS port, nothing has come yet */
    IN_HANDSHAKE,
    AWAITS_FIRST_BYTE,
    IN_REQUEST, /* its bytes gather in the connection's reader */
} opening_stage;

struct cairn_opening {
    opening_stage stage;
    bool is_secure;
    double lent_at;
    union {
        cairn_handshake_step step;
        cairn_http_reader request;
    };
};

void cairn_opening_begin(cairn_connection *connection)
{
    connection->opening = cairn_allocate(1, sizeof *connection->opening);
    connection->opening->stage = connection->io->handshaker ? AWAITS_TLS : AWAITS_FIRST_BYTE;
}

static void finish(cairn_connection *connection)
{
    free(connection->opening);
    connection->opening = NULL;
    cairn_connection_schedule_write(connection);
}

static void refuse_once(cairn_connection *connection, const char *message)
{
    if (connection->phase < CAIRN_PHASE_DRAINING) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_UNSUPPORTED, "%s", message);
        cairn_connection_refuse(connection, CAIRN_REFUSAL_TLS, &error);
    }
}

static void lend_to_handshaker(cairn_connection *connection)
{
    connection->is_lent = true;
    connection->opening->lent_at = connection->io->now;
    cairn_handshaker_post(connection->io->handshaker, connection->client,
                          &connection->opening->step);
}

/* A plain client is read as on a plain port, so that it is refused in a form that it knows. */
static void expect_tls(cairn_connection *connection)
{
    cairn_opening *opening = connection->opening;
    uint8_t first = 0;
    const ssize_t size = recv(connection->transport.socket, &first, 1, MSG_PEEK);
    if (size > 0 && first == CAIRN_TLS_HANDSHAKE_RECORD) {
        opening->stage = IN_HANDSHAKE;
        opening->step = (cairn_handshake_step){&connection->transport, .is_first = true};
    } else if (size > 0) {
        opening->stage = AWAITS_FIRST_BYTE;
        refuse_once(connection, "this port speaks only TLS: put tls:// before its address, or "
                                "https:// in a browser");
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        cairn_connection_close(connection);
    }
}

/* False if there was nothing. Otherwise the bytes are at the end of the connection's reader. */
static bool receive(cairn_connection *connection, size_t most)
{
    cairn_io_context *io = connection->io;
    cairn_transport *transport = &connection->transport;
    const cairn_io_result got = transport->type->read(transport, io->input, most);
    io->shared->counters.bytes_received += got.size;
    cairn_buffer_append(&connection->reader.partial, io->input, got.size);
    if (got.status != CAIRN_IO_OK || connection->reader.partial.failed) {
        cairn_connection_close(connection);
        return false;
    }
    return got.size > 0;
}

/* A hello is short, so its length begins with a zero. Every method of HTTP is in capitals. */
static void classify(cairn_connection *connection)
{
    const uint8_t first = connection->reader.partial.data[0];
    if (first >= 'A' && first <= 'Z') {
        connection->opening->stage = IN_REQUEST;
        cairn_http_reader_init(&connection->opening->request);
        return;
    }
    if (first == CAIRN_TLS_HANDSHAKE_RECORD) {
        refuse_once(connection, "it began a TLS handshake, but this port has no --tls-cert");
    }
    finish(connection);
}

static bool lets_anybody_command(cairn_service_shared *shared)
{
    pthread_mutex_lock(&shared->access_lock);
    const bool is_open = cairn_access_is_open(&shared->access);
    pthread_mutex_unlock(&shared->access_lock);
    return is_open;
}

static void upgrade(cairn_connection *connection, cairn_buffer *response)
{
    if (response->failed ||
        !cairn_websocket_wrap(&connection->transport, cairn_buffer_bytes(response))) {
        cairn_out_of_memory();
    }
    cairn_buffer_free(response);
    connection->io->shared->counters.websockets++;
}

static void send_and_close(cairn_connection *connection, const cairn_http_response *response)
{
    if (response->status == HTTP_STATUS_FORBIDDEN) {
        cairn_connection_note_refusal(connection, CAIRN_REFUSAL_ORIGIN, &response->error);
    } else if (response->status >= HTTP_STATUS_BAD_REQUEST && !connection->close_error &&
               response->status != HTTP_STATUS_NOT_FOUND) {
        cairn_connection_note_refusal(connection, CAIRN_REFUSAL_MALFORMED, &response->error);
    }
    free(connection->close_error);
    connection->close_error = NULL;
    connection->queue = response->head;
    connection->body = response->body;
    connection->io->shared->counters.web_responses++;
    cairn_connection_drain(connection);
}

static void respond(cairn_connection *connection, const cairn_http_request *request)
{
    cairn_service_shared *shared = connection->io->shared;
    const bool is_in_cluster = (shared->config.features & CAIRN_FEATURE_CLUSTER) != 0;
    const cairn_site site = {.assets = shared->config.assets,
                             .allowed_origins = &shared->config.settings.allowed_origins,
                             .is_secure = connection->opening->is_secure,
                             .lets_anybody_command = lets_anybody_command(shared),
                             .refusal = connection->close_error,
                             .cluster_hosts = is_in_cluster ? &shared->page_hosts : NULL};
    cairn_http_response response;
    pthread_mutex_lock(&shared->access_lock);
    cairn_site_respond(&site, request, &response);
    pthread_mutex_unlock(&shared->access_lock);
    cairn_frame_reader_free(&connection->reader);
    if (response.status == HTTP_STATUS_SWITCHING_PROTOCOLS) {
        upgrade(connection, &response.head);
    } else {
        send_and_close(connection, &response);
    }
    finish(connection);
}

/* In a frame, as is anything else that is neither HTTP nor a message. */
static void refuse_foreign(cairn_connection *connection)
{
    if (connection->phase < CAIRN_PHASE_DRAINING) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_BAD_REQUEST,
                        "its first bytes are neither a message of Cairn's protocol nor HTTP");
        cairn_connection_refuse(connection, CAIRN_REFUSAL_MALFORMED, &error);
    }
    cairn_frame_reader_free(&connection->reader);
    finish(connection);
}

static bool is_at(const cairn_connection *connection, opening_stage stage)
{
    return connection->phase != CAIRN_PHASE_CLOSED && connection->opening &&
           connection->opening->stage == stage;
}

static void read_opening(cairn_connection *connection)
{
    if (is_at(connection, AWAITS_TLS)) {
        expect_tls(connection);
    }
    if (is_at(connection, AWAITS_FIRST_BYTE) && receive(connection, 1)) {
        classify(connection);
    }
    while (is_at(connection, IN_REQUEST) && receive(connection, CAIRN_READ_SIZE)) {
        cairn_http_request request;
        if (!cairn_http_read(&connection->opening->request,
                             cairn_buffer_bytes(&connection->reader.partial), &request)) {
            continue;
        }
        if (request.is_foreign) {
            refuse_foreign(connection);
        } else {
            respond(connection, &request);
        }
    }
}

void cairn_opening_advance(cairn_connection *connection)
{
    connection->is_blocked = false;
    read_opening(connection);
    if (is_at(connection, IN_HANDSHAKE)) {
        lend_to_handshaker(connection);
    }
}

void cairn_opening_resume(cairn_connection *connection)
{
    cairn_opening *opening = connection->opening;
    cairn_transport *transport = &connection->transport;
    connection->is_lent = false;
    connection->progress_at += connection->io->now - opening->lent_at; /* not the client's delay */
    if (opening->step.status == CAIRN_TLS_FAILED) {
        cairn_connection_note_refusal(connection, CAIRN_REFUSAL_TLS, &opening->step.error);
        cairn_connection_close(connection);
    } else if (opening->step.status == CAIRN_TLS_WAITING ||
               transport->type->has_pending_output(transport)) {
        connection->is_blocked = transport->type->has_pending_output(transport);
    } else {
        connection->io->shared->counters.tls_handshakes++;
        opening->stage = AWAITS_FIRST_BYTE;
        opening->is_secure = true;
        read_opening(connection);
    }
}

void cairn_opening_cut_short(cairn_connection *connection)
{
    read_opening(connection);
    if (is_at(connection, AWAITS_FIRST_BYTE)) {
        finish(connection);
    }
}

void cairn_opening_check_timeout(cairn_connection *connection)
{
    const double waited = connection->io->now - connection->progress_at;
    const double limit = connection->io->settings->hello_timeout;
    const bool is_refused = connection->phase == CAIRN_PHASE_DRAINING;
    if (connection->is_lent) {
        return;
    }
    if (is_at(connection, AWAITS_FIRST_BYTE)) {
        const bool is_prompt = is_refused && !connection->opening->is_secure;
        if (waited > (is_prompt ? REFUSED_SILENCE : is_refused ? REFUSED_OPENING : limit)) {
            finish(connection); /* it is told why in a frame */
        }
    } else if (is_refused && waited > REFUSED_OPENING) {
        cairn_connection_close(connection);
    } else if (!is_refused && waited > limit) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT, "no %s came within %g s (--hello-timeout)",
                        is_at(connection, IN_REQUEST) ? "whole HTTP request" : "TLS handshake",
                        limit);
        cairn_connection_note_refusal(connection, CAIRN_REFUSAL_HELLO_TIMEOUT, &error);
        cairn_connection_close(connection);
    }
}
