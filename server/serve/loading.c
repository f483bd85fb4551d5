#include "server/serve/loading.h"

#include "common/os/clock.h"
#include "server/world/checkpoint.h"

#include <inttypes.h>

static void log_script(void *context, const cairn_script_report *report)
{
    cairn_stage *stage = context;
    if (report->error) {
        cairn_log_limited(stage->log, &stage->script_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_ERROR, "%s", report->error->message);
    } else {
        cairn_log_debug(stage->log, "script[%u]: %s", report->index, report->op);
    }
}

static uint32_t write_status(void *context, cairn_buffer *pairs)
{
    const cairn_stage *stage = context;
    const cairn_service *service = stage->service;
    return cairn_vitals_write_status(
        &stage->vitals, service ? cairn_service_get_figures(service) : (cairn_service_figures){0},
        pairs);
}

static cairn_world_config world_config(cairn_stage *stage)
{
    cairn_world_config config = cairn_world_default_config();
    config.tick_rate = stage->settings.tick_rate;
    config.threads = stage->settings.threads;
    config.no_sleep = stage->settings.no_sleep;
    config.epoch = (uint64_t)(cairn_unix_seconds() * 1000);
    config.limits = stage->settings.world_limits;
    config.context = stage;
    config.on_script = log_script;
    config.write_status = write_status;
    return config;
}

static void log_start(const cairn_stage *stage, const char *verb, const char *source)
{
    const cairn_world_figures figures = cairn_world_get_figures(stage->world);
    cairn_log_info(stage->log,
                   "%s %s at tick %" PRIu64 "%s: bodies %u, joints %u, steps at %g Hz, states at "
                   "%g Hz",
                   verb, source, figures.tick, figures.paused ? ", paused" : "", figures.bodies,
                   figures.joints, stage->settings.tick_rate, stage->settings.send_rate);
}

bool cairn_load_world(cairn_stage *stage, cairn_error *error)
{
    const cairn_server_settings *settings = &stage->settings;
    const cairn_world_config config = world_config(stage);
    if (settings->state) {
        if ((stage->world = cairn_checkpoint_resume(settings->state, &config, error))) {
            log_start(stage, "resumed", settings->state);
            return true;
        }
        if (error->code != CAIRN_ERROR_NOT_FOUND) {
            return false;
        }
    }
    if (!(stage->world = cairn_world_load(settings->scene, &config, error))) {
        return false;
    }
    log_start(stage, "loaded", settings->scene);
    return true;
}
