/* Checkpoints: a world in a file, from which it goes on bit for bit as if never stopped. */
#pragma once

#include "server/world/world.h"

/* A captured world. It shares nothing that changes, so any thread may write and free it. */
typedef struct cairn_checkpoint cairn_checkpoint;

typedef enum cairn_checkpoint_kind {
    CAIRN_CHECKPOINT_RUNNING, /* the world goes on, so restoring this starts a new epoch */
    CAIRN_CHECKPOINT_FINAL,   /* nothing follows, so restoring this keeps the epoch */
} cairn_checkpoint_kind;

/* Takes time as the size of the world. It and the writer use no threads or locks, so a forked child
 * may call them. */
cairn_checkpoint *cairn_checkpoint_capture(const cairn_world *world, cairn_checkpoint_kind kind);

/* Writes `path`.tmp, syncs it, and renames it to `path`. On failure `path` is as it was. A
 * symbolic link is followed first. */
bool cairn_checkpoint_write(const cairn_checkpoint *checkpoint, const char *path,
                            cairn_error *error);

/* Fails if writing to `path` would replace anything but a checkpoint or an empty file. */
bool cairn_checkpoint_may_replace(const char *path, cairn_error *error);

void cairn_checkpoint_free(cairn_checkpoint *checkpoint);

/* Restores the world in `path`. Its clients count as having left. NULL on failure: the code is
 * `not_found` if there is no such file. With any other, such as for a damaged or a newer file, the
 * caller must not write to `path`. A final checkpoint is rewritten as a running one, so that a
 * crash after this cannot bring its epoch back. */
cairn_world *cairn_checkpoint_resume(const char *path, const cairn_world_config *config,
                                     cairn_error *error);

/* Restores from a checkpoint file's contents, which need not be trusted. */
cairn_world *cairn_checkpoint_restore(cairn_bytes file, const cairn_world_config *config,
                                      cairn_error *error);
