#include "server/host/publisher.h"

static void send_events(void *context, cairn_id client, cairn_bytes items, uint32_t count)
{
    const cairn_hosted_world *hosted = context;
    cairn_service_send_events(hosted->service, client, hosted->stats.tick, items, count);
}

static void dismiss(void *context, cairn_id client, const cairn_error *cause)
{
    cairn_service_dismiss(((const cairn_hosted_world *)context)->service, client, cause);
}

static bool note_commit(cairn_hosted_world *hosted, bool is_owner)
{
    const cairn_journal_figures figures = cairn_journal_get_figures(hosted->journal);
    hosted->stats.journal_bytes = figures.bytes;
    hosted->stats.journal_failures = figures.failures;
    hosted->stats.broken_journals = !figures.is_whole;
    hosted->is_lost = !is_owner;
    return is_owner;
}

bool cairn_publish_commit(cairn_hosted_world *hosted, uint64_t steps_ahead)
{
    return !hosted->journal ||
           note_commit(hosted, cairn_journal_commit_ahead(hosted->journal, steps_ahead));
}

bool cairn_publish_confirm(cairn_hosted_world *hosted)
{
    return !hosted->journal || note_commit(hosted, cairn_journal_confirm(hosted->journal));
}

void cairn_publish_events(cairn_hosted_world *hosted)
{
    if (!cairn_publish_commit(hosted, 0)) {
        return;
    }
    const cairn_world_figures figures = cairn_world_get_figures(hosted->world);
    cairn_stats_record_world(&hosted->stats, &figures);
    cairn_world_take_events(hosted->world, send_events, hosted);
    cairn_world_take_dismissals(hosted->world, dismiss, hosted);
}

void cairn_publish_all(cairn_hosted_world *hosted)
{
    cairn_publish_events(hosted);
    if (!hosted->is_lost && cairn_route_wants_changes(hosted->route)) {
        cairn_changes changes = {0};
        cairn_world_take_changes(hosted->world, &changes);
        changes.dropped_seconds = hosted->stats.dropped_seconds;
        cairn_route_publish(hosted->route, &changes);
    }
}

void cairn_publish_start(cairn_hosted_world *hosted)
{
    const cairn_host_settings *settings = hosted->settings;
    const cairn_stream_format format = {settings->tick_rate, settings->precision};
    cairn_route_describe(hosted->route, (cairn_stream_description){format, settings->send_rate});
    cairn_publish_all(hosted);
}
