#include "server/relay/upstream.h"

#include "common/math/random.h"
#include "common/os/memory.h"
#include "proto/stream/frame.h"
#include "server/net/clamped_clock.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WATCH_MS = 50,
    READ_SIZE = 64 * 1024,
    /* Bytes. The relay bounds what it asks, so only a server that has stopped reading gets here. */
    MAX_UNWRITTEN = 64 * 1024 * 1024,
    PINGS_PER_TIMEOUT = 4,
};

/* Seconds. The second is short, since every viewer of the relay waits meanwhile. */
static const double FIRST_RETRY_DELAY = 0.1;
static const double LONGEST_RETRY_DELAY = 2;

/* One attempt's socket. It outlives the attempt until libuv has closed it. */
typedef struct link_socket {
    uv_tcp_t tcp;
    uv_connect_t connecting;
    cairn_frame_reader reader;
    bool is_connected, is_reading;
} link_socket;

typedef struct link_write {
    uv_write_t request;
    cairn_buffer frames;
} link_write;

struct cairn_upstream {
    cairn_upstream_config config;
    uv_timer_t watch;
    cairn_clamped_clock uptime;
    cairn_random jitter;
    bool is_stopped;

    uv_getaddrinfo_t lookup;
    bool is_looking_up;
    struct addrinfo *endpoints;
    const struct addrinfo *untried;

    link_socket *link; /* NULL between attempts */
    double heard_at, pinged_at;
    double retry_at, retry_delay;
    char input[READ_SIZE];
};

static double read_clock(cairn_upstream *upstream)
{
    return cairn_clamped_clock_read(&upstream->uptime, cairn_monotonic_seconds());
}

static void free_link(uv_handle_t *handle)
{
    link_socket *link = (link_socket *)handle;
    cairn_frame_reader_free(&link->reader);
    free(link);
}

static void close_link(cairn_upstream *upstream)
{
    if (upstream->link) {
        uv_close((uv_handle_t *)&upstream->link->tcp, free_link);
        upstream->link = NULL;
    }
}

static void lose(cairn_upstream *upstream, const cairn_error *cause)
{
    close_link(upstream);
    const double delay = upstream->retry_delay;
    upstream->retry_at =
        read_clock(upstream) + cairn_random_between(&upstream->jitter, delay / 2, delay);
    upstream->retry_delay = fmin(2 * delay, LONGEST_RETRY_DELAY);
    upstream->config.on_loss(upstream->config.context, cause);
}

static void lose_to(cairn_upstream *upstream, const char *reason)
{
    cairn_error cause;
    cairn_error_set(&cause, CAIRN_ERROR_IO, "%s", reason);
    lose(upstream, &cause);
}

/* A write that failed shows as a failed read, too. */
static void free_write(uv_write_t *request, int status)
{
    (void)status;
    cairn_buffer_free(&((link_write *)request)->frames);
    free(request);
}

void cairn_upstream_send(cairn_upstream *upstream, cairn_buffer *frames)
{
    if (frames->failed) {
        cairn_out_of_memory();
    }
    link_write *write = cairn_allocate(1, sizeof *write);
    write->frames = *frames;
    *frames = (cairn_buffer){0};
    const uv_buf_t bytes = uv_buf_init((char *)write->frames.data, (unsigned)write->frames.size);
    if (!upstream->link || !upstream->link->is_connected ||
        uv_write(&write->request, (uv_stream_t *)&upstream->link->tcp, &bytes, 1, free_write) !=
            0) {
        free_write(&write->request, 0);
    }
}

static bool take_message(cairn_upstream *upstream, cairn_bytes payload, cairn_error *error)
{
    cairn_message message;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, error)) {
        return false;
    }
    bool is_taken = true;
    if (message.type == CAIRN_MESSAGE_ERROR) {
        cairn_error_message_read(&message, error);
        is_taken = false;
    } else if (message.type != CAIRN_MESSAGE_PONG) {
        is_taken = upstream->config.on_message(upstream->config.context, &message, error);
    }
    if (is_taken && message.type == CAIRN_MESSAGE_STATE) {
        upstream->retry_delay = FIRST_RETRY_DELAY;
    }
    cairn_message_free(&message);
    return is_taken;
}

static bool take_input(cairn_upstream *upstream, cairn_bytes input, cairn_error *error)
{
    cairn_bytes payload;
    cairn_frame_status status;
    while ((status = cairn_frame_next(&upstream->link->reader, &input, CAIRN_MAX_SERVER_MESSAGE,
                                      &payload, error)) == CAIRN_FRAME_READY) {
        if (!take_message(upstream, payload, error)) {
            return false;
        }
    }
    return status == CAIRN_FRAME_WAITING;
}

static void lend_input(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    (void)suggested_size;
    cairn_upstream *upstream = handle->data;
    *buffer = uv_buf_init(upstream->input, sizeof upstream->input);
}

static void on_input(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    cairn_upstream *upstream = stream->data;
    cairn_error error;
    if (size < 0) {
        lose_to(upstream, size == UV_EOF ? "it closed the connection" : uv_strerror((int)size));
    } else if (!take_input(upstream, (cairn_bytes){(uint8_t *)buffer->base, (size_t)size},
                           &error)) {
        lose(upstream, &error);
    } else {
        upstream->heard_at = read_clock(upstream);
        if (!upstream->config.has_room(upstream->config.context)) {
            uv_read_stop(stream);
            upstream->link->is_reading = false;
        }
    }
}

