/* Checkpoints: a world saved to a file, from which it resumes bit for bit. In checkpoint/,
 * capture.c serialises a world, file.c writes it to disk, and restore.c reads it back. */
#pragma once

#include "server/world/world.h"

/* A captured world. It shares nothing that changes, so any thread may write and free it. */
typedef struct cairn_checkpoint cairn_checkpoint;

typedef enum cairn_checkpoint_kind {
    CAIRN_CHECKPOINT_RUNNING, /* the world goes on, so restoring this starts a new epoch */
    CAIRN_CHECKPOINT_FINAL,   /* nothing follows, so this file, but no copy, keeps the epoch */
} cairn_checkpoint_kind;

/* O(size of the world). Like the writer, it uses no thread or lock, so a forked child may call it.
 */
cairn_checkpoint *cairn_checkpoint_capture(const cairn_world *world, cairn_checkpoint_kind kind);

/* Writes `path`.tmp, syncs it, and renames it to `path`. On failure `path` is as it was. A
 * symbolic link is followed first. */
bool cairn_checkpoint_write(const cairn_checkpoint *checkpoint, const char *path,
                            cairn_error *error);

/* Fails if writing to `path` would replace anything but a checkpoint or an empty file. */
bool cairn_checkpoint_may_replace(const char *path, cairn_error *error);

void cairn_checkpoint_free(cairn_checkpoint *checkpoint);

/* Restores the world in `path`, without its clients. NULL on failure: `not_found` if there is no
 * such file. After any other error, such as a damaged or newer file, the caller must not write
 * there. The epoch of a final checkpoint goes on, so replace the file before the world is shown. */
cairn_world *cairn_checkpoint_resume(const char *path, const cairn_world_config *config,
                                     cairn_error *error);

/* Restores from a file's content, which need not be trusted. The caller decides on a new epoch. */
cairn_world *cairn_checkpoint_restore(cairn_bytes file, const cairn_world_config *config,
                                      cairn_error *error);
