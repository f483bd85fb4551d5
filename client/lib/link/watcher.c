#include "client/lib/link/watcher.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

struct cairn_watcher {
    uv_timer_t beat;
    uv_poll_t *readiness; /* NULL while no descriptor is watched */
    /* libuv must stop watching a descriptor before it is closed, so it gets a copy of its own. */
    int descriptor;
    uint64_t generation;
    int events;
    void (*wake)(void *context);
    void *context;
};

static void on_beat(uv_timer_t *beat)
{
    const cairn_watcher *watcher = beat->data;
    watcher->wake(watcher->context);
}

static void on_ready(uv_poll_t *readiness, int status, int events)
{
    (void)events;
    cairn_watcher *watcher = readiness->data;
    if (status < 0) {
        watcher->events = 0; /* libuv has stopped the handle */
    }
    watcher->wake(watcher->context);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

static void unwatch(cairn_watcher *watcher)
{
    if (watcher->readiness) {
        uv_close((uv_handle_t *)watcher->readiness, free_handle);
        close(watcher->descriptor);
        watcher->readiness = NULL;
        watcher->events = 0;
    }
}

static void watch(cairn_watcher *watcher, const cairn_tcp_client *socket)
{
    const int copy = fcntl(socket->transport.socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
        return;
    }
    uv_poll_t *readiness = malloc(sizeof *readiness);
    if (!readiness || uv_poll_init_socket(watcher->beat.loop, readiness, copy) != 0) {
        free(readiness);
        close(copy);
        return;
    }
    readiness->data = watcher;
    watcher->readiness = readiness;
    watcher->descriptor = copy;
    watcher->generation = socket->generation;
}

cairn_watcher *cairn_watcher_start(struct uv_loop_s *loop, double beat_seconds,
                                   void (*wake)(void *context), void *context)
{
    cairn_watcher *watcher = malloc(sizeof *watcher);
    if (watcher) {
        *watcher = (cairn_watcher){.wake = wake, .context = context};
        uv_timer_init(loop, &watcher->beat);
        watcher->beat.data = watcher;
        uv_timer_start(&watcher->beat, on_beat, 0, (uint64_t)(beat_seconds * 1000));
    }
    return watcher;
}

void cairn_watcher_follow(cairn_watcher *watcher, const cairn_tcp_client *socket,
                          const cairn_buffer *unsent)
{
    const short interest = cairn_tcp_client_interest(socket, unsent);
    if (watcher->generation != socket->generation) {
        unwatch(watcher);
    }
    if (interest != 0 && !watcher->readiness) {
        watch(watcher, socket);
    }
    const int events =
        (interest & POLLIN ? UV_READABLE : 0) | (interest & POLLOUT ? UV_WRITABLE : 0);
    if (watcher->readiness && events != watcher->events) {
        watcher->events = events;
        uv_poll_start(watcher->readiness, events, on_ready);
    }
}

void cairn_watcher_close(cairn_watcher *watcher)
{
    if (watcher) {
        unwatch(watcher);
        uv_close((uv_handle_t *)&watcher->beat, free_owner);
    }
}
