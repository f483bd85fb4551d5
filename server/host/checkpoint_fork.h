/* Writes a checkpoint in a child process. Even copying a large world would stall it, whereas a fork
 * copies only its page tables. The child dies with the thread that started it, so none outlives a
 * killed server to overwrite the file of the next. */
#pragma once

#include "server/world/world.h"

#include <sys/types.h>

/* Zeroed while no child runs. */
typedef struct cairn_checkpoint_fork {
    pid_t child;
    cairn_error *outcome; /* in memory that the child shares */
} cairn_checkpoint_fork;

/* In the world's turn. False if the system will not fork. */
bool cairn_checkpoint_fork_start(cairn_checkpoint_fork *save, const cairn_world *world,
                                 const char *path);

/* Waits for the child's end, on any thread. */
bool cairn_checkpoint_fork_finish(cairn_checkpoint_fork *save, cairn_error *error);
