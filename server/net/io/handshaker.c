#include "server/net/io/handshaker.h"

#include "server/net/io/worker_message.h"

#include <poll.h>
#include <sys/resource.h>

enum {
    /* It then gets a quarter of a core that it has to share with the world or a worker. */
    NICENESS = 5
};

struct cairn_handshaker {
    cairn_service_shared *shared;
    cairn_loop_thread *thread;
    /* First steps, oldest first. They are the costly ones, and the others overtake them: otherwise
     * no client of a crowd would get in before all had begun, by when they might have given up. */
    cairn_queue_node *waiting, **waiting_end;
    bool is_nice;
};

static bool has_hung_up(const cairn_transport *transport)
{
    struct pollfd socket = {transport->socket, .events = POLLRDHUP};
    return poll(&socket, 1, 0) > 0;
}

static bool begin(cairn_certificate *certificate, cairn_handshake_step *step)
{
    step->is_first = false;
    if (has_hung_up(step->transport)) {
        return cairn_fail(&step->error, CAIRN_ERROR_IO, "it left before its TLS handshake began");
    }
    return cairn_certificate_wrap(certificate, step->transport, &step->error);
}

static void take_step(cairn_handshaker *handshaker, cairn_queue_node *node)
{
    const cairn_worker_message *message = (cairn_worker_message *)node;
    cairn_handshake_step *step = message->handshake;
    step->status = step->is_first && !begin(handshaker->shared->certificate, step)
                       ? CAIRN_TLS_FAILED
                       : cairn_tls_handshake(step->transport, &step->error);
    cairn_loop_thread_post(cairn_worker_of(handshaker->shared, message->client), node);
}

static void on_message(void *context, cairn_queue_node *node)
{
    cairn_handshaker *handshaker = context;
    if (((cairn_worker_message *)node)->handshake->is_first) {
        node->next = NULL;
        *handshaker->waiting_end = node;
        handshaker->waiting_end = &node->next;
    } else {
        take_step(handshaker, node);
    }
}

/* NULL if none waits. */
static cairn_queue_node *take_waiting(cairn_handshaker *handshaker)
{
    cairn_queue_node *node = handshaker->waiting;
    if (node && !(handshaker->waiting = node->next)) {
        handshaker->waiting_end = &handshaker->waiting;
    }
    return node;
}

static void on_wake(void *context)
{
    cairn_handshaker *handshaker = context;
    if (!handshaker->is_nice) { /* on Linux, this is the thread's own priority */
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
        handshaker->is_nice = true;
    }
    cairn_queue_node *node = take_waiting(handshaker);
    if (node) {
        take_step(handshaker, node);
        cairn_loop_thread_wake(handshaker->thread);
    }
}

static void free_message(void *context, cairn_queue_node *node)
{
    (void)context;
    free(node);
}

cairn_handshaker *cairn_handshaker_start(cairn_service_shared *shared, cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {"cairn-tls", on_message, on_wake,
                                                   .free_message = free_message};
    cairn_handshaker *handshaker = cairn_allocate(1, sizeof *handshaker);
    handshaker->shared = shared;
    handshaker->waiting_end = &handshaker->waiting;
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
        cairn_loop_thread_stop(handshaker->thread);
    }
}

void cairn_handshaker_destroy(cairn_handshaker *handshaker)
{
    if (handshaker) {
        cairn_loop_thread_destroy(handshaker->thread);
        while (handshaker->waiting) {
            free(take_waiting(handshaker));
        }
        free(handshaker);
    }
}
