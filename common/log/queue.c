#include "common/log/queue.h"

#include "common/os/file.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    DRAIN_SECONDS = 1
};

struct cairn_line_queue {
    int descriptor;
    size_t capacity;
    pthread_t thread;
    cairn_buffer writing; /* the thread's alone; swapped with `waiting` */

    pthread_mutex_t lock; /* guards what follows, and is never held during a write */
    pthread_cond_t changed;
    cairn_buffer waiting;
    bool closing, drained, abandoned;
};

static void release(cairn_line_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    cairn_buffer_free(&queue->writing);
    cairn_buffer_free(&queue->waiting);
    free(queue);
}

static void *write_until_closed(void *context)
{
    cairn_line_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (!queue->abandoned && (queue->waiting.size > 0 || !queue->closing)) {
        if (queue->waiting.size == 0) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const cairn_buffer empty = queue->writing;
        queue->writing = queue->waiting;
        queue->waiting = empty;
        pthread_mutex_unlock(&queue->lock);
        cairn_write_all(queue->descriptor, queue->writing.data, queue->writing.size);
        cairn_buffer_clear(&queue->writing);
        pthread_mutex_lock(&queue->lock);
    }
    queue->drained = true;
    const bool abandoned = queue->abandoned;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    if (abandoned) {
        release(queue);
    }
    return NULL;
}

/* The thread takes no signals, so a reader that has gone gives it EPIPE rather than SIGPIPE. */
static bool start_thread(cairn_line_queue *queue)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&queue->thread, NULL, write_until_closed, queue) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

cairn_line_queue *cairn_line_queue_create(int descriptor, size_t capacity)
{
    cairn_line_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        return NULL;
    }
    *queue = (cairn_line_queue){.descriptor = descriptor,
                                .capacity = capacity,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    if (!cairn_buffer_reserve(&queue->writing, capacity) ||
        !cairn_buffer_reserve(&queue->waiting, capacity) || !start_thread(queue)) {
        release(queue);
        return NULL;
    }
    return queue;
}

bool cairn_line_queue_offer(cairn_line_queue *queue, cairn_bytes lines)
{
    pthread_mutex_lock(&queue->lock);
    const bool fits = lines.size <= queue->capacity - queue->waiting.size;
    if (fits) {
        cairn_buffer_append(&queue->waiting, lines.data, lines.size);
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return fits;
}

void cairn_line_queue_destroy(cairn_line_queue *queue)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += DRAIN_SECONDS;

    const pthread_t thread = queue->thread;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->changed);
    while (!queue->drained &&
           pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline) == 0) {
    }
    const bool drained = queue->drained;
    queue->abandoned = !drained;
    pthread_mutex_unlock(&queue->lock);
    if (drained) {
        pthread_join(thread, NULL);
        release(queue);
    } else {
        pthread_detach(thread);
    }
}
