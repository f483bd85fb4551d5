#include "server/serve/loading.h"

#include "common/os/clock.h"
#include "server/world/checkpoint.h"

#include <inttypes.h>

static void log_script(void *context, const cairn_script_report *report)
{
    cairn_server_context *server = context;
    if (report->error) {
        cairn_log_limited(server->log, &server->script_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_ERROR, "%s", report->error->message);
    } else {
        cairn_log_debug(server->log, "script[%u]: %s", report->index, report->op);
    }
}

static uint32_t write_status(void *context, cairn_buffer *pairs)
{
    const cairn_server_context *server = context;
    const cairn_service *service = server->service;
    return cairn_stats_write_status(
        &server->stats, service ? cairn_service_get_stats(service) : (cairn_service_stats){0},
        pairs);
}

static cairn_world_config world_config(cairn_server_context *server)
{
    cairn_world_config config = cairn_world_default_config();
    config.tick_rate = server->settings.tick_rate;
    config.threads = server->settings.threads;
    config.no_sleep = server->settings.no_sleep;
    config.epoch = (uint64_t)(cairn_unix_seconds() * 1000);
    config.limits = server->settings.world_limits;
    config.history = server->settings.history;
    config.send_rate = server->settings.send_rate;
    config.context = server;
    config.on_script = log_script;
    config.write_status = write_status;
    return config;
}

static void log_start(const cairn_server_context *server, const char *verb, const char *source)
{
    const cairn_world_figures figures = cairn_world_get_figures(server->world);
    cairn_log_info(server->log,
                   "%s %s at tick %" PRIu64 "%s: bodies %u, joints %u, steps at %g Hz, states at "
                   "%g Hz",
                   verb, source, figures.tick, figures.paused ? ", paused" : "", figures.bodies,
                   figures.joints, server->settings.tick_rate, server->settings.send_rate);
}

bool cairn_load_world(cairn_server_context *server, cairn_error *error)
{
    const cairn_server_settings *settings = &server->settings;
    const cairn_world_config config = world_config(server);
    if (settings->state) {
        if ((server->world = cairn_checkpoint_resume(settings->state, &config, error))) {
            log_start(server, "resumed", settings->state);
            return true;
        }
        if (error->code != CAIRN_ERROR_NOT_FOUND) {
            return false;
        }
    }
    if (!(server->world = cairn_world_load(settings->scene, &config, error))) {
        return false;
    }
    log_start(server, "loaded", settings->scene);
    return true;
}
