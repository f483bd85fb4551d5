#include "server/net/service.h"

#include "common/os/file.h"
#include "server/net/door.h"
#include "server/net/hub.h"
#include "server/net/io/worker.h"
#include "server/ops/monitor.h"

enum {
    /* More than a wake ever publishes, so only an encoder that is really behind holds changes up.
     */
    MAX_UNENCODED_CHANGES = 16,
    /* Descriptors left free: for the standard streams, the listener, a checkpoint, an upstream
     * link and the three other loops; and for each worker's loop. */
    PROGRAM_DESCRIPTORS = 28,
    WORKER_DESCRIPTORS = 4,
    /* Sockets beyond max_clients, for connections that are being told why they must go. */
    MOST_SPARE_SOCKETS = 256,
    SPARE_SOCKET_DIVISOR = 16,
};

struct cairn_service {
    cairn_commons commons;
    cairn_listener listener;
    cairn_door *door;
    cairn_hub *hub;
    cairn_worker *workers[CAIRN_MAX_IO_THREADS];
};

/* A connection beyond the descriptor limit could not even be refused, so stop short of it. */
static bool settle_max_clients(cairn_commons *commons, cairn_error *error)
{
    cairn_service_settings *settings = &commons->config.settings;
    const uint32_t limit = cairn_raise_descriptor_limit();
    const uint32_t reserved = PROGRAM_DESCRIPTORS + WORKER_DESCRIPTORS * settings->io_threads +
                              (settings->http.host[0] ? CAIRN_MONITOR_DESCRIPTORS : 0U);
    if (limit < reserved + 2) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "the limit of %u open files leaves none for clients: raise it above %u "
                          "with ulimit -n",
                          limit, reserved + 1);
    }
    const uint32_t share = (limit - reserved) / SPARE_SOCKET_DIVISOR + 1;
    const uint32_t spare = share < MOST_SPARE_SOCKETS ? share : MOST_SPARE_SOCKETS;
    const uint32_t possible = limit - reserved - spare;
    const uint32_t wanted =
        settings->max_clients ? settings->max_clients : CAIRN_DEFAULT_MAX_CLIENTS;
    if (wanted > possible) {
        cairn_log_write(
            commons->config.log, settings->max_clients ? CAIRN_LOG_WARN : CAIRN_LOG_INFO,
            "the limit of %u open files allows %u clients; ulimit -n raises it", limit, possible);
    }
    settings->max_clients = wanted < possible ? wanted : possible;
    commons->max_sockets = settings->max_clients + spare;
    return true;
}

static bool start_threads(cairn_service *service, cairn_error *error)
{
    cairn_commons *commons = &service->commons;
    if (!(service->hub = cairn_hub_create(commons, error))) {
        return false;
    }
    for (uint32_t i = 0; i < commons->config.settings.io_threads; i++) {
        if (!(service->workers[i] = cairn_worker_create(commons, error))) {
            return false;
        }
        commons->workers[i] = service->workers[i]->actor;
        if (!cairn_actor_start(commons->workers[i], error)) {
            return false;
        }
    }
    return cairn_actor_start(commons->hub, error) &&
           (service->door = cairn_door_open(commons, &service->listener, error));
}

cairn_service *cairn_service_start(cairn_listener *listener, const cairn_service_config *config,
                                   cairn_error *error)
{
    cairn_service *service = cairn_allocate(1, sizeof *service);
    service->commons.config = *config;
    service->listener = *listener;
    listener->socket_count = 0;
    if (!settle_max_clients(&service->commons, error) || !start_threads(service, error)) {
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
    cairn_door_close(service->door);
    cairn_listener_close(&service->listener);
    cairn_actor_stop(service->commons.hub);
    for (uint32_t i = 0; i < CAIRN_MAX_IO_THREADS; i++) {
        cairn_worker_destroy(service->workers[i]);
    }
    cairn_hub_destroy(service->hub);
    free(service);
}

void cairn_service_describe(cairn_service *service, cairn_stream_description description)
{
    cairn_hub_describe(service->hub, description);
}

bool cairn_service_wants_changes(const cairn_service *service)
{
    return service->commons.unencoded_changes < MAX_UNENCODED_CHANGES;
}

void cairn_service_publish(cairn_service *service, cairn_changes *changes)
{
    cairn_hub_publish(service->hub, changes);
}

void cairn_service_drop(cairn_service *service, cairn_request *request)
{
    service->commons.buffered_bytes -= cairn_request_footprint(request);
    free(request);
}

static void post_answer(cairn_service *service, cairn_request *request, cairn_answer answer)
{
    if (answer.frame.failed) {
        cairn_out_of_memory();
    }
    answer.request = request->number;
    answer.request_footprint = cairn_request_footprint(request);
    const cairn_mail mail = {
        .kind = CAIRN_MAIL_ANSWER, .client = request->client, .answer = answer};
    cairn_service_drop(service, request);
    cairn_mail_post(cairn_worker_of(&service->commons, mail.client), &mail);
}

void cairn_service_reply(cairn_service *service, cairn_request *request, uint64_t tick,
                         cairn_bytes result, bool is_query)
{
    cairn_answer answer = {.tick = tick, .may_withhold = is_query};
    cairn_reply_write(&answer.frame, request->number, tick, result);
    post_answer(service, request, answer);
}

void cairn_service_refuse(cairn_service *service, cairn_request *request, uint64_t tick,
                          const cairn_error *refusal)
{
    cairn_answer answer = {.tick = tick};
    cairn_refusal_write(&answer.frame, request->number, tick, refusal);
    post_answer(service, request, answer);
}

void cairn_service_send_events(cairn_service *service, cairn_id client, uint64_t tick,
                               cairn_bytes items, uint32_t count)
{
    cairn_mail mail = {
        .kind = CAIRN_MAIL_EVENTS, .client = client, .events = {.count = count, .tick = tick}};
    cairn_buffer_append(&mail.events.items, items.data, items.size);
    if (mail.events.items.failed) {
        cairn_out_of_memory();
    }
    cairn_mail_post(cairn_worker_of(&service->commons, client), &mail);
}

cairn_service_figures cairn_service_get_figures(const cairn_service *service)
{
    const cairn_commons *commons = &service->commons;
    return (cairn_service_figures){commons->clients, commons->counters.bytes_sent,
                                   commons->counters.skips};
}

void cairn_service_write_metrics(const cairn_service *service, cairn_buffer *page)
{
    cairn_commons_write_metrics(&service->commons, page);
}
