#include "client/lib/platform/poller.h"

#include "client/lib/platform/posix/descriptor.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

struct cairn_poller {
    uv_timer_t timer;
    uv_poll_t *readiness; /* NULL while no descriptor is watched */
    /* libuv must stop watching a descriptor before it is closed, so it gets a copy of its own. */
    int descriptor;
    uint64_t generation;
    int events;
    void (*wake)(void *context);
    void *context;
};

static void on_timer(uv_timer_t *timer)
{
    const cairn_poller *poller = timer->data;
    poller->wake(poller->context);
}

static void on_ready(uv_poll_t *readiness, int status, int events)
{
    (void)events;
    cairn_poller *poller = readiness->data;
    if (status < 0) {
        poller->events = 0; /* libuv has stopped the handle */
    }
    poller->wake(poller->context);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

static void unwatch(cairn_poller *poller)
{
    if (poller->readiness) {
        uv_close((uv_handle_t *)poller->readiness, free_handle);
        close(poller->descriptor);
        poller->readiness = NULL;
        poller->events = 0;
    }
}

static void watch(cairn_poller *poller, const cairn_tcp_client *socket)
{
    const int copy = fcntl(socket->transport.socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
        return;
    }
    uv_poll_t *readiness = malloc(sizeof *readiness);
    if (!readiness || uv_poll_init_socket(poller->timer.loop, readiness, copy) != 0) {
        free(readiness);
        close(copy);
        return;
    }
    readiness->data = poller;
    poller->readiness = readiness;
    poller->descriptor = copy;
    poller->generation = socket->generation;
}

cairn_poller *cairn_poller_start(struct uv_loop_s *loop, double interval,
                                 void (*wake)(void *context), void *context)
{
    cairn_poller *poller = malloc(sizeof *poller);
    if (poller) {
        *poller = (cairn_poller){.wake = wake, .context = context};
        uv_timer_init(loop, &poller->timer);
        poller->timer.data = poller;
        uv_timer_start(&poller->timer, on_timer, 0, (uint64_t)(interval * 1000));
    }
    return poller;
}

void cairn_poller_follow(cairn_poller *poller, const cairn_socket *socket,
                         const cairn_buffer *unsent)
{
    if (!poller || !socket) {
        return;
    }
    const short interest = cairn_tcp_client_interest(&socket->tcp, unsent);
    if (poller->generation != socket->tcp.generation) {
        unwatch(poller);
    }
    if (interest != 0 && !poller->readiness) {
        watch(poller, &socket->tcp);
    }
    const int events =
        (interest & POLLIN ? UV_READABLE : 0) | (interest & POLLOUT ? UV_WRITABLE : 0);
    if (poller->readiness && events != poller->events) {
        poller->events = events;
        uv_poll_start(poller->readiness, events, on_ready);
    }
}

void cairn_poller_hasten(cairn_poller *poller, double seconds)
{
    const double milliseconds = floor(seconds * 1000) + 1;
    if (milliseconds < (double)uv_timer_get_due_in(&poller->timer)) {
        uv_timer_start(&poller->timer, on_timer, (uint64_t)milliseconds,
                       uv_timer_get_repeat(&poller->timer));
    }
}

void cairn_poller_close(cairn_poller *poller)
{
    if (poller) {
        unwatch(poller);
        uv_close((uv_handle_t *)&poller->timer, free_owner);
    }
}
