#include "server/host/loading.h"

#include "common/os/clock.h"
#include "common/os/file.h"
#include "proto/schema/fields.h"
#include "proto/value/writer.h"
#include "server/host/state_dir.h"
#include "server/scenes/builtin.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static void log_script(void *context, const cairn_script_report *report)
{
    cairn_hosted_world *hosted = context;
    if (report->error) {
        cairn_log_limited(hosted->log, &hosted->script_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_ERROR, "%s", report->error->message);
    } else {
        cairn_log_debug(hosted->log, "script[%u]: %s", report->index, report->op);
    }
}

static void log_warning(void *context, const char *message)
{
    const cairn_hosted_world *hosted = context;
    cairn_log_warn(hosted->log, "%s", message);
}

static uint32_t write_status(void *context, cairn_buffer *pairs)
{
    const cairn_hosted_world *hosted = context;
    uint32_t count = 0;
    if (hosted->journal) {
        const cairn_journal_figures journal = cairn_journal_get_figures(hosted->journal);
        cairn_write_string(pairs, "journal");
        cairn_write_string(pairs, journal.is_whole ? "whole" : "broken");
        cairn_write_string(pairs, "journal_failures");
        cairn_write_uint(pairs, journal.failures);
        cairn_write_string(pairs, "checkpoint_failures");
        cairn_write_uint(pairs, hosted->stats.failed_checkpoints);
        count = 3;
    }
    return count + cairn_stats_write_status(&hosted->stats,
                                            hosted->route ? cairn_route_get_stats(hosted->route)
                                                          : (cairn_route_stats){0},
                                            pairs);
}

static cairn_world_config world_config(cairn_hosted_world *hosted, uint64_t epoch)
{
    cairn_world_config config = cairn_world_default_config();
    config.tick_rate = hosted->settings->tick_rate;
    config.threads = hosted->is_default ? hosted->settings->threads : 1;
    config.no_sleep = hosted->settings->no_sleep;
    config.paused = hosted->settings->paused;
    config.epoch = epoch;
    config.limits = hosted->settings->world_limits;
    config.history = hosted->settings->history;
    config.send_rate = hosted->settings->send_rate;
    config.context = hosted;
    config.on_script = log_script;
    config.on_warning = log_warning;
    config.write_status = write_status;
    return config;
}

static void log_start(const cairn_hosted_world *hosted, const char *verb, const char *source)
{
    const cairn_world_figures figures = cairn_world_get_figures(hosted->world);
    cairn_log_info(hosted->log,
                   "%s %s at tick %" PRIu64 "%s: bodies %u, joints %u, steps at %g Hz, states at "
                   "%g Hz",
                   verb, source, figures.tick, figures.paused ? ", paused" : "", figures.bodies,
                   figures.joints, hosted->settings->tick_rate, hosted->settings->send_rate);
}

static bool is_of_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

bool cairn_scene_dir_check(const char *dir, cairn_error *error)
{
    return !dir || is_of_type(dir, S_IFDIR) ||
           cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "--scene-dir: there is no folder %s", dir);
}

static bool find_scene_file(const char *dir, const char *name, cairn_buffer *path)
{
    static const char *const ENDINGS[] = {".json", ".glb", ".gltf", ""};
    for (size_t i = 0; dir && i < CAIRN_COUNT_OF(ENDINGS); i++) {
        cairn_buffer_clear(path);
        cairn_buffer_printf(path, "%s/%s%s", dir, name, ENDINGS[i]);
        if (is_of_type(cairn_buffer_text(path), S_IFREG)) {
            return true;
        }
    }
    return false;
}

static cairn_world *load_named(const char *dir, const char *name, const cairn_world_config *config,
                               cairn_error *error)
{
    const cairn_builtin_scene *builtin = cairn_builtin_scene_find(name);
    cairn_buffer path = {0};
    cairn_world *world = NULL;
    if (find_scene_file(dir, name, &path)) {
        world = cairn_world_load(cairn_buffer_text(&path), config, error);
    } else if (builtin) {
        world = cairn_world_load_text(builtin->text, config, error);
    } else {
        cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "%s is no built-in scene, and %s",
                        cairn_quote(cairn_text_of(name)).text,
                        dir ? "none in --scene-dir" : "the server has no --scene-dir");
    }
    cairn_buffer_free(&path);
    return world;
}

