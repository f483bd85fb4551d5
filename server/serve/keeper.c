#include "server/serve/keeper.h"

#include "common/os/clock.h"

enum {
    /* Bodies and joints from which a fork is quicker than a copy. */
    LARGE_WORLD = 5000
};

/* Seconds. A capture that takes longer shows that the world is large in some other way. */
static const double LONG_CAPTURE = 0.01;

static void capture(cairn_keeper *keeper)
{
    cairn_stage *stage = keeper->stage;
    const double began = cairn_monotonic_seconds();
    const bool is_large =
        keeper->was_slow || stage->vitals.bodies + stage->vitals.joints >= LARGE_WORLD;
    if (!is_large ||
        !cairn_forked_save_start(&keeper->forked, stage->world, stage->settings.state)) {
        keeper->checkpoint = cairn_checkpoint_capture(stage->world, CAIRN_CHECKPOINT_RUNNING);
    }
    const double seconds = cairn_monotonic_seconds() - began;
    keeper->was_slow |= seconds > LONG_CAPTURE;
    cairn_duration_metric_add(&stage->vitals.capture_time, seconds);
}

static void write_checkpoint(uv_work_t *work)
{
    cairn_keeper *keeper = work->data;
    const char *path = keeper->stage->settings.state;
    keeper->is_saved = keeper->checkpoint
                           ? cairn_checkpoint_write(keeper->checkpoint, path, &keeper->error)
                           : cairn_forked_save_finish(&keeper->forked, &keeper->error);
    cairn_checkpoint_free(keeper->checkpoint);
    keeper->checkpoint = NULL;
}

static void report_checkpoint(uv_work_t *work, int status)
{
    (void)status;
    cairn_keeper *keeper = work->data;
    cairn_stage *stage = keeper->stage;
    keeper->is_writing = false;
    if (keeper->is_saved) {
        stage->vitals.checkpoints++;
        stage->vitals.checkpoint_unix_time = cairn_unix_seconds();
        cairn_log_write(stage->log, keeper->has_failed ? CAIRN_LOG_INFO : CAIRN_LOG_DEBUG,
                        "wrote a checkpoint to %s", stage->settings.state);
    } else {
        stage->vitals.failed_checkpoints++;
        cairn_log_limited(stage->log, &keeper->failure_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_ERROR, "a checkpoint failed, and the world goes on: %s",
                          keeper->error.message);
    }
    keeper->has_failed = !keeper->is_saved;
}

void cairn_keeper_tend(cairn_keeper *keeper, uv_loop_t *loop, uint64_t version, double now)
{
    cairn_stage *stage = keeper->stage;
    if (!stage->settings.state || keeper->is_writing || now < keeper->next_at ||
        (keeper->is_saved && keeper->saved_version == version)) {
        return;
    }
    keeper->next_at = now + stage->settings.checkpoint_interval;
    keeper->saved_version = version;
    keeper->is_writing = true;
    capture(keeper);
    keeper->work.data = keeper;
    uv_queue_work(loop, &keeper->work, write_checkpoint, report_checkpoint);
}

bool cairn_keeper_finish(const cairn_stage *stage, cairn_error *error)
{
    if (!stage->settings.state) {
        return true;
    }
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(stage->world, CAIRN_CHECKPOINT_FINAL);
    const bool is_written = cairn_checkpoint_write(checkpoint, stage->settings.state, error);
    cairn_checkpoint_free(checkpoint);
    if (!is_written) {
        cairn_error_prefix(error, "the last checkpoint failed: ");
    }
    return is_written;
}
