#include "server/serve/publisher.h"

static void send_events(void *context, cairn_id client, cairn_bytes items, uint32_t count)
{
    const cairn_stage *stage = context;
    cairn_service_send_events(stage->service, client, stage->vitals.tick, items, count);
}

void cairn_publish_events(cairn_stage *stage)
{
    const cairn_world_figures figures = cairn_world_get_figures(stage->world);
    cairn_vitals_note_world(&stage->vitals, &figures);
    cairn_world_take_events(stage->world, send_events, stage);
}

void cairn_publish_all(cairn_stage *stage)
{
    cairn_publish_events(stage);
    if (cairn_service_wants_changes(stage->service)) {
        cairn_changes changes = {0};
        cairn_world_take_changes(stage->world, &changes);
        changes.dropped_seconds = stage->vitals.dropped_seconds;
        cairn_service_publish(stage->service, &changes);
    }
}

void cairn_publish_start(cairn_stage *stage)
{
    const cairn_server_settings *settings = &stage->settings;
    const cairn_stream_format format = {settings->tick_rate, settings->precision};
    cairn_service_describe(stage->service, (cairn_stream_description){format, settings->send_rate});
    cairn_publish_all(stage);
}
