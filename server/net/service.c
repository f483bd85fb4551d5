#include "server/net/service.h"

#include "common/os/file.h"
#include "server/net/acceptor.h"
#include "server/net/descriptors.h"
#include "server/net/encoder_thread.h"
#include "server/net/io/worker.h"
#include "server/net/io/worker_message.h"
#include "server/net/route_state.h"

static bool load_certificate(cairn_service_shared *shared, cairn_error *error)
{
    const cairn_service_settings *settings = &shared->config.settings;
    return !settings->tls_cert ||
           (shared->certificate = cairn_certificate_load(settings->tls_cert, settings->tls_key,
                                                         shared->config.log, error));
}

static bool create_threads(cairn_service *service, cairn_error *error)
{
    cairn_service_shared *shared = &service->shared;
    shared->encoder_count =
        1 + (shared->config.has_many_routes ? shared->config.settings.io_threads : 0);
    for (uint32_t i = 0; i < shared->encoder_count; i++) {
        if (!(service->encoders[i] = cairn_encoder_thread_create(shared, i, error))) {
            return false;
        }
    }
    for (uint32_t i = 0; i < shared->config.settings.io_threads; i++) {
        if (!(service->workers[i] = cairn_worker_create(shared, i, error))) {
            return false;
        }
    }
    return (service->acceptor = cairn_acceptor_create(shared, &service->listener, error)) != NULL;
}

