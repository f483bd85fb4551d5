#include "server/host/host.h"

#include "common/os/clock.h"
#include "common/os/file.h"
#include "proto/schema/fields.h"
#include "server/host/lifecycle.h"
#include "server/host/loading.h"
#include "server/host/state_dir.h"

#include <inttypes.h>
#include <string.h>

enum {
    DISK_THREADS = 2,    /* so that one large checkpoint does not hold up the rest */
    LOADING_THREADS = 8, /* they mostly wait for the disk, which commits their syncs as one */
};

static cairn_quoted quoted(const char *name)
{
    return cairn_quote(cairn_text_of(name));
}

/* ---- Opening and closing ---- */

static bool take_room(cairn_host *host, const char *world, cairn_error *error)
{
    const cairn_host_entry *entry = cairn_registry_find(host, world);
    if (entry) {
        return cairn_fail(error, CAIRN_ERROR_NAME_TAKEN, "world: there is already a world %s%s",
                          quoted(world).text,
                          entry->phase == CAIRN_WORLD_DAMAGED ? ", whose files are damaged" : "");
    }
    if (host->is_stopping) {
        return cairn_fail(error, CAIRN_ERROR_UNAVAILABLE, "the server is stopping");
    }
    if (host->entries.count >= host->settings.max_worlds) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT,
                        "world: the server has its limit of %u worlds (--max-worlds)",
                        host->settings.max_worlds);
    } else if (host->settings.state_dir && !cairn_service_reserve_file(host->service)) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT,
                        "world: the server's limit of open files leaves none for another journal "
                        "(ulimit -n)");
    } else {
        return true;
    }
    host->counters.refused++;
    cairn_log_limited(host->log, &host->limit_lines, cairn_monotonic_seconds(), CAIRN_LOG_WARN,
                      "refused a %s", error->message);
    return false;
}

void cairn_host_open(cairn_host *host, const char *world, const cairn_scene_source *scene,
                     cairn_host_callback done)
{
    cairn_error error;
    pthread_mutex_lock(&host->lock);
    const bool has_room = take_room(host, world, &error);
    if (has_room) {
        cairn_host_entry *entry = cairn_registry_add(host, world);
        entry->reserves_file = host->settings.state_dir != NULL;
        entry->scene = scene;
        entry->opened = done;
        cairn_scheduler_add(host->pool, &entry->job, cairn_lifecycle_take_turn, CAIRN_JOB_LONG);
    }
    pthread_mutex_unlock(&host->lock);
    if (!has_room) {
        cairn_host_callback_call(done, &error);
    }
}

static bool may_close(const cairn_host *host, const cairn_host_entry *entry, const char *world,
                      cairn_error *error)
{
    if (!entry || entry->closing) {
        return cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "world: there is no world %s",
                          quoted(world).text);
    }
    if (entry->hosted.is_default) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "world: the default world lasts as long as its server");
    }
    return !host->is_stopping ||
           cairn_fail(error, CAIRN_ERROR_UNAVAILABLE, "the server is stopping");
}

void cairn_host_close(cairn_host *host, const char *world, cairn_closing_kind kind,
                      const cairn_error *cause, cairn_host_callback done)
{
    cairn_error error;
    pthread_mutex_lock(&host->lock);
    cairn_host_entry *entry = cairn_registry_find(host, world);
    const bool closes = may_close(host, entry, world, &error);
    if (closes) {
        const cairn_world_closing closing = {kind, *cause, done};
        entry->closing = cairn_duplicate(&closing, sizeof closing);
        cairn_scheduler_wake(host->pool, &entry->job);
    }
    pthread_mutex_unlock(&host->lock);
    if (!closes) {
        cairn_host_callback_call(done, &error);
    }
}

void cairn_host_remove(cairn_host *host, const char *world, cairn_host_callback done)
{
    cairn_error cause;
    cairn_error_set(&cause, CAIRN_ERROR_NOT_FOUND, "the world %s was removed", quoted(world).text);
    cairn_host_close(host, world, CAIRN_CLOSE_AND_DELETE, &cause, done);
}

