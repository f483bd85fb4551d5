#include "server/net/encoder_thread.h"

#include "common/os/clock.h"
#include "server/net/io/worker_message.h"
#include "server/net/route_state.h"

enum {
    TIMER_MS = 20 /* advances the tiers when no changes come */
};

struct cairn_encoder_thread {
    cairn_service_shared *shared;
    cairn_loop_thread *thread;
    uv_timer_t timer; /* runs while `watched` has routes */
    bool has_timer_fired;
    cairn_list_node watched;
};

/* Goes through the message queue, so that changes which are already posted are applied first. */
static void on_timer(uv_timer_t *timer)
{
    cairn_encoder_thread *encoder = timer->data;
    encoder->has_timer_fired = true;
    cairn_loop_thread_wake(encoder->thread);
}

static void watch(cairn_encoder_thread *encoder, cairn_route *route)
{
    if (cairn_list_is_empty(&encoder->watched)) {
        uv_timer_start(&encoder->timer, on_timer, TIMER_MS, TIMER_MS);
    }
    cairn_list_move_to_back(&encoder->watched, &route->watched);
}

static void on_wake(void *context)
{
    cairn_encoder_thread *encoder = context;
    if (!encoder->has_timer_fired) {
        return;
    }
    encoder->has_timer_fired = false;
    for (cairn_list_node *node = encoder->watched.next, *next; node != &encoder->watched;
         node = next) {
        next = node->next;
        cairn_route *route = CAIRN_CONTAINER_OF(node, cairn_route, watched);
        if (route->clients == 0) { /* read first, so that this advance ends every channel */
            cairn_list_remove(node);
        }
        cairn_replicator_advance(route->replicator);
    }
    if (cairn_list_is_empty(&encoder->watched)) {
        uv_timer_stop(&encoder->timer);
    }
}

static void describe(const cairn_encoder_thread *encoder, cairn_route *route,
                     cairn_stream_description description)
{
    if (!route->replicator) {
        route->replicator =
            cairn_replicator_create(&route->stream, cairn_loop_thread_loop(encoder->thread));
    }
    cairn_replicator_describe(route->replicator, description);
}

static void apply(cairn_encoder_thread *encoder, cairn_route *route, const cairn_changes *changes)
{
    const double started_at = cairn_monotonic_seconds();
    route->is_suspended = false;
    cairn_replicator_apply(route->replicator, changes);
    route->unencoded_changes--;
    cairn_duration_metric_add(&encoder->shared->counters.encode_time,
                              cairn_monotonic_seconds() - started_at);
    if (route->clients > 0) {
        watch(encoder, route);
    }
}

static void wake_route(cairn_encoder_thread *encoder, cairn_route *route)
{
    if (route->replicator && !route->is_suspended) {
        cairn_replicator_advance(route->replicator);
        watch(encoder, route);
    }
}

static void suspend(cairn_route *route)
{
    if (route->clients == 0) {
        cairn_replicator_advance(route->replicator); /* ends the last viewer's channel */
    }
    route->is_suspended = true;
    cairn_list_remove(&route->watched);
}

static void close_route(const cairn_service_shared *shared, cairn_route *route,
                        const cairn_error *cause)
{
    cairn_list_remove(&route->watched);
    if (route->replicator) {
        cairn_replicator_destroy(route->replicator);
        route->replicator = NULL;
    }
    for (uint32_t i = 0; i < shared->config.settings.io_threads; i++) {
        const cairn_worker_message message = {.kind = CAIRN_WORKER_ROUTE_CLOSED,
                                              .route = cairn_route_retain(route),
                                              .cause = cairn_duplicate(cause, sizeof *cause)};
        cairn_worker_message_post(shared->workers[i], &message);
    }
}

static void free_message(void *context, cairn_queue_node *node)
{
    (void)context;
    cairn_encoder_message *message = (cairn_encoder_message *)node;
    cairn_changes_free(&message->changes);
    cairn_route_release(message->route);
    free(message->cause);
    free(message);
}

static void on_message(void *context, cairn_queue_node *node)
{
    cairn_encoder_thread *encoder = context;
    const cairn_encoder_message *message = (cairn_encoder_message *)node;
    switch (message->kind) {
    case CAIRN_ENCODER_DESCRIPTION:
        describe(encoder, message->route, message->description);
        break;
    case CAIRN_ENCODER_CHANGES:
        apply(encoder, message->route, &message->changes);
        break;
    case CAIRN_ENCODER_WAKE:
        wake_route(encoder, message->route);
        break;
    case CAIRN_ENCODER_SUSPEND:
        suspend(message->route);
        break;
    case CAIRN_ENCODER_CLOSE:
        close_route(encoder->shared, message->route, message->cause);
        break;
    }
    free_message(context, node);
}

cairn_encoder_thread *cairn_encoder_thread_create(cairn_service_shared *shared, uint32_t index,
                                                  cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {"cairn-encode", on_message, on_wake,
                                                   .free_message = free_message};
    cairn_encoder_thread *encoder = cairn_allocate(1, sizeof *encoder);
    if (!(encoder->thread = cairn_loop_thread_create(&callbacks, encoder, error))) {
        free(encoder);
        return NULL;
    }
    shared->encoders[index] = encoder->thread;
    encoder->shared = shared;
    cairn_list_init(&encoder->watched);
    uv_timer_init(cairn_loop_thread_loop(encoder->thread), &encoder->timer);
    encoder->timer.data = encoder;
    return encoder;
}

void cairn_encoder_thread_destroy(cairn_encoder_thread *encoder)
{
    if (encoder) {
        cairn_loop_thread_destroy(encoder->thread);
        free(encoder);
    }
}
