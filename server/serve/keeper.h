/* Keeps --state up to date. The world's thread only captures: the writing is done on another. */
#pragma once

#include "server/serve/stage.h"
#include "server/world/checkpoint.h"

typedef struct cairn_keeper {
    cairn_stage *stage;
    double next_at;
    uint64_t saved_version;
    bool is_saved; /* as of `saved_version` */
    cairn_log_limiter failure_lines;

    /* The write under way, if `checkpoint` is not NULL. */
    uv_work_t work;
    cairn_checkpoint *checkpoint;
    cairn_error error;
    bool has_failed;
} cairn_keeper;

/* Fails if a checkpoint could never be written there. */
bool cairn_keeper_check_path(const char *path, cairn_error *error);

/* Starts a checkpoint if one is due and the last is done. `version` changes when the world does.
 * The loop goes on until the write has ended. Does nothing without --state. */
void cairn_keeper_tend(cairn_keeper *keeper, uv_loop_t *loop, uint64_t version, double now);

/* Writes the last checkpoint, on this thread, once the world's has ended. True without --state. */
bool cairn_keeper_finish(const cairn_stage *stage, cairn_error *error);
