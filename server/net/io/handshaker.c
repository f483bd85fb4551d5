#include "server/net/io/handshaker.h"

#include "server/net/io/worker_message.h"

#include <sys/resource.h>

enum {
    /* It then gets a quarter of a core that it has to share with the world or a worker. */
    NICENESS = 5
};

struct cairn_handshaker {
    cairn_service_shared *shared;
    cairn_loop_thread *thread;
    bool is_nice;
    atomic_bool is_stopping;
};

static void take_step(cairn_certificate *certificate, cairn_handshake_step *step)
{
    step->status =
        step->is_first && !cairn_certificate_wrap(certificate, step->transport, &step->error)
            ? CAIRN_TLS_FAILED
            : cairn_tls_handshake(step->transport, &step->error);
    step->is_first = false;
}

static void on_message(void *context, cairn_queue_node *node)
{
    cairn_handshaker *handshaker = context;
    cairn_worker_message *message = (cairn_worker_message *)node;
    if (handshaker->is_stopping) {
        free(message);
        return;
    }
    if (!handshaker->is_nice) { /* on Linux, this is the thread's own priority */
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
        handshaker->is_nice = true;
    }
    take_step(handshaker->shared->certificate, message->handshake);
    cairn_loop_thread_post(cairn_worker_of(handshaker->shared, message->client), node);
}

static void free_message(void *context, cairn_queue_node *node)
{
    (void)context;
    free(node);
}

cairn_handshaker *cairn_handshaker_start(cairn_service_shared *shared, cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {"cairn-tls", on_message,
                                                   .free_message = free_message};
    cairn_handshaker *handshaker = cairn_allocate(1, sizeof *handshaker);
    handshaker->shared = shared;
    handshaker->thread = cairn_loop_thread_create(&callbacks, handshaker, error);
    if (!handshaker->thread || !cairn_loop_thread_start(handshaker->thread, error)) {
        cairn_handshaker_destroy(handshaker);
        return NULL;
    }
    return handshaker;
}

void cairn_handshaker_post(cairn_handshaker *handshaker, cairn_id client,
                           cairn_handshake_step *step)
{
    const cairn_worker_message message = {
        .kind = CAIRN_WORKER_HANDSHAKE, .client = client, .handshake = step};
    cairn_worker_message_post(handshaker->thread, &message);
}

void cairn_handshaker_stop(cairn_handshaker *handshaker)
{
    if (handshaker) {
        handshaker->is_stopping = true;
        cairn_loop_thread_stop(handshaker->thread);
    }
}

void cairn_handshaker_destroy(cairn_handshaker *handshaker)
{
    if (handshaker) {
        cairn_loop_thread_destroy(handshaker->thread);
        free(handshaker);
    }
}
