/* Writes a checkpoint in a child process. Even copying a large world would stall it, whereas a fork
 * copies only its page tables. The child dies with the thread that started it, so none outlives a
 * killed server to overwrite the file of the next. */
#pragma once

#include "server/world/world.h"

#include <sys/types.h>

/* A zeroed one is not under way. */
typedef struct cairn_forked_save {
    pid_t child;
    cairn_error *outcome; /* in memory that the child shares */
} cairn_forked_save;

/* On the world's thread. False if the system will not fork. */
bool cairn_forked_save_start(cairn_forked_save *save, const cairn_world *world, const char *path);

/* Waits for the child's end, on any thread. */
bool cairn_forked_save_finish(cairn_forked_save *save, cairn_error *error);
