#include "server/relay/upstream.h"

#include "common/os/clamped_clock.h"
#include "common/os/memory.h"
#include "common/transport/tcp_client.h"
#include "proto/follower/follower.h"

#include <stdlib.h>

enum {
    TICK_MS = 50,
    READ_SIZE = 64 * 1024,
    PINGS_PER_TIMEOUT = 4,
};

/* Seconds: the longest from the start of one attempt to the next, and so the time that a connect
 * gets. It is short, since every viewer of the relay waits meanwhile. */
static const double ATTEMPT_INTERVAL = 2;

struct cairn_upstream {
    cairn_upstream_config config;
    cairn_follower_config follower_config;
    cairn_follower follower;
    cairn_tcp_client socket;
    uv_timer_t timer;
    uv_poll_t *poll; /* NULL unless the socket is open; it is freed when libuv has closed it */
    int events;      /* that it waits for */
    cairn_clamped_clock clock;
    uint8_t input[READ_SIZE];
};

static double read_clock(cairn_upstream *upstream)
{
    return cairn_clamped_clock_read(&upstream->clock, cairn_monotonic_seconds());
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void disconnect(cairn_upstream *upstream)
{
    if (upstream->poll) {
        uv_close((uv_handle_t *)upstream->poll, free_handle);
        upstream->poll = NULL;
        upstream->events = 0;
    }
    cairn_tcp_client_close(&upstream->socket);
    cairn_follower *follower = &upstream->follower;
    const bool was_connecting = follower->phase == CAIRN_FOLLOWER_HANDSHAKE;
    cairn_follower_end(follower, read_clock(upstream));
    if (was_connecting) {
        follower->retry_at = fmin(follower->retry_at, follower->phase_began + ATTEMPT_INTERVAL);
    }
}

static bool receive(cairn_upstream *upstream, double now, cairn_error *error)
{
    cairn_bytes input = {upstream->input, sizeof upstream->input};
    if (!cairn_tcp_client_read(&upstream->socket, upstream->input, &input.size, error)) {
        return false;
    }
    cairn_received received;
    cairn_follower_status status;
    while ((status = cairn_follower_receive(&upstream->follower, &input, now, &received, error)) ==
           CAIRN_FOLLOWER_MESSAGE) {
        const bool is_taken =
            upstream->config.on_message(upstream->config.context, &received.message, error);
        cairn_message_free(&received.message);
        if (!is_taken) {
            return false;
        }
    }
    return status == CAIRN_FOLLOWER_WAITING;
}

static void on_ready(uv_poll_t *poll, int status, int events);

static bool watch_socket(cairn_upstream *upstream, cairn_error *error)
{
    if (!upstream->poll) {
        uv_poll_t *poll = cairn_allocate(1, sizeof *poll);
        const int status =
            uv_poll_init(upstream->timer.loop, poll, upstream->socket.transport.socket);
        if (status != 0) {
            free(poll);
            return cairn_fail(error, CAIRN_ERROR_IO, "%s", uv_strerror(status));
        }
        poll->data = upstream;
        upstream->poll = poll;
    }
    const bool reads = upstream->config.has_room(upstream->config.context);
    const bool writes = upstream->follower.output.size > 0 ||
                        cairn_transport_has_work(&upstream->socket.transport, reads);
    const int events = (reads ? UV_READABLE : 0) | (writes ? UV_WRITABLE : 0);
    if (events != upstream->events) {
        upstream->events = events;
        uv_poll_start(upstream->poll, events, on_ready);
    }
    return true;
}

/* Connects, reads and writes as far as it can without blocking. False ends the attempt. */
static bool advance(cairn_upstream *upstream, double now, cairn_error *error)
{
    cairn_follower *follower = &upstream->follower;
    cairn_tcp_client *socket = &upstream->socket;
    if (!cairn_tcp_client_advance(socket, now, error)) {
        error->code =
            CAIRN_ERROR_IO; /* even a bad certificate, which SIGHUP can mend at either end */
        return false;
    }
    const bool is_open = socket->phase == CAIRN_TCP_CLIENT_OPEN;
    if (socket->phase == CAIRN_TCP_CLIENT_LOOKING_UP ||
        (is_open && !upstream->config.has_room(upstream->config.context))) {
        follower->heard_at = now; /* this silence is not the server's */
    } else if (is_open && !receive(upstream, now, error)) {
        return false;
    }
    const bool is_unanswered =
        socket->phase == CAIRN_TCP_CLIENT_CONNECTING && now - socket->dialled_at > ATTEMPT_INTERVAL;
    if (is_unanswered || !cairn_follower_tick(follower, now)) {
        return cairn_fail(error, CAIRN_ERROR_IO, "%s",
                          is_open ? "it has fallen silent (--server-timeout)"
                                  : "connection timed out");
    }
    if (follower->output.size > CAIRN_FOLLOWER_MAX_OUTPUT) {
        return cairn_fail(error, CAIRN_ERROR_IO, "it has stopped reading");
    }
    return !is_open || (cairn_tcp_client_flush(socket, &follower->output, error) &&
                        watch_socket(upstream, error));
}

/* The name is looked up at every attempt, since a server that restarts may move. */
static void serve(cairn_upstream *upstream)
{
    const double now = read_clock(upstream);
    cairn_error error;
    bool is_sound = true;
    if (cairn_follower_should_connect(&upstream->follower, now)) {
        cairn_follower_begin(&upstream->follower, now);
        is_sound = cairn_tcp_client_open(&upstream->socket, &upstream->follower.itinerary.current,
                                         false, &error);
    }
    if (upstream->follower.phase != CAIRN_FOLLOWER_IDLE &&
        !(is_sound && advance(upstream, now, &error))) {
        const bool is_redirect = upstream->follower.phase == CAIRN_FOLLOWER_HANDSHAKE &&
                                 upstream->follower.advice == CAIRN_FOLLOWER_TRY_ELSEWHERE;
        disconnect(upstream);
        if (!is_redirect || upstream->follower.itinerary.redirects == 0) { /* one too many */
            upstream->config.on_loss(upstream->config.context, &error);
        }
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)events;
    cairn_upstream *upstream = poll->data;
    if (status < 0) {
        upstream->events = 0; /* libuv has stopped the handle */
    }
    serve(upstream);
}

static void on_tick(uv_timer_t *timer)
{
    serve(timer->data);
}

void cairn_upstream_send(cairn_upstream *upstream, cairn_buffer *frames)
{
    if (frames->failed) {
        cairn_out_of_memory();
    }
    if (upstream->socket.phase == CAIRN_TCP_CLIENT_OPEN) {
        cairn_error error; /* the next tick meets a failure again */
        cairn_buffer_append(&upstream->follower.output, frames->data, frames->size);
        cairn_tcp_client_flush(&upstream->socket, &upstream->follower.output, &error);
    }
    cairn_buffer_free(frames);
}

void cairn_upstream_set_token(cairn_upstream *upstream, const cairn_token *token)
{
    const cairn_hello hello = {CAIRN_PROTOCOL_VERSION,
                               CAIRN_ENCODING_PACKED,
                               upstream->config.rate,
                               (cairn_text){token->text, token->size},
                               .world = cairn_text_of(upstream->config.world),
                               .format = CAIRN_NEWEST_PACKED_FORMAT};
    cairn_buffer_clear(&upstream->follower_config.hello);
    cairn_hello_write(&upstream->follower_config.hello, &hello);
}

void cairn_upstream_set_tls(cairn_upstream *upstream, cairn_tls_context *tls)
{
    cairn_tls_context_release(upstream->socket.tls);
    upstream->socket.tls = tls;
}

cairn_upstream *cairn_upstream_create(uv_loop_t *loop, const cairn_upstream_config *config)
{
    cairn_upstream *upstream = cairn_allocate(1, sizeof *upstream);
    upstream->config = *config;
    upstream->socket.tls = config->tls;
    upstream->follower_config = (cairn_follower_config){
        .limits = CAIRN_SERVER_MESSAGE_LIMITS,
        .timeout = config->timeout,
        .ack_interval = 0.1,
        .ping_interval = config->timeout / PINGS_PER_TIMEOUT,
        .first_retry = 0.1,
        .longest_retry = ATTEMPT_INTERVAL,
        .stable_after = 1,
    };
    cairn_upstream_set_token(upstream, &config->token);
    upstream->follower.config = &upstream->follower_config;
    upstream->follower.itinerary = cairn_itinerary_from(&config->address);
    upstream->follower.jitter.state = uv_hrtime();
    uv_timer_init(loop, &upstream->timer);
    upstream->timer.data = upstream;
    uv_timer_start(&upstream->timer, on_tick, 0, TICK_MS);
    return upstream;
}

void cairn_upstream_stop(cairn_upstream *upstream)
{
    uv_timer_stop(&upstream->timer);
    disconnect(upstream);
}

void cairn_upstream_destroy(cairn_upstream *upstream)
{
    if (upstream) {
        cairn_buffer_free(&upstream->follower_config.hello);
        cairn_tls_context_release(upstream->socket.tls);
        free(upstream);
    }
}
