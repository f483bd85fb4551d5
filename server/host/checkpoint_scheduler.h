/* Decides when a world's checkpoint is written, and keeps the writing out of its turns. A small
 * world is copied, and written on a thread for the disk. A large one is written by a forked child.
 * Both call cairn_checkpoint_write, in server/world/checkpoint/file.c. For a world that is not
 * kept, it does nothing. */
#pragma once

#include "server/host/checkpoint_fork.h"
#include "server/host/hosted_world.h"
#include "server/host/scheduler.h"
#include "server/world/checkpoint.h"

#include <pthread.h>

typedef struct cairn_checkpoint_scheduler {
    cairn_hosted_world *hosted;
    cairn_scheduler *disk;
    double next_at;         /* on the monotonic clock */
    double stepped_at_last; /* seconds that all steps before the last checkpoint took */
    bool was_slow;          /* a copy took over LONG_CAPTURE, so fork from now on */

    pthread_mutex_t lock; /* with `written`, for those who wait for a write */
    pthread_cond_t written;
    _Atomic bool is_writing; /* while set, the members below belong to the disk's thread */
    cairn_job job;
    const char *path;             /* the journal's */
    cairn_checkpoint *checkpoint; /* NULL if a child does the writing */
    cairn_checkpoint_fork forked;
    bool is_final;
    bool is_saved;
    bool has_failed; /* the last write did */
    cairn_error error;
    cairn_log_limiter failure_lines;
} cairn_checkpoint_scheduler;

void cairn_checkpoint_scheduler_init(cairn_checkpoint_scheduler *scheduler,
                                     cairn_hosted_world *hosted, cairn_scheduler *disk);

/* Waits for a write that is under way. */
void cairn_checkpoint_scheduler_free(cairn_checkpoint_scheduler *scheduler);

/* Starts a checkpoint if one is due and the last is done. */
void cairn_checkpoint_scheduler_poll(cairn_checkpoint_scheduler *scheduler, double now);

/* Starts the checkpoint after which the world takes no more turns here. */
void cairn_checkpoint_scheduler_begin_final(cairn_checkpoint_scheduler *scheduler);

/* Waits for a write that is under way. False if that was the final one, and it failed. */
bool cairn_checkpoint_scheduler_settle(cairn_checkpoint_scheduler *scheduler, cairn_error *error);
