#include "server/serve/keeper.h"

#include "common/clock.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

bool cairn_keeper_check_path(const char *path, cairn_error *error)
{
    char *copy = cairn_duplicate(path, strlen(path) + 1);
    const char *folder = dirname(copy);
    const bool is_writable = access(folder, W_OK | X_OK) == 0;
    if (!is_writable) {
        cairn_error_set(error, CAIRN_ERROR_IO, "--state %s: cannot write in %s: %s", path, folder,
                        strerror(errno));
    }
    free(copy);
    return is_writable;
}

static void write_checkpoint(uv_work_t *work)
{
    cairn_keeper *keeper = work->data;
    if (cairn_checkpoint_write(keeper->checkpoint, keeper->stage->settings.state, &keeper->error)) {
        keeper->error.code = CAIRN_ERROR_NONE;
    }
    cairn_checkpoint_free(keeper->checkpoint);
}

static void report_checkpoint(uv_work_t *work, int status)
{
    (void)status;
    cairn_keeper *keeper = work->data;
    cairn_stage *stage = keeper->stage;
    keeper->checkpoint = NULL;
    keeper->is_saved = keeper->error.code == CAIRN_ERROR_NONE;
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
    if (!stage->settings.state || keeper->checkpoint || now < keeper->next_at ||
        (keeper->is_saved && keeper->saved_version == version)) {
        return;
    }
    keeper->next_at = now + stage->settings.checkpoint_interval;
    keeper->saved_version = version;
    keeper->checkpoint = cairn_checkpoint_capture(stage->world, CAIRN_CHECKPOINT_RUNNING);
    cairn_duration_metric_add(&stage->vitals.capture_time, cairn_monotonic_seconds() - now);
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
