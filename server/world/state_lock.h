/* An advisory lock (flock) that keeps two processes from writing one checkpoint. It is on
 * FILE.lock, since each checkpoint replaces FILE. The kernel releases it if the process is killed.
 */
#pragma once

#include "common/containers/buffer.h"

/* A zeroed one is not held. */
typedef struct cairn_state_lock {
    cairn_buffer path;
    int descriptor;
} cairn_state_lock;

/* Fails if another process holds it, or if no checkpoint could ever be written there. A full disk
 * is no reason not to start, so then it succeeds without the lock. */
bool cairn_state_lock_take(cairn_state_lock *lock, const char *state_path, cairn_error *error);

/* Removes its file. */
void cairn_state_lock_release(cairn_state_lock *lock);
