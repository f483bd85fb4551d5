#include "server/serve/checkpoint_scheduler.h"

#include "common/os/clock.h"

/* Bodies and joints from which a fork is quicker than a copy. */
static const uint32_t LARGE_WORLD = 5000;

/* Seconds. A capture that takes longer shows that the world is large in some other way. */
static const double LONG_CAPTURE = 0.01;

static void capture(cairn_checkpoint_scheduler *scheduler)
{
    cairn_server_context *server = scheduler->server;
    const double began = cairn_monotonic_seconds();
    const bool is_large =
        scheduler->was_slow || server->stats.bodies + server->stats.joints >= LARGE_WORLD;
    if (!is_large ||
        !cairn_checkpoint_fork_start(&scheduler->forked, server->world, server->settings.state)) {
        scheduler->checkpoint = cairn_checkpoint_capture(server->world, CAIRN_CHECKPOINT_RUNNING);
    }
    const double seconds = cairn_monotonic_seconds() - began;
    scheduler->was_slow |= seconds > LONG_CAPTURE;
    cairn_duration_metric_add(&server->stats.capture_time, seconds);
}

static void write_checkpoint(uv_work_t *work)
{
    cairn_checkpoint_scheduler *scheduler = work->data;
    const char *path = scheduler->server->settings.state;
    scheduler->is_saved =
        scheduler->checkpoint
            ? cairn_checkpoint_write(scheduler->checkpoint, path, &scheduler->error)
            : cairn_checkpoint_fork_finish(&scheduler->forked, &scheduler->error);
    cairn_checkpoint_free(scheduler->checkpoint);
    scheduler->checkpoint = NULL;
}

static void report_checkpoint(uv_work_t *work, int status)
{
    (void)status;
    cairn_checkpoint_scheduler *scheduler = work->data;
    cairn_server_context *server = scheduler->server;
    scheduler->is_writing = false;
    if (scheduler->is_saved) {
        server->stats.checkpoints++;
        server->stats.checkpoint_unix_time = cairn_unix_seconds();
        cairn_log_write(server->log, scheduler->has_failed ? CAIRN_LOG_INFO : CAIRN_LOG_DEBUG,
                        "wrote a checkpoint to %s", server->settings.state);
    } else {
        server->stats.failed_checkpoints++;
        cairn_log_limited(server->log, &scheduler->failure_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_ERROR, "a checkpoint failed, and the world goes on: %s",
                          scheduler->error.message);
    }
    scheduler->has_failed = !scheduler->is_saved;
}

void cairn_checkpoint_scheduler_poll(cairn_checkpoint_scheduler *scheduler, uv_loop_t *loop,
                                     uint64_t version, double now)
{
    cairn_server_context *server = scheduler->server;
    if (!server->settings.state || scheduler->is_writing || now < scheduler->next_at ||
        (scheduler->is_saved && scheduler->saved_version == version)) {
        return;
    }
    scheduler->next_at = now + server->settings.checkpoint_interval;
    scheduler->saved_version = version;
    scheduler->is_writing = true;
    capture(scheduler);
    scheduler->work.data = scheduler;
    uv_queue_work(loop, &scheduler->work, write_checkpoint, report_checkpoint);
}

bool cairn_checkpoint_save_final(const cairn_server_context *server, cairn_error *error)
{
    if (!server->settings.state) {
        return true;
    }
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(server->world, CAIRN_CHECKPOINT_FINAL);
    const bool is_written = cairn_checkpoint_write(checkpoint, server->settings.state, error);
    cairn_checkpoint_free(checkpoint);
    if (!is_written) {
        cairn_error_prefix(error, "the last checkpoint failed: ");
    }
    return is_written;
}