static bool start_threads(cairn_service *service, cairn_error *error)
{
    cairn_service_shared *shared = &service->shared;
    for (uint32_t i = 0; i < shared->config.settings.io_threads; i++) {
        if (!cairn_loop_thread_start(shared->workers[i], error)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < shared->encoder_count; i++) {
        if (!cairn_loop_thread_start(shared->encoders[i], error)) {
            return false;
        }
    }
    return cairn_acceptor_start(service->acceptor, error);
}

cairn_service *cairn_service_start(cairn_listener *listener, const cairn_service_config *config,
                                   cairn_error *error)
{
    cairn_service *service = cairn_allocate(1, sizeof *service);
    service->shared.config = *config;
    service->shared.addresses = cairn_address_limiter_create(config->settings.per_address);
    service->shared.access = config->access;
    pthread_mutex_init(&service->shared.access_lock, NULL);
    pthread_mutex_init(&service->shared.routes_lock, NULL);
    cairn_list_init(&service->shared.routes);
    service->listener = *listener;
    listener->socket_count = 0;
    const uint32_t limit = cairn_raise_descriptor_limit();
    if (!load_certificate(&service->shared, error) || !create_threads(service, error) ||
        !cairn_descriptors_divide(&service->shared, limit, error) ||
        !start_threads(service, error)) {
        cairn_service_destroy(service);
        return NULL;
    }
    return service;
}

void cairn_service_destroy(cairn_service *service)
{
    if (!service) {
        return;
    }
    cairn_acceptor_stop(service->acceptor);
    cairn_listener_close(&service->listener);
    for (uint32_t i = 0; i < CAIRN_MAX_ENCODERS; i++) {
        cairn_loop_thread_stop(service->shared.encoders[i]);
    }
    for (uint32_t i = 0; i < CAIRN_MAX_IO_THREADS; i++) {
        cairn_worker_destroy(service->workers[i]);
    }
    for (uint32_t i = 0; i < CAIRN_MAX_ENCODERS; i++) {
        cairn_encoder_thread_destroy(service->encoders[i]);
    }
    while (!cairn_list_is_empty(&service->shared.routes)) {
        cairn_route_destroy(CAIRN_CONTAINER_OF(service->shared.routes.next, cairn_route, node));
    }
    pthread_mutex_destroy(&service->shared.routes_lock);
    cairn_certificate_destroy(service->shared.certificate);
    cairn_address_limiter_destroy(service->shared.addresses);
    cairn_array_free(&service->shared.peers);
    cairn_array_free(&service->shared.page_hosts);
    pthread_mutex_destroy(&service->shared.access_lock);
    free(service);
}

void cairn_service_set_access(cairn_service *service, const cairn_access *access)
{
    pthread_mutex_lock(&service->shared.access_lock);
    service->shared.access = *access;
    pthread_mutex_unlock(&service->shared.access_lock);
}

void cairn_service_set_peers(cairn_service *service, cairn_addresses servers,
                             cairn_addresses page_hosts)
{
    cairn_service_shared *shared = &service->shared;
    pthread_mutex_lock(&shared->access_lock);
    cairn_array_free(&shared->peers);
    cairn_array_free(&shared->page_hosts);
    shared->peers = servers;
    shared->page_hosts = page_hosts;
    pthread_mutex_unlock(&shared->access_lock);
}

bool cairn_service_renew_certificate(cairn_service *service, cairn_error *error)
{
    cairn_certificate *certificate = service->shared.certificate;
    return !certificate || cairn_certificate_renew(certificate, error);
}

void cairn_service_set_upstream_features(cairn_service *service, uint64_t features)
{
    service->shared.upstream_features = features;
}

void cairn_service_drop(cairn_service *service, cairn_backend_request *request)
{
    service->shared.buffered_bytes -= cairn_request_footprint(request);
    cairn_request_free(request);
}

void cairn_service_welcome_player(cairn_service *service, cairn_id client, cairn_id avatar)
{
    const cairn_worker_message message = {
        .kind = CAIRN_WORKER_WELCOME, .client = client, .avatar = avatar};
    cairn_worker_message_post(cairn_worker_of(&service->shared, client), &message);
}

void cairn_service_dismiss(cairn_service *service, cairn_id client, const cairn_error *cause)
{
    const cairn_worker_message message = {.kind = CAIRN_WORKER_DISMISSAL,
                                          .client = client,
                                          .cause = cairn_duplicate(cause, sizeof *cause)};
    cairn_worker_message_post(cairn_worker_of(&service->shared, client), &message);
}

static void post_reply(cairn_service *service, cairn_backend_request *request,
                       cairn_encoded_reply reply)
{
    if (reply.frame.failed) {
        cairn_out_of_memory();
    }
    reply.request = request->number;
    reply.request_footprint = cairn_request_footprint(request);
    const cairn_worker_message message = {
        .kind = CAIRN_WORKER_REPLY, .client = request->client, .reply = reply};
    cairn_service_drop(service, request);
    cairn_worker_message_post(cairn_worker_of(&service->shared, message.client), &message);
}

/* The caller frees it. NULL if the backend accepted one that is not sound. */
static cairn_focus *focus_of(const cairn_backend_request *request)
{
    cairn_message message;
    const msgpack_object command = cairn_request_parse(request, &message);
    cairn_focus focus;
    cairn_error error;
    const bool is_read = cairn_focus_read(&command, true, &focus, &error);
    cairn_message_free(&message);
    return is_read ? cairn_duplicate(&focus, sizeof focus) : NULL;
}

void cairn_service_reply(cairn_service *service, cairn_backend_request *request, uint64_t tick,
                         cairn_bytes result, bool is_query)
{
    cairn_encoded_reply reply = {.tick = tick, .may_withhold = is_query};
    cairn_reply_write(&reply.frame, request->number, tick, result);
    reply.focus = request->is_focus ? focus_of(request) : NULL;
    post_reply(service, request, reply);
}

void cairn_service_refuse(cairn_service *service, cairn_backend_request *request, uint64_t tick,
                          const cairn_error *refusal)
{
    cairn_encoded_reply reply = {.tick = tick};
    cairn_refusal_write(&reply.frame, request->number, tick, refusal);
    post_reply(service, request, reply);
}

void cairn_service_send_events(cairn_service *service, cairn_id client, uint64_t tick,
                               cairn_bytes items, uint32_t count)
{
    cairn_worker_message message = {
        .kind = CAIRN_WORKER_EVENTS, .client = client, .events = {.count = count, .tick = tick}};
    cairn_buffer_append(&message.events.items, items.data, items.size);
    if (message.events.items.failed) {
        cairn_out_of_memory();
    }
    cairn_worker_message_post(cairn_worker_of(&service->shared, client), &message);
}

void cairn_service_write_metrics(cairn_service *service, cairn_buffer *page)
{
    cairn_service_shared unstarted = {.routes_lock = PTHREAD_MUTEX_INITIALIZER};
    cairn_list_init(&unstarted.routes);
    cairn_service_shared_write_metrics(service ? &service->shared : &unstarted, page);
}
