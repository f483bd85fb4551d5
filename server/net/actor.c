#include "server/net/actor.h"

#include "common/os/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct cairn_actor {
    const cairn_actor_role *role;
    void *context;
    uv_loop_t loop;
    uv_async_t bell;
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; /* guards the rest */
    cairn_letter *first;
    cairn_letter **end;
    bool stopping; /* the bell may be closed, so nobody rings it */
};

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void answer_bell(uv_async_t *bell)
{
    cairn_actor *actor = bell->data;
    pthread_mutex_lock(&actor->lock);
    cairn_letter *letter = actor->first;
    const bool stopping = actor->stopping;
    actor->first = NULL;
    actor->end = &actor->first;
    pthread_mutex_unlock(&actor->lock);

    while (letter) {
        cairn_letter *next = letter->next;
        actor->role->receive(actor->context, letter);
        letter = next;
    }
    if (actor->role->react) {
        actor->role->react(actor->context);
    }
    if (stopping) {
        if (actor->role->finish) {
            actor->role->finish(actor->context);
        }
        uv_walk(&actor->loop, close_handle, NULL);
    }
}

cairn_actor *cairn_actor_create(const cairn_actor_role *role, void *context, cairn_error *error)
{
    cairn_actor *actor = cairn_allocate(1, sizeof *actor);
    int status = uv_loop_init(&actor->loop);
    if (status == 0 && (status = uv_async_init(&actor->loop, &actor->bell, answer_bell)) != 0) {
        uv_loop_close(&actor->loop);
    }
    if (status != 0) {
        cairn_error_set(error, CAIRN_ERROR_IO, "cannot make an event loop: %s",
                        uv_strerror(status));
        free(actor);
        return NULL;
    }
    actor->role = role;
    actor->context = context;
    actor->bell.data = actor;
    actor->end = &actor->first;
    pthread_mutex_init(&actor->lock, NULL);
    return actor;
}

uv_loop_t *cairn_actor_loop(cairn_actor *actor)
{
    return &actor->loop;
}

static void *run(void *argument)
{
    cairn_actor *actor = argument;
#ifdef __linux__
    pthread_setname_np(pthread_self(), actor->role->name);
#endif
    uv_run(&actor->loop, UV_RUN_DEFAULT);
    return NULL;
}

bool cairn_actor_start(cairn_actor *actor, cairn_error *error)
{
    const int status = pthread_create(&actor->thread, NULL, run, actor);
    actor->started = status == 0;
    return actor->started ||
           cairn_fail(error, CAIRN_ERROR_IO, "cannot start a thread: %s", strerror(status));
}

void cairn_actor_post(cairn_actor *actor, cairn_letter *letter)
{
    letter->next = NULL;
    pthread_mutex_lock(&actor->lock);
    if (!actor->first && !actor->stopping) {
        uv_async_send(&actor->bell);
    }
    *actor->end = letter;
    actor->end = &letter->next;
    pthread_mutex_unlock(&actor->lock);
}

void cairn_actor_wake(cairn_actor *actor)
{
    pthread_mutex_lock(&actor->lock);
    if (!actor->stopping) {
        uv_async_send(&actor->bell);
    }
    pthread_mutex_unlock(&actor->lock);
}

void cairn_actor_stop(cairn_actor *actor)
{
    if (!actor || actor->stopping) {
        return;
    }
    pthread_mutex_lock(&actor->lock);
    actor->stopping = true;
    uv_async_send(&actor->bell);
    pthread_mutex_unlock(&actor->lock);
    if (actor->started) {
        pthread_join(actor->thread, NULL);
    } else {
        uv_walk(&actor->loop, close_handle, NULL);
        uv_run(&actor->loop, UV_RUN_DEFAULT);
    }
}

void cairn_actor_destroy(cairn_actor *actor)
{
    if (!actor) {
        return;
    }
    cairn_actor_stop(actor);
    while (actor->first) {
        cairn_letter *letter = actor->first;
        actor->first = letter->next;
        actor->role->discard(actor->context, letter);
    }
    uv_loop_close(&actor->loop);
    pthread_mutex_destroy(&actor->lock);
    free(actor);
}
