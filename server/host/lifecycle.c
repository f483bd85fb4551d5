#include "server/host/lifecycle.h"

#include "common/containers/list.h"
#include "common/os/clock.h"
#include "server/host/loading.h"
#include "server/host/publisher.h"

enum {
    BODIES_PER_TRIM = 5000 /* about 10 MiB of working memory */
};

static const double CONFIRM_INTERVAL = 0.5; /* seconds */

static const cairn_job_plan FINISHED = {.is_finished = true};

void cairn_lifecycle_begin(cairn_host_entry *entry)
{
    cairn_host *host = entry->host;
    entry->hosted.service = host->service;
    entry->runner =
        (cairn_runner){.hosted = &entry->hosted, .scheduler = host->pool, .job = &entry->job};
    cairn_runner_start(&entry->runner, host->disk);
    entry->phase = CAIRN_WORLD_RUNNING;
    host->counters.opened++;
}

static void unregister(cairn_host_entry *entry)
{
    pthread_mutex_lock(&entry->host->lock);
    cairn_registry_remove(entry);
    pthread_mutex_unlock(&entry->host->lock);
}

/* The heap keeps what small worlds free, in scattered pieces, unless it is asked for them. */
static void note_release(cairn_host *host, uint32_t bodies)
{
    if (atomic_fetch_add(&host->bodies_released, bodies) + bodies >= BODIES_PER_TRIM &&
        atomic_exchange(&host->bodies_released, 0) >= BODIES_PER_TRIM) {
        cairn_give_back_memory();
    }
}

static bool check_wanted(cairn_host_callback opened, cairn_error *error)
{
    return !opened.is_wanted || opened.is_wanted(opened.context) ||
           cairn_fail(error, CAIRN_ERROR_STALE, "the world is no longer this server's to open");
}

static cairn_job_plan load(cairn_host_entry *entry)
{
    cairn_error error;
    if (check_wanted(entry->opened, &error) &&
        cairn_load_world(&entry->hosted, entry->scene, entry->epoch, &error)) {
        cairn_lifecycle_begin(entry);
        cairn_host_callback_call(entry->opened, NULL);
        return cairn_runner_take_turn(&entry->runner);
    }
    unregister(entry);
    cairn_host_callback_call(entry->opened, &error);
    const cairn_world_closing *closing = entry->closing;
    if (closing) {
        cairn_host_callback_call(closing->done, &error);
    }
    cairn_host_entry_destroy(entry, NULL);
    return FINISHED;
}

static bool put_folder_away(cairn_host_entry *entry, cairn_closing_kind kind, cairn_error *error)
{
    const cairn_hosted_world *hosted = &entry->hosted;
    if (entry->phase == CAIRN_WORLD_RUNNING) {
        if (kind == CAIRN_CLOSE_AND_SAVE) {
            cairn_runner_rouse(&entry->runner);
            cairn_checkpoint_scheduler_begin_final(&entry->runner.checkpoints);
        }
        if (!cairn_checkpoint_scheduler_settle(&entry->runner.checkpoints, error)) {
            return false;
        }
    }
    return kind != CAIRN_CLOSE_AND_DELETE || !hosted->state_path ||
           cairn_erase_world(hosted, error);
}

static void call_off_closing(cairn_host_entry *entry, const cairn_error *failure)
{
    pthread_mutex_lock(&entry->host->lock);
    cairn_world_closing *closing = atomic_exchange(&entry->closing, NULL);
    pthread_mutex_unlock(&entry->host->lock);
    entry->is_winding_up = false;
    cairn_host_callback_call(closing->done, failure);
    free(closing);
}

static cairn_job_plan close_world(cairn_host_entry *entry)
{
    cairn_host *host = entry->host;
    const cairn_world_closing *closing = entry->closing;
    cairn_error error;
    const bool is_put_away = put_folder_away(entry, closing->kind, &error);
    if (!is_put_away) {
        cairn_log_error(entry->hosted.log, "%s", error.message);
    }
    if (!is_put_away && closing->kind == CAIRN_CLOSE_AND_DELETE) {
        call_off_closing(entry, &error);
        return (cairn_job_plan){.due = 0};
    }
    unregister(entry);
    host->counters.closed++;
    cairn_log_info(entry->hosted.log, "closed: %s", closing->cause.message);
    cairn_host_callback_call(closing->done, is_put_away ? NULL : &error);
    if (entry->hosted.route) {
        cairn_route_close(entry->hosted.route, &closing->cause);
    }
    const uint32_t bodies = entry->hosted.stats.bodies;
    cairn_host_entry_destroy(entry, host->service);
    note_release(host, bodies);
    return FINISHED;
}