static bool attach(cairn_hosted_world *hosted, cairn_error *error)
{
    if (!cairn_journal_attach(hosted->journal, hosted->world, error)) {
        hosted->stats.failed_checkpoints++;
        return false;
    }
    hosted->stats.checkpoints++;
    hosted->stats.checkpoint_unix_time = cairn_unix_seconds();
    return true;
}

static bool recover(cairn_hosted_world *hosted, const cairn_world_config *config,
                    cairn_error *error)
{
    if (!hosted->is_default &&
        !cairn_state_dir_has(hosted->settings->state_dir, hosted->name.text)) {
        return cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "--state-dir has no world %s",
                          cairn_quote(cairn_text_of(hosted->name.text)).text);
    }
    return (hosted->journal = cairn_journal_open(&hosted->journal_config, error)) &&
           (hosted->world = cairn_journal_recover(hosted->journal, config, error));
}

static bool check_name_is_free(const cairn_hosted_world *hosted, cairn_error *error)
{
    return !cairn_state_dir_has(hosted->settings->state_dir, hosted->name.text) ||
           cairn_fail(error, CAIRN_ERROR_NAME_TAKEN, "world: --state-dir already has a world %s",
                      cairn_quote(cairn_text_of(hosted->name.text)).text);
}

/* Another server may have taken the name while the scene loaded, or just before the opening. */
static bool save_first(cairn_hosted_world *hosted, cairn_error *error)
{
    if (!check_name_is_free(hosted, error) ||
        !cairn_state_dir_add(hosted->settings->state_dir, hosted->name.text, error) ||
        !(hosted->journal = cairn_journal_open(&hosted->journal_config, error)) ||
        !check_name_is_free(hosted, error)) {
        return false;
    }
    const bool is_written = attach(hosted, error);
    if (!is_written) {
        cairn_error ignored;
        cairn_erase_world(hosted, &ignored);
    }
    return is_written;
}

/* A fenced world's folder may be another's at any moment, so it goes only if it is empty. */
bool cairn_erase_world(const cairn_hosted_world *hosted, cairn_error *error)
{
    const char *dir = hosted->settings->state_dir;
    if (!hosted->journal || !hosted->journal_config.mode.is_fenced) {
        return cairn_state_dir_remove(dir, hosted->name.text, error);
    }
    const bool is_erased = cairn_journal_erase(hosted->journal, error);
    char *folder = cairn_state_dir_folder(dir, hosted->name.text);
    cairn_folder_sync(folder);
    rmdir(folder);
    free(folder);
    return is_erased;
}

static bool create(cairn_hosted_world *hosted, const cairn_scene_source *scene,
                   const cairn_world_config *config, cairn_error *error)
{
    const cairn_host_settings *settings = hosted->settings;
    if (hosted->state_path && !check_name_is_free(hosted, error)) {
        return false;
    }
    const bool is_map = scene->map.size > 0;
    hosted->world = is_map ? cairn_world_load_map(cairn_buffer_bytes(&scene->map), config, error)
                           : load_named(settings->scene_dir, scene->name.text, config, error);
    if (!hosted->world) {
        cairn_error_prefix(error, "scene: ");
        return false;
    }
    if (hosted->state_path && !save_first(hosted, error)) {
        return false;
    }
    log_start(hosted, "loaded", is_map ? "a client's scene" : scene->name.text);
    return true;
}

bool cairn_load_world(cairn_hosted_world *hosted, const cairn_scene_source *scene, uint64_t epoch,
                      cairn_error *error)
{
    const cairn_world_config config = world_config(hosted, epoch);
    if (scene) {
        return create(hosted, scene, &config, error);
    }
    cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "there is no --state-dir");
    const bool is_resumed = hosted->state_path && recover(hosted, &config, error);
    if (!is_resumed &&
        (error->code != CAIRN_ERROR_NOT_FOUND || !hosted->is_default ||
         !(hosted->world = cairn_world_load(hosted->settings->scene, &config, error)))) {
        return false;
    }
    if (hosted->journal && !attach(hosted, error)) {
        cairn_log_error(hosted->log, "a checkpoint failed, and the world goes on: %s",
                        error->message);
    }
    log_start(hosted, is_resumed ? "resumed" : "loaded",
              is_resumed ? hosted->state_path : hosted->settings->scene);
    return true;
}
