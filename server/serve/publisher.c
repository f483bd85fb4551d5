#include "server/serve/publisher.h"

static void send_events(void *context, cairn_id client, cairn_bytes items, uint32_t count)
{
    const cairn_server_context *server = context;
    cairn_service_send_events(server->service, client, server->stats.tick, items, count);
}

static void dismiss(void *context, cairn_id client, const cairn_error *cause)
{
    cairn_service_dismiss(((const cairn_server_context *)context)->service, client, cause);
}

void cairn_publish_events(cairn_server_context *server)
{
    const cairn_world_figures figures = cairn_world_get_figures(server->world);
    cairn_stats_record_world(&server->stats, &figures);
    cairn_world_take_events(server->world, send_events, server);
    cairn_world_take_dismissals(server->world, dismiss, server);
}

void cairn_publish_all(cairn_server_context *server)
{
    cairn_publish_events(server);
    if (cairn_service_wants_changes(server->service)) {
        cairn_changes changes = {0};
        cairn_world_take_changes(server->world, &changes);
        changes.dropped_seconds = server->stats.dropped_seconds;
        cairn_service_publish(server->service, &changes);
    }
}

void cairn_publish_start(cairn_server_context *server)
{
    const cairn_server_settings *settings = &server->settings;
    const cairn_stream_format format = {settings->tick_rate, settings->precision};
    cairn_service_describe(server->service,
                           (cairn_stream_description){format, settings->send_rate});
    cairn_publish_all(server);
}