/* It goes through the directory, as a client's remove_world would. */
static void check_time_to_live(cairn_host_entry *entry)
{
    cairn_host *host = entry->host;
    const double ttl = host->settings.world_ttl;
    if (ttl == 0 || entry->hosted.is_default || entry->has_expired ||
        cairn_monotonic_seconds() - entry->runner.had_client_at < ttl) {
        return;
    }
    entry->has_expired = true;
    host->counters.expired++;
    cairn_log_info(entry->hosted.log, "it has had no client for %g s (--world-ttl)", ttl);
    const cairn_admin_command removal = {.op = CAIRN_ADMIN_REMOVE, .world = entry->hosted.name};
    host->directory.perform(host->directory.context, cairn_duplicate(&removal, sizeof removal));
}

/* Its clients try again, and are then sent to the new owner. */
static void give_up(cairn_host_entry *entry)
{
    cairn_host *host = entry->host;
    cairn_world_closing closing = {.kind = CAIRN_CLOSE_UNSAVED};
    cairn_error_set(&closing.cause, CAIRN_ERROR_UNAVAILABLE, "another server has taken the world");
    pthread_mutex_lock(&host->lock);
    if (!entry->closing) {
        entry->closing = cairn_duplicate(&closing, sizeof closing);
    }
    pthread_mutex_unlock(&host->lock);
    if (host->directory.lost) {
        host->directory.lost(host->directory.context, entry->hosted.name.text);
    }
}

/* A paused world writes nothing, and so would never learn that it has been taken. */
static void confirm_ownership(cairn_host_entry *entry)
{
    const double now = cairn_monotonic_seconds();
    if (entry->hosted.journal_config.mode.is_fenced &&
        now - entry->confirmed_at >= CONFIRM_INTERVAL) {
        entry->confirmed_at = now;
        cairn_publish_confirm(&entry->hosted);
    }
}

cairn_job_plan cairn_lifecycle_take_turn(cairn_job *job)
{
    cairn_host_entry *entry = CAIRN_CONTAINER_OF(job, cairn_host_entry, job);
    if (entry->phase == CAIRN_WORLD_LOADING) {
        cairn_job_plan plan = load(entry);
        plan.due = !plan.is_finished && entry->closing ? 0 : plan.due;
        return plan;
    }
    if (entry->is_winding_up) {
        return close_world(entry);
    }
    if (entry->closing) { /* it may wait for the disk */
        entry->is_winding_up = true;
        return (cairn_job_plan){.due = 0, .at_least = CAIRN_JOB_MEDIUM};
    }
    if (entry->phase == CAIRN_WORLD_DAMAGED) {
        return (cairn_job_plan){.due = INFINITY};
    }
    confirm_ownership(entry);
    const bool was_awake = entry->has_moved;
    const cairn_job_plan plan = cairn_runner_take_turn(&entry->runner);
    entry->has_moved = !entry->runner.is_dozing && (was_awake || entry->hosted.stats.awake > 0);
    if (was_awake && entry->runner.is_dozing) {
        note_release(entry->host, entry->hosted.stats.bodies);
    }
    if (entry->hosted.is_lost) {
        give_up(entry);
        return (cairn_job_plan){.due = 0};
    }
    check_time_to_live(entry);
    return plan;
}

void cairn_lifecycle_cut_short(cairn_host_entry *entry)
{
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_UNAVAILABLE, "the server is stopping");
    if (entry->phase == CAIRN_WORLD_LOADING) {
        cairn_host_callback_call(entry->opened, &error);
        entry->opened = (cairn_host_callback){0};
    }
    const cairn_world_closing *closing = entry->closing;
    if (closing && closing->kind == CAIRN_CLOSE_UNSAVED) {
        cairn_host_callback_call(closing->done, NULL);
    } else if (closing) {
        call_off_closing(entry, &error);
    }
}
