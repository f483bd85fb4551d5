/* Fencing on a shared volume. A world belongs to whoever named the one folder in FILE.owner: its
 * generation, and a random suffix. A takeover renames that folder, which is atomic.
 *
 * The owner reaches the world's files only by way of it, as FILE.owner/7-1f3a/../../FILE. So once
 * it has lost the world, it can create, replace or remove nothing, wherever it was frozen. */
#pragma once

#include "common/containers/buffer.h"

/* A zeroed one fences nothing, and is always current. */
typedef struct cairn_generation {
    uint64_t number; /* from 1 */
    cairn_buffer folder;
} cairn_generation;

/* Takes the world whose checkpoint is at `path`. `fenced_path` gets that path, via the folder. */
bool cairn_generation_raise(cairn_generation *generation, const char *path,
                            cairn_buffer *fenced_path, cairn_error *error);

/* False too if the volume cannot say. */
bool cairn_generation_is_current(const cairn_generation *generation);

/* Leaves the world with no owner, once its files are gone. */
void cairn_generation_erase(const cairn_generation *generation);