/* ---- Finding ---- */

static bool is_open(const cairn_host_entry *entry)
{
    return entry->phase == CAIRN_WORLD_RUNNING && !entry->closing;
}

static void explain_absence(const cairn_host_entry *entry, const char *world, cairn_error *error)
{
    if (!entry || entry->closing) {
        cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "there is no world %s", quoted(world).text);
    } else {
        cairn_error_set(error, CAIRN_ERROR_UNAVAILABLE, "the world %s %s", quoted(world).text,
                        entry->phase == CAIRN_WORLD_DAMAGED
                            ? "has damaged files: the server's log names them"
                            : "is loading: try again");
    }
}

cairn_route *cairn_host_find_route(void *context, const char *world, cairn_id client,
                                   cairn_error *error)
{
    cairn_host *host = context;
    cairn_route *route = NULL;
    pthread_mutex_lock(&host->lock);
    const cairn_host_entry *entry = cairn_registry_find(host, world);
    if (entry && is_open(entry)) {
        route = cairn_route_retain(entry->hosted.route);
    } else {
        explain_absence(entry, world, error);
    }
    pthread_mutex_unlock(&host->lock);
    if (!route && error->code == CAIRN_ERROR_NOT_FOUND && host->directory.locate) {
        error->code = CAIRN_ERROR_NONE;
        host->directory.locate(host->directory.context, world, client);
    }
    return route;
}

static cairn_world_summary summarise(const cairn_hosted_world *hosted, double now)
{
    return (cairn_world_summary){
        hosted->name, hosted->stats.bodies, hosted->stats.awake,
        (uint32_t)cairn_route_get_stats(hosted->route).clients,
        cairn_stats_tick(&hosted->stats, hosted->settings->tick_rate, now)};
}

cairn_world_summary cairn_host_summarise_default(const cairn_host *host)
{
    return summarise(&host->main->hosted, cairn_monotonic_seconds());
}

bool cairn_host_list(cairn_host *host, const char *after, uint32_t most,
                     cairn_world_summaries *list)
{
    const double now = cairn_monotonic_seconds();
    bool has_more = false;
    pthread_mutex_lock(&host->lock);
    for (uint32_t i = cairn_registry_search(host, after); i < host->entries.count; i++) {
        const cairn_hosted_world *hosted = &host->entries.items[i]->hosted;
        if (!is_open(host->entries.items[i]) || strcmp(hosted->name.text, after) == 0) {
            continue;
        }
        if ((has_more = most-- == 0)) {
            break;
        }
        cairn_array_push(list, summarise(hosted, now));
    }
    pthread_mutex_unlock(&host->lock);
    return has_more;
}

/* ---- Commands ---- */

static void finish_command(void *context, const cairn_error *failure)
{
    cairn_admin_finish(context, (cairn_bytes){0}, failure);
}

static void answer_list(cairn_host *host, cairn_admin_command *command)
{
    cairn_world_summaries list = {0};
    const bool has_more = cairn_host_list(host, command->world.text, CAIRN_WORLDS_PER_PAGE, &list);
    cairn_buffer rows = {0};
    for (uint32_t i = 0; i < list.count; i++) {
        cairn_world_summary_write(&rows, &list.items[i], NULL);
    }
    cairn_buffer result = {0};
    cairn_world_page_write(&result, &rows, list.count, has_more);
    cairn_buffer_free(&rows);
    cairn_admin_finish(command, cairn_buffer_bytes(&result), NULL);
    cairn_buffer_free(&result);
    cairn_array_free(&list);
}

void cairn_host_perform(cairn_host *host, cairn_admin_command *command)
{
    const cairn_host_callback done = {finish_command, command};
    const cairn_world_name world = command->world;
    if (command->op == CAIRN_ADMIN_CREATE) {
        cairn_host_open(host, world.text, &command->scene, done);
    } else if (command->op == CAIRN_ADMIN_REMOVE) {
        cairn_host_remove(host, world.text, done);
    } else {
        answer_list(host, command);
    }
}

