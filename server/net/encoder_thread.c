#include "server/net/encoder_thread.h"

#include "common/os/clock.h"
#include "server/net/io/worker_message.h"
#include "server/replication/replicator.h"

enum {
    TIMER_MS = 20 /* advances the tiers when no changes come */
};

struct cairn_encoder_thread {
    cairn_service_shared *shared;
    uv_timer_t timer;
    cairn_replicator *replicator;
};

static void publish_to_workers(void *context, const cairn_stream_update *update)
{
    const cairn_service_shared *shared = context;
    const cairn_worker_message message = {.kind = CAIRN_WORKER_UPDATE, .update = *update};
    for (uint32_t i = 0; i < shared->config.settings.io_threads; i++) {
        if (update->state) {
            cairn_shared_state_retain(update->state);
        }
        cairn_worker_message_post(shared->workers[i], &message);
    }
}

static void wake(void *context)
{
    cairn_loop_thread_wake(((cairn_service_shared *)context)->encoder);
}

static void free_message(void *context, cairn_queue_node *node)
{
    (void)context;
    cairn_changes_free(&((cairn_encoder_message *)node)->changes);
    free(node);
}

static void on_message(void *context, cairn_queue_node *node)
{
    const cairn_encoder_thread *encoder = context;
    const cairn_encoder_message *message = (cairn_encoder_message *)node;
    if (message->is_description) {
        cairn_replicator_describe(encoder->replicator, message->description);
    } else {
        const double started_at = cairn_monotonic_seconds();
        cairn_replicator_apply(encoder->replicator, &message->changes);
        encoder->shared->unencoded_changes--;
        cairn_duration_metric_add(&encoder->shared->counters.encode_time,
                                  cairn_monotonic_seconds() - started_at);
    }
    free_message(context, node);
}

static void on_wake(void *context)
{
    cairn_replicator_advance(((cairn_encoder_thread *)context)->replicator);
}

/* Goes through the message queue, so that changes which are already posted are applied first. */
static void on_timer(uv_timer_t *timer)
{
    wake(timer->data);
}

cairn_encoder_thread *cairn_encoder_thread_create(cairn_service_shared *shared, cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {"cairn-encode", on_message, on_wake,
                                                   .free_message = free_message};
    cairn_encoder_thread *encoder = cairn_allocate(1, sizeof *encoder);
    if (!(shared->encoder = cairn_loop_thread_create(&callbacks, encoder, error))) {
        free(encoder);
        return NULL;
    }
    shared->stream = (cairn_world_stream){.log = shared->config.log,
                                          .context = shared,
                                          .publish = publish_to_workers,
                                          .wake_replicator = wake};
    uv_loop_t *loop = cairn_loop_thread_loop(shared->encoder);
    encoder->shared = encoder->timer.data = shared;
    encoder->replicator = cairn_replicator_create(&shared->stream, loop);
    uv_timer_init(loop, &encoder->timer);
    uv_timer_start(&encoder->timer, on_timer, TIMER_MS, TIMER_MS);
    return encoder;
}

void cairn_encoder_thread_destroy(cairn_encoder_thread *encoder)
{
    if (encoder) {
        cairn_loop_thread_destroy(encoder->shared->encoder);
        cairn_replicator_destroy(encoder->replicator);
        free(encoder);
    }
}
