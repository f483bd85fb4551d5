#include "server/net/loop_thread.h"

#include "common/os/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct cairn_loop_thread {
    const cairn_loop_callbacks *callbacks;
    void *context;
    uv_loop_t loop;
    uv_async_t async;
    pthread_t id;
    bool started;

    pthread_mutex_t lock; /* guards the rest */
    cairn_queue_node *first;
    cairn_queue_node **end;
    bool stopping; /* `async` may be closed, so it must not be signalled */
};

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void on_async(uv_async_t *async)
{
    cairn_loop_thread *thread = async->data;
    pthread_mutex_lock(&thread->lock);
    cairn_queue_node *node = thread->first;
    const bool stopping = thread->stopping;
    thread->first = NULL;
    thread->end = &thread->first;
    pthread_mutex_unlock(&thread->lock);

    while (node) {
        cairn_queue_node *next = node->next;
        thread->callbacks->on_message(thread->context, node);
        node = next;
    }
    if (thread->callbacks->on_wake) {
        thread->callbacks->on_wake(thread->context);
    }
    if (stopping) {
        if (thread->callbacks->on_stop) {
            thread->callbacks->on_stop(thread->context);
        }
        uv_walk(&thread->loop, close_handle, NULL);
    }
}

cairn_loop_thread *cairn_loop_thread_create(const cairn_loop_callbacks *callbacks, void *context,
                                            cairn_error *error)
{
    cairn_loop_thread *thread = cairn_allocate(1, sizeof *thread);
    int status = uv_loop_init(&thread->loop);
    if (status == 0 && (status = uv_async_init(&thread->loop, &thread->async, on_async)) != 0) {
        uv_loop_close(&thread->loop);
    }
    if (status != 0) {
        cairn_error_set(error, CAIRN_ERROR_IO, "cannot make an event loop: %s",
                        uv_strerror(status));
        free(thread);
        return NULL;
    }
    thread->callbacks = callbacks;
    thread->context = context;
    thread->async.data = thread;
    thread->end = &thread->first;
    pthread_mutex_init(&thread->lock, NULL);
    return thread;
}

uv_loop_t *cairn_loop_thread_loop(cairn_loop_thread *thread)
{
    return &thread->loop;
}

static void *run(void *argument)
{
    cairn_loop_thread *thread = argument;
#ifdef __linux__
    pthread_setname_np(pthread_self(), thread->callbacks->name);
#endif
    uv_run(&thread->loop, UV_RUN_DEFAULT);
    return NULL;
}

bool cairn_loop_thread_start(cairn_loop_thread *thread, cairn_error *error)
{
    const int status = pthread_create(&thread->id, NULL, run, thread);
    thread->started = status == 0;
    return thread->started ||
           cairn_fail(error, CAIRN_ERROR_IO, "cannot start a thread: %s", strerror(status));
}

void cairn_loop_thread_post(cairn_loop_thread *thread, cairn_queue_node *node)
{
    node->next = NULL;
    pthread_mutex_lock(&thread->lock);
    if (!thread->first && !thread->stopping) {
        uv_async_send(&thread->async);
    }
    *thread->end = node;
    thread->end = &node->next;
    pthread_mutex_unlock(&thread->lock);
}

void cairn_loop_thread_wake(cairn_loop_thread *thread)
{
    pthread_mutex_lock(&thread->lock);
    if (!thread->stopping) {
        uv_async_send(&thread->async);
    }
    pthread_mutex_unlock(&thread->lock);
}

void cairn_loop_thread_stop(cairn_loop_thread *thread)
{
    if (!thread || thread->stopping) {
        return;
    }
    pthread_mutex_lock(&thread->lock);
    thread->stopping = true;
    uv_async_send(&thread->async);
    pthread_mutex_unlock(&thread->lock);
    if (thread->started) {
        pthread_join(thread->id, NULL);
    } else {
        uv_walk(&thread->loop, close_handle, NULL);
        uv_run(&thread->loop, UV_RUN_DEFAULT);
    }
}

void cairn_loop_thread_destroy(cairn_loop_thread *thread)
{
    if (!thread) {
        return;
    }
    cairn_loop_thread_stop(thread);
    while (thread->first) {
        cairn_queue_node *node = thread->first;
        thread->first = node->next;
        thread->callbacks->free_message(thread->context, node);
    }
    uv_loop_close(&thread->loop);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
}