static void perform_here(void *context, cairn_admin_command *command)
{
    cairn_host_perform(context, command);
}

/* ---- Starting and stopping ---- */

cairn_host *cairn_host_create(const cairn_host_config *config)
{
    cairn_host *host = cairn_allocate(1, sizeof *host);
    host->settings = config->settings;
    host->log = config->log;
    host->shares_state_dir = config->directory.perform != NULL;
    host->directory =
        host->shares_state_dir ? config->directory : (cairn_directory){host, perform_here};
    host->boot = cairn_journal_boot_id();
    pthread_mutex_init(&host->lock, NULL);
    host->main = cairn_registry_add(host, CAIRN_DEFAULT_WORLD);
    return host;
}

static bool take_state_dir(cairn_host *host, cairn_error *error)
{
    const char *dir = host->settings.state_dir;
    if (!cairn_state_dir_prepare(dir, error)) {
        cairn_error_prefix(error, "--state-dir: ");
        return false;
    }
    if (host->shares_state_dir) {
        return true;
    }
    cairn_buffer path = {0};
    cairn_buffer_printf(&path, "%s/server", dir);
    const bool is_taken =
        cairn_state_lock_take(&host->state_dir_lock, cairn_buffer_text(&path), error);
    cairn_buffer_free(&path);
    return is_taken &&
           (host->settings.state || cairn_state_dir_add(dir, CAIRN_DEFAULT_WORLD, error));
}

/* One that will not open keeps its name and its files, and does not hold back the others. */
static void load_kept_world(cairn_host_entry *entry)
{
    cairn_error error;
    if (!cairn_load_world(&entry->hosted, NULL, entry->epoch, &error)) {
        cairn_log_error(entry->hosted.log, "it is not served, and its files are left alone: %s",
                        error.message);
        entry->phase = CAIRN_WORLD_DAMAGED;
    }
}

typedef struct loading_queue {
    cairn_host *host; /* whose entries do not change meanwhile */
    _Atomic uint32_t next;
} loading_queue;

static void *load_from_queue(void *context)
{
    loading_queue *queue = context;
    const cairn_host *host = queue->host;
    for (uint32_t i; (i = queue->next++) < host->entries.count;) {
        if (host->entries.items[i] != host->main) {
            load_kept_world(host->entries.items[i]);
        }
    }
    return NULL;
}

static void load_in_parallel(cairn_host *host)
{
    loading_queue queue = {host};
    pthread_t helpers[LOADING_THREADS - 1];
    uint32_t count = 0;
    while (count < CAIRN_COUNT_OF(helpers) && count + 2 < host->entries.count &&
           pthread_create(&helpers[count], NULL, load_from_queue, &queue) == 0) {
        count++;
    }
    load_from_queue(&queue);
    while (count > 0) {
        pthread_join(helpers[--count], NULL);
    }
    cairn_give_back_memory();
}

static bool load_kept_worlds(cairn_host *host, cairn_error *error)
{
    cairn_world_names names = {0};
    const bool is_listed = cairn_state_dir_list(host->settings.state_dir, &names, error);
    pthread_mutex_lock(&host->lock);
    for (uint32_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i].text, CAIRN_DEFAULT_WORLD) != 0) {
            cairn_registry_add(host, names.items[i].text);
        }
    }
    pthread_mutex_unlock(&host->lock);
    cairn_array_free(&names);
    load_in_parallel(host);
    return is_listed;
}

static bool start_syncer(cairn_host *host, cairn_error *error)
{
    cairn_raise_descriptor_limit(); /* each journal has a file open */
    cairn_syncer *syncer = cairn_syncer_create(host->log, error);
    host->syncer = host->main->hosted.journal_config.syncer = syncer;
    return syncer != NULL;
}

bool cairn_host_load(cairn_host *host, cairn_error *error)
{
    const cairn_host_settings *settings = &host->settings;
    return cairn_scene_dir_check(settings->scene_dir, error) &&
           (!(settings->state || settings->state_dir) || start_syncer(host, error)) &&
           (!settings->state || cairn_state_lock_take(&host->state_lock, settings->state, error)) &&
           (!settings->state_dir || take_state_dir(host, error)) &&
           cairn_load_world(&host->main->hosted, NULL, host->main->epoch, error) &&
           (!settings->state_dir || host->shares_state_dir || load_kept_worlds(host, error));
}

