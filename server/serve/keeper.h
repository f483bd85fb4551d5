/* Keeps --state up to date. The world's thread only copies a small world, for another thread
 * to write, or forks for a large one. */
#pragma once

#include "server/serve/forked_save.h"
#include "server/serve/stage.h"
#include "server/world/checkpoint.h"

typedef struct cairn_keeper {
    cairn_stage *stage;
    double next_at;
    uint64_t saved_version;
    bool was_slow;   /* a capture took long */
    bool has_failed; /* the last write */
    cairn_log_limiter failure_lines;

    bool is_writing; /* while it is, the rest belongs to the writing thread */
    uv_work_t work;
    cairn_checkpoint *checkpoint; /* NULL if a child does the writing */
    cairn_forked_save forked;
    bool is_saved; /* as of `saved_version` */
    cairn_error error;
} cairn_keeper;

/* Starts a checkpoint if one is due and the last is done. `version` changes when the world does.
 * The loop goes on until the write has ended. Does nothing without --state. */
void cairn_keeper_tend(cairn_keeper *keeper, uv_loop_t *loop, uint64_t version, double now);

/* Writes the last checkpoint, on this thread, once the world's has ended. True without --state. */
bool cairn_keeper_finish(const cairn_stage *stage, cairn_error *error);
