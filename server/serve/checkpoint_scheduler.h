/* Decides when the --state checkpoint is written, and keeps the writing off the world's thread. A
 * small world is copied, and written on libuv's thread pool. A large one is written by a forked
 * child. Both call cairn_checkpoint_write, in server/world/checkpoint/file.c. */
#pragma once

#include "server/serve/checkpoint_fork.h"
#include "server/serve/context.h"
#include "server/world/checkpoint.h"

typedef struct cairn_checkpoint_scheduler {
    cairn_server_context *server;
    double next_at; /* on the monotonic clock */
    uint64_t saved_version;
    bool was_slow;   /* a copy took over LONG_CAPTURE, so fork from now on */
    bool has_failed; /* the previous write did */
    cairn_log_limiter failure_lines;

    bool is_writing; /* while set, the members below belong to the pool's thread */
    uv_work_t work;
    cairn_checkpoint *checkpoint; /* NULL if a child does the writing */
    cairn_checkpoint_fork forked;
    bool is_saved; /* as of `saved_version` */
    cairn_error error;
} cairn_checkpoint_scheduler;

/* Starts a checkpoint if one is due and the last is done. `version` changes when the world does.
 * The libuv loop stays alive until the write ends. Does nothing without --state. */
void cairn_checkpoint_scheduler_poll(cairn_checkpoint_scheduler *scheduler, uv_loop_t *loop,
                                     uint64_t version, double now);

/* Writes the shutdown checkpoint, once the world's thread has stopped. True without --state. */
bool cairn_checkpoint_save_final(const cairn_server_context *server, cairn_error *error);
