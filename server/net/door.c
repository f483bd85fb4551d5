#include "server/net/door.h"

#include "common/os/clock.h"
#include "server/net/io/mail.h"

#include <errno.h>
#include <string.h>

enum {
    ACCEPTS_AT_ONCE = 256, /* then the listener's other sockets have their turn */
    PAUSE_MS = 20,         /* while no descriptor is free; newcomers wait in the backlog */
};

struct cairn_door {
    cairn_commons *commons;
    const cairn_listener *listener;
    cairn_actor *actor;
    uv_poll_t polls[CAIRN_LISTENER_MAX_SOCKETS];
    uv_timer_t pause;
    cairn_id last_client;
    cairn_log_limiter failure_lines;
};

static void let_in(cairn_door *door, int socket)
{
    cairn_commons *commons = door->commons;
    commons->sockets++;
    commons->counters.connections++;
    const cairn_mail mail = {
        .kind = CAIRN_MAIL_ARRIVAL, .client = ++door->last_client, .socket = socket};
    cairn_mail_post(cairn_worker_of(commons, mail.client), &mail);
}

/* False if no more can be taken for now. */
static bool accept_some(cairn_door *door, int listening)
{
    for (uint32_t i = 0; i < ACCEPTS_AT_ONCE; i++) {
        if (door->commons->sockets >= door->commons->max_sockets) {
            return false;
        }
        const int socket = accept4(listening, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            let_in(door, socket);
        } else if (errno == EAGAIN) {
            break;
        } else if (errno != EINTR && errno != ECONNABORTED) {
            const char *cause = strerror(errno);
            cairn_log_limited(door->commons->config.log, &door->failure_lines,
                              cairn_monotonic_seconds(), CAIRN_LOG_WARN,
                              "cannot accept a connection: %s", cause);
            return false;
        }
    }
    return true;
}

static void start_listening(uv_timer_t *pause);

static void on_knock(uv_poll_t *poll, int status, int events)
{
    (void)events;
    cairn_door *door = poll->data;
    if (status < 0 || !accept_some(door, door->listener->sockets[poll - door->polls])) {
        uv_poll_stop(poll);
        uv_timer_start(&door->pause, start_listening, PAUSE_MS, 0);
    }
}

static void start_listening(uv_timer_t *pause)
{
    cairn_door *door = pause->data;
    for (uint32_t i = 0; i < door->listener->socket_count; i++) {
        uv_poll_start(&door->polls[i], UV_READABLE, on_knock);
    }
}

static bool watch_sockets(cairn_door *door, cairn_error *error)
{
    uv_loop_t *loop = cairn_actor_loop(door->actor);
    for (uint32_t i = 0; i < door->listener->socket_count; i++) {
        const int status = uv_poll_init(loop, &door->polls[i], door->listener->sockets[i]);
        if (status != 0) {
            return cairn_fail(error, CAIRN_ERROR_IO, "cannot watch for connections: %s",
                              uv_strerror(status));
        }
        door->polls[i].data = door;
    }
    uv_timer_init(loop, &door->pause);
    door->pause.data = door;
    start_listening(&door->pause);
    return true;
}

cairn_door *cairn_door_open(cairn_commons *commons, const cairn_listener *listener,
                            cairn_error *error)
{
    static const cairn_actor_role role = {.name = "cairn-door"};
    cairn_door *door = cairn_allocate(1, sizeof *door);
    door->commons = commons;
    door->listener = listener;
    door->actor = cairn_actor_create(&role, door, error);
    if (!door->actor || !watch_sockets(door, error) || !cairn_actor_start(door->actor, error)) {
        cairn_door_close(door);
        return NULL;
    }
    return door;
}

void cairn_door_close(cairn_door *door)
{
    if (door) {
        cairn_actor_destroy(door->actor);
        free(door);
    }
}