static void start_reading(link_socket *link)
{
    link->is_reading = true;
    uv_read_start((uv_stream_t *)&link->tcp, lend_input, on_input);
}

static void say_hello(cairn_upstream *upstream)
{
    const cairn_token *token = &upstream->config.token;
    const cairn_hello hello = {CAIRN_PROTOCOL_VERSION, CAIRN_ENCODING_PACKED, upstream->config.rate,
                               (cairn_text){token->text, token->size}};
    cairn_buffer frame = {0};
    cairn_hello_write(&frame, &hello);
    cairn_upstream_send(upstream, &frame);
}

static void try_next_endpoint(cairn_upstream *upstream, int last_status);

static void on_connected(uv_connect_t *request, int status)
{
    if (status == UV_ECANCELED) {
        return;
    }
    cairn_upstream *upstream = request->handle->data;
    if (status != 0) {
        try_next_endpoint(upstream, status);
        return;
    }
    upstream->link->is_connected = true;
    uv_tcp_nodelay(&upstream->link->tcp, 1);
    start_reading(upstream->link);
    say_hello(upstream);
}

static void try_next_endpoint(cairn_upstream *upstream, int last_status)
{
    while (upstream->untried) {
        const struct sockaddr *endpoint = upstream->untried->ai_addr;
        upstream->untried = upstream->untried->ai_next;
        close_link(upstream);
        link_socket *link = upstream->link = cairn_allocate(1, sizeof *link);
        uv_tcp_init(upstream->watch.loop, &link->tcp);
        link->tcp.data = upstream;
        upstream->heard_at = upstream->pinged_at = read_clock(upstream);
        if ((last_status = uv_tcp_connect(&link->connecting, &link->tcp, endpoint, on_connected)) ==
            0) {
            return;
        }
    }
    lose_to(upstream, uv_strerror(last_status));
}

static void on_looked_up(uv_getaddrinfo_t *lookup, int status, struct addrinfo *endpoints)
{
    cairn_upstream *upstream = lookup->data;
    upstream->is_looking_up = false;
    uv_freeaddrinfo(upstream->endpoints);
    upstream->untried = upstream->endpoints = endpoints;
    if (!upstream->is_stopped) {
        try_next_endpoint(upstream, status);
    }
}

/* At every attempt, since a server that restarts may move. */
static void look_up(cairn_upstream *upstream)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", upstream->config.address.port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    upstream->lookup.data = upstream;
    const int status = uv_getaddrinfo(upstream->watch.loop, &upstream->lookup, on_looked_up,
                                      upstream->config.address.host, port, &hints);
    upstream->is_looking_up = status == 0;
    if (status != 0) {
        lose_to(upstream, uv_strerror(status));
    }
}

static void watch_link(cairn_upstream *upstream, double now)
{
    link_socket *link = upstream->link;
    const double timeout = upstream->config.timeout;
    if (!link->is_connected) {
        if (now - upstream->heard_at > timeout) {
            try_next_endpoint(upstream, UV_ETIMEDOUT);
        }
    } else if (!link->is_reading) {
        upstream->heard_at = now;
        if (upstream->config.has_room(upstream->config.context)) {
            start_reading(link);
        }
    } else if (now - upstream->heard_at > timeout) {
        lose_to(upstream, "it has fallen silent (--server-timeout)");
    } else if (uv_stream_get_write_queue_size((uv_stream_t *)&link->tcp) > MAX_UNWRITTEN) {
        lose_to(upstream, "it has stopped reading");
    } else if (now - fmax(upstream->heard_at, upstream->pinged_at) > timeout / PINGS_PER_TIMEOUT) {
        cairn_buffer frame = {0};
        cairn_ping_write(&frame, 0);
        cairn_upstream_send(upstream, &frame);
        upstream->pinged_at = now;
    }
}

static void on_watch(uv_timer_t *watch)
{
    cairn_upstream *upstream = watch->data;
    const double now = read_clock(upstream);
    if (upstream->link) {
        watch_link(upstream, now);
    } else if (!upstream->is_looking_up && now >= upstream->retry_at) {
        look_up(upstream);
    }
}

cairn_upstream *cairn_upstream_create(uv_loop_t *loop, const cairn_upstream_config *config)
{
    cairn_upstream *upstream = cairn_allocate(1, sizeof *upstream);
    upstream->config = *config;
    upstream->jitter.state = uv_hrtime();
    upstream->retry_delay = FIRST_RETRY_DELAY;
    uv_timer_init(loop, &upstream->watch);
    upstream->watch.data = upstream;
    uv_timer_start(&upstream->watch, on_watch, 0, WATCH_MS);
    return upstream;
}

void cairn_upstream_stop(cairn_upstream *upstream)
{
    upstream->is_stopped = true;
    uv_timer_stop(&upstream->watch);
    close_link(upstream);
}

void cairn_upstream_destroy(cairn_upstream *upstream)
{
    if (upstream) {
        uv_freeaddrinfo(upstream->endpoints);
        free(upstream);
    }
}