static bool keeps_journal(const cairn_host_entry *entry)
{
    return entry->hosted.world && entry->hosted.journal;
}

uint32_t cairn_host_count_journals(const cairn_host *host)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < host->entries.count; i++) {
        count += keeps_journal(host->entries.items[i]);
    }
    return count;
}

bool cairn_host_start(cairn_host *host, cairn_service *service, cairn_error *error)
{
    const bool uses_disk = host->settings.state || host->settings.state_dir;
    host->service = service;
    if (!(host->pool = cairn_scheduler_start("cairn-world", host->settings.world_threads, error)) ||
        (uses_disk && !(host->disk = cairn_scheduler_start("cairn-disk", DISK_THREADS, error)))) {
        return false;
    }
    pthread_mutex_lock(&host->lock); /* so that no hello finds only some of them */
    for (uint32_t i = 0; i < host->entries.count; i++) {
        cairn_host_entry *entry = host->entries.items[i];
        entry->reserves_file = keeps_journal(entry);
        if (entry->hosted.world) {
            cairn_lifecycle_begin(entry);
        }
        cairn_scheduler_add(host->pool, &entry->job, cairn_lifecycle_take_turn, CAIRN_JOB_MEDIUM);
    }
    pthread_mutex_unlock(&host->lock);
    return true;
}

static bool save_all(const cairn_host *host)
{
    bool is_saved = true;
    for (uint32_t i = 0; i < host->entries.count; i++) {
        if (is_open(host->entries.items[i])) {
            cairn_checkpoint_scheduler_begin_final(&host->entries.items[i]->runner.checkpoints);
        }
    }
    for (uint32_t i = 0; i < host->entries.count; i++) {
        cairn_host_entry *entry = host->entries.items[i];
        cairn_error error;
        if (entry->phase == CAIRN_WORLD_RUNNING &&
            !cairn_checkpoint_scheduler_settle(&entry->runner.checkpoints, &error)) {
            cairn_log_error(entry->hosted.log, "%s", error.message);
            is_saved = false;
        }
    }
    return is_saved;
}

bool cairn_host_stop(cairn_host *host, const char *cause)
{
    pthread_mutex_lock(&host->lock);
    host->is_stopping = true; /* so the entries change no more once the turns have ended */
    pthread_mutex_unlock(&host->lock);
    cairn_scheduler_stop(host->pool);
    for (uint32_t i = 0; i < host->entries.count; i++) {
        cairn_host_entry *entry = host->entries.items[i];
        cairn_lifecycle_cut_short(entry);
        if (is_open(entry)) {
            cairn_runner_rouse(&entry->runner);
            cairn_runner_serve_commands(&entry->runner);
        }
    }
    cairn_log_info(host->log, "stopping on %s, at tick %" PRIu64, cause,
                   cairn_world_get_figures(host->main->hosted.world).tick);
    return save_all(host);
}

void cairn_host_destroy(cairn_host *host)
{
    if (!host) {
        return;
    }
    cairn_scheduler_destroy(host->pool);
    for (uint32_t i = 0; i < host->entries.count; i++) {
        cairn_host_entry_destroy(host->entries.items[i], NULL);
    }
    cairn_scheduler_destroy(host->disk);
    cairn_syncer_destroy(host->syncer);
    cairn_array_free(&host->entries);
    cairn_state_lock_release(&host->state_lock);
    cairn_state_lock_release(&host->state_dir_lock);
    pthread_mutex_destroy(&host->lock);
    free(host);
}

bool cairn_host_is_ticking(const cairn_host *host)
{
    return host->main->hosted.stats.next_due != 0;
}

bool cairn_host_is_stuck(const cairn_host *host)
{
    return cairn_stats_is_stuck(&host->main->hosted.stats, host->settings.health_timeout,
                                cairn_monotonic_seconds());
}
