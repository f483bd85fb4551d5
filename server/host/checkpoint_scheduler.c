#include "server/host/checkpoint_scheduler.h"

#include "common/containers/list.h"
#include "common/os/clock.h"

/* Bodies and joints from which a fork is quicker than a copy. */
static const uint32_t LARGE_WORLD = 5000;

/* Seconds. A capture that takes longer shows that the world is large in some other way. */
static const double LONG_CAPTURE = 0.01;

static void capture(cairn_checkpoint_scheduler *scheduler)
{
    cairn_hosted_world *hosted = scheduler->hosted;
    const double began = cairn_monotonic_seconds();
    scheduler->path = cairn_journal_begin_checkpoint(hosted->journal);
    const bool is_large =
        scheduler->was_slow || hosted->stats.bodies + hosted->stats.joints >= LARGE_WORLD;
    if (!is_large ||
        !cairn_checkpoint_fork_start(&scheduler->forked, hosted->world, scheduler->path)) {
        scheduler->checkpoint = cairn_checkpoint_capture(hosted->world, CAIRN_CHECKPOINT_RUNNING);
    }
    const double seconds = cairn_monotonic_seconds() - began;
    scheduler->was_slow |= seconds > LONG_CAPTURE;
    cairn_duration_metric_add(&hosted->stats.capture_time, seconds);
}

static void write_checkpoint(cairn_checkpoint_scheduler *scheduler)
{
    scheduler->is_saved =
        scheduler->checkpoint
            ? cairn_checkpoint_write(scheduler->checkpoint, scheduler->path, &scheduler->error)
            : cairn_checkpoint_fork_finish(&scheduler->forked, &scheduler->error);
    cairn_checkpoint_free(scheduler->checkpoint);
    scheduler->checkpoint = NULL;
    if (scheduler->is_saved) {
        cairn_journal_end_checkpoint(scheduler->hosted->journal);
    }
}

static void report_checkpoint(cairn_checkpoint_scheduler *scheduler)
{
    cairn_hosted_world *hosted = scheduler->hosted;
    if (scheduler->is_saved) {
        hosted->stats.checkpoints++;
        hosted->stats.checkpoint_unix_time = cairn_unix_seconds();
        cairn_log_write(hosted->log, scheduler->has_failed ? CAIRN_LOG_INFO : CAIRN_LOG_DEBUG,
                        "wrote a checkpoint to %s", hosted->state_path);
    } else {
        hosted->stats.failed_checkpoints++;
        cairn_log_limited(hosted->log, &scheduler->failure_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_ERROR, "a checkpoint failed, and the world goes on: %s",
                          scheduler->error.message);
    }
    scheduler->has_failed = !scheduler->is_saved;
}

static cairn_job_plan write_and_report(cairn_job *job)
{
    cairn_checkpoint_scheduler *scheduler =
        CAIRN_CONTAINER_OF(job, cairn_checkpoint_scheduler, job);
    if (scheduler->is_final) {
        scheduler->is_saved = cairn_journal_finish(scheduler->hosted->journal, &scheduler->error);
    } else {
        write_checkpoint(scheduler);
        report_checkpoint(scheduler);
    }
    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_writing = false;
    pthread_cond_signal(&scheduler->written);
    pthread_mutex_unlock(&scheduler->lock);
    return (cairn_job_plan){.is_finished = true};
}

static void begin_write(cairn_checkpoint_scheduler *scheduler)
{
    scheduler->is_writing = true;
    cairn_scheduler_add(scheduler->disk, &scheduler->job, write_and_report, CAIRN_JOB_SHORT);
}

static void await_write(cairn_checkpoint_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    while (scheduler->is_writing) {
        pthread_cond_wait(&scheduler->written, &scheduler->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

/* Its loading has just written a checkpoint, or tried to. */
void cairn_checkpoint_scheduler_init(cairn_checkpoint_scheduler *scheduler,
                                     cairn_hosted_world *hosted, cairn_scheduler *disk)
{
    *scheduler = (cairn_checkpoint_scheduler){.hosted = hosted,
                                              .disk = disk,
                                              .next_at = cairn_monotonic_seconds() +
                                                         hosted->settings->checkpoint_interval,
                                              .has_failed = hosted->stats.failed_checkpoints > 0};
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->written, NULL);
}

void cairn_checkpoint_scheduler_free(cairn_checkpoint_scheduler *scheduler)
{
    await_write(scheduler);
    pthread_cond_destroy(&scheduler->written);
    pthread_mutex_destroy(&scheduler->lock);
}

void cairn_checkpoint_scheduler_poll(cairn_checkpoint_scheduler *scheduler, double now)
{
    const cairn_hosted_world *hosted = scheduler->hosted;
    const double stepped = 1e-9 * (double)hosted->stats.step_time.nanoseconds;
    const double max_replay = hosted->settings->max_replay;
    const bool is_due = now >= scheduler->next_at ||
                        (max_replay > 0 && stepped - scheduler->stepped_at_last >= max_replay);
    if (!hosted->journal || scheduler->is_writing || !is_due ||
        !cairn_journal_wants_checkpoint(hosted->journal)) {
        return;
    }
    scheduler->next_at = now + hosted->settings->checkpoint_interval;
    scheduler->stepped_at_last = stepped;
    capture(scheduler);
    begin_write(scheduler);
}

void cairn_checkpoint_scheduler_begin_final(cairn_checkpoint_scheduler *scheduler)
{
    if (scheduler->hosted->journal) {
        await_write(scheduler);
        scheduler->is_final = true;
        begin_write(scheduler);
    }
}

bool cairn_checkpoint_scheduler_settle(cairn_checkpoint_scheduler *scheduler, cairn_error *error)
{
    await_write(scheduler);
    return !scheduler->is_final || scheduler->is_saved ||
           cairn_fail(error, scheduler->error.code, "the last checkpoint failed: %s",
                      scheduler->error.message);
}
