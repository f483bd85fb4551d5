#include "server/net/acceptor.h"

#include "common/os/clock.h"
#include "server/net/descriptors.h"
#include "server/net/io/worker_message.h"

#include <errno.h>
#include <string.h>

enum {
    ACCEPTS_AT_ONCE = 256, /* from one socket, before the others are polled */
    PAUSE_MS = 20, /* while no descriptor is free; the listen backlog holds new connections */
};

struct cairn_acceptor {
    cairn_service_shared *shared;
    const cairn_listener *listener;
    cairn_loop_thread *thread;
    uv_poll_t polls[CAIRN_LISTENER_MAX_SOCKETS];
    uv_timer_t pause;
    cairn_id last_client;
    cairn_log_limiter failure_lines;
};

static void hand_to_worker(cairn_acceptor *acceptor, int socket, const struct sockaddr *peer)
{
    cairn_service_shared *shared = acceptor->shared;
    shared->sockets++;
    shared->counters.connections++;
    const bool is_exempt =
        cairn_address_is_loopback(peer) && !shared->config.settings.limit_loopback;
    const cairn_worker_message message = {.kind = CAIRN_WORKER_ACCEPTED,
                                          .client = ++acceptor->last_client,
                                          .socket = socket,
                                          .address_key = is_exempt ? 0 : cairn_address_key(peer)};
    cairn_worker_message_post(cairn_worker_of(shared, message.client), &message);
}

/* False if accepting must pause. */
static bool accept_some(cairn_acceptor *acceptor, int listening)
{
    const cairn_service_shared *shared = acceptor->shared;
    for (uint32_t i = 0; i < ACCEPTS_AT_ONCE; i++) {
        if (shared->sockets >= cairn_descriptors_max_clients(shared) + shared->spare_sockets) {
            return false;
        }
        struct sockaddr_storage peer = {0};
        socklen_t size = sizeof peer;
        const int socket =
            accept4(listening, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            hand_to_worker(acceptor, socket, (struct sockaddr *)&peer);
        } else if (errno == EAGAIN) {
            break;
        } else if (errno != EINTR && errno != ECONNABORTED) {
            const char *cause = strerror(errno);
            cairn_log_limited(shared->config.log, &acceptor->failure_lines,
                              cairn_monotonic_seconds(), CAIRN_LOG_WARN,
                              "cannot accept a connection: %s", cause);
            return false;
        }
    }
    return true;
}

static void start_listening(uv_timer_t *pause);

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    cairn_acceptor *acceptor = poll->data;
    if (status < 0 || !accept_some(acceptor, acceptor->listener->sockets[poll - acceptor->polls])) {
        uv_poll_stop(poll);
        uv_timer_start(&acceptor->pause, start_listening, PAUSE_MS, 0);
    }
}

static void start_listening(uv_timer_t *pause)
{
    cairn_acceptor *acceptor = pause->data;
    for (uint32_t i = 0; i < acceptor->listener->socket_count; i++) {
        uv_poll_start(&acceptor->polls[i], UV_READABLE, on_readable);
    }
}

static bool watch_sockets(cairn_acceptor *acceptor, cairn_error *error)
{
    uv_loop_t *loop = cairn_loop_thread_loop(acceptor->thread);
    for (uint32_t i = 0; i < acceptor->listener->socket_count; i++) {
        const int status = uv_poll_init(loop, &acceptor->polls[i], acceptor->listener->sockets[i]);
        if (status != 0) {
            return cairn_fail(error, CAIRN_ERROR_IO, "cannot watch for connections: %s",
                              uv_strerror(status));
        }
        acceptor->polls[i].data = acceptor;
    }
    uv_timer_init(loop, &acceptor->pause);
    acceptor->pause.data = acceptor;
    start_listening(&acceptor->pause);
    return true;
}

cairn_acceptor *cairn_acceptor_create(cairn_service_shared *shared, const cairn_listener *listener,
                                      cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {.name = "cairn-accept"};
    cairn_acceptor *acceptor = cairn_allocate(1, sizeof *acceptor);
    acceptor->shared = shared;
    acceptor->listener = listener;
    acceptor->thread = cairn_loop_thread_create(&callbacks, acceptor, error);
    if (!acceptor->thread || !watch_sockets(acceptor, error)) {
        cairn_acceptor_stop(acceptor);
        return NULL;
    }
    return acceptor;
}

bool cairn_acceptor_start(cairn_acceptor *acceptor, cairn_error *error)
{
    return cairn_loop_thread_start(acceptor->thread, error);
}

void cairn_acceptor_stop(cairn_acceptor *acceptor)
{
    if (acceptor) {
        cairn_loop_thread_destroy(acceptor->thread);
        free(acceptor);
    }
}
