#include "server/net/encoder_thread.h"
#include "server/net/io/worker_message.h"
#include "server/net/route_state.h"

enum {
    /* More than a world publishes in one wake, so only a lagging encoder reaches it. */
    MAX_UNENCODED_CHANGES = 16,
};

static uint32_t worker_count(const cairn_route *route)
{
    return route->shared->config.settings.io_threads;
}

static void post_to_encoder(cairn_route *route, cairn_encoder_message message)
{
    message.route = cairn_route_retain(route);
    cairn_loop_thread_post(route->encoder, cairn_duplicate(&message, sizeof message));
}

/* An update needs no reference to its route, whose closing follows it through the same queue. */
static void publish_to_workers(void *context, const cairn_stream_update *update)
{
    cairn_route *route = context;
    const cairn_worker_message message = {
        .kind = CAIRN_WORKER_UPDATE, .route = route, .update = *update};
    for (uint32_t i = 0; i < worker_count(route); i++) {
        if (update->state) {
            cairn_shared_state_retain(update->state);
        }
        cairn_worker_message_post(route->shared->workers[i], &message);
    }
}

static void wake_replicator(void *context)
{
    post_to_encoder(context, (cairn_encoder_message){.kind = CAIRN_ENCODER_WAKE});
}

/* The first encoder has the large worlds, and the others share the small ones. */
static cairn_loop_thread *choose_encoder(cairn_service_shared *shared, bool is_large)
{
    const uint32_t others = shared->encoder_count - 1;
    return shared->encoders[is_large || others == 0 ? 0 : 1 + shared->routes_opened++ % others];
}

cairn_route *cairn_route_open(cairn_service *service, const cairn_route_config *config)
{
    cairn_service_shared *shared = &service->shared;
    const uint32_t workers = shared->config.settings.io_threads;
    cairn_route *route = cairn_allocate(1, sizeof *route + workers * sizeof *route->fanouts);
    route->shared = shared;
    route->config = *config;
    route->references = 1;
    pthread_mutex_init(&route->lock, NULL);
    route->stream = (cairn_world_stream){.log = shared->config.log,
                                         .context = route,
                                         .publish = publish_to_workers,
                                         .wake_replicator = wake_replicator,
                                         .focus_margin = shared->config.settings.focus_margin,
                                         .max_view_bytes = shared->config.settings.max_buffered};
    for (uint32_t i = 0; i < workers; i++) {
        cairn_fanout_init(&route->fanouts[i].fanout, &route->stream);
    }
    pthread_mutex_lock(&shared->routes_lock);
    route->encoder = choose_encoder(shared, config->is_large);
    cairn_list_move_to_back(&shared->routes, &route->node);
    pthread_mutex_unlock(&shared->routes_lock);
    return route;
}

void cairn_route_close(cairn_route *route, const cairn_error *cause)
{
    pthread_mutex_lock(&route->lock);
    route->is_closed = true;
    pthread_mutex_unlock(&route->lock);
    post_to_encoder(route, (cairn_encoder_message){.kind = CAIRN_ENCODER_CLOSE,
                                                   .cause = cairn_duplicate(cause, sizeof *cause)});
    cairn_route_release(route);
}

void cairn_route_describe(cairn_route *route, cairn_stream_description description)
{
    /* A hello may reach a worker before the encoder's first update does. */
    for (uint32_t i = 0; !route->is_described && i < worker_count(route); i++) {
        route->fanouts[i].fanout.rates = (cairn_stream_rates){
            description.format.tick_rate, cairn_rate_ladder_of(description.send_rate)};
    }
    route->is_described = true;
    post_to_encoder(route, (cairn_encoder_message){.kind = CAIRN_ENCODER_DESCRIPTION,
                                                   .description = description});
}

bool cairn_route_wants_changes(const cairn_route *route)
{
    return route->unencoded_changes < MAX_UNENCODED_CHANGES;
}

void cairn_route_publish(cairn_route *route, cairn_changes *changes)
{
    route->stream.epoch = changes->epoch;
    route->stream.tick = changes->tick;
    route->unencoded_changes++;
    post_to_encoder(route,
                    (cairn_encoder_message){.kind = CAIRN_ENCODER_CHANGES, .changes = *changes});
    *changes = (cairn_changes){0};
}

void cairn_route_suspend(cairn_route *route)
{
    route->stream.tick = UINT64_MAX; /* so that no keyframe passes for a current one */
    post_to_encoder(route, (cairn_encoder_message){.kind = CAIRN_ENCODER_SUSPEND});
}

cairn_route *cairn_route_retain(cairn_route *route)
{
    route->references++;
    return route;
}

void cairn_stream_totals_add(cairn_stream_totals *totals, const cairn_world_stream *stream)
{
    totals->state_bytes += stream->state_bytes + stream->view_bytes;
    totals->states_encoded += stream->states_encoded;
    totals->keyframes_encoded += stream->keyframes_encoded;
    totals->skips += stream->skips;
    totals->replays += stream->replays;
    totals->demotions += stream->demotions;
    totals->promotions += stream->promotions;
    totals->chunks_encoded += stream->chunks_encoded;
    totals->keys_encoded += stream->keys_encoded;
    totals->detail_switches += stream->detail_switches;
    totals->detail_cuts += stream->detail_cuts;
    totals->view_deferrals += stream->view_deferrals;
}

void cairn_route_destroy(cairn_route *route)
{
    if (route->replicator) {
        cairn_replicator_destroy(route->replicator);
    }
    cairn_stream_drop_new_views(&route->stream);
    for (uint32_t i = 0; i < worker_count(route); i++) {
        cairn_fanout_clear(&route->fanouts[i].fanout);
    }
    cairn_service_shared *shared = route->shared;
    pthread_mutex_lock(&shared->routes_lock);
    cairn_list_remove(&route->node);
    cairn_stream_totals_add(&shared->of_closed_routes, &route->stream);
    pthread_mutex_unlock(&shared->routes_lock);
    pthread_mutex_destroy(&route->lock);
    free(route);
}

void cairn_route_release(cairn_route *route)
{
    if (route && --route->references == 0) {
        cairn_route_destroy(route);
    }
}

void cairn_route_post(cairn_route *route, cairn_backend_request *request)
{
    pthread_mutex_lock(&route->lock);
    if (route->is_closed) {
        cairn_request_free(request);
    } else {
        route->shared->buffered_bytes += cairn_request_footprint(request);
        route->config.post(route->config.context, request);
    }
    pthread_mutex_unlock(&route->lock);
}

cairn_route_stats cairn_route_get_stats(const cairn_route *route)
{
    cairn_route_stats stats = {.clients = route->clients, .skips = route->stream.skips};
    for (uint32_t i = 0; i < worker_count(route); i++) {
        stats.bytes_sent += route->fanouts[i].bytes_sent;
    }
    return stats;
}
