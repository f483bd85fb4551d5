/* The thread of a name's lookup, which a library may have to leave running. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Its owner sets the first two, and keeps it in place until `run` has been called. */
typedef struct cairn_lookup_thread {
    void *(*run)(void *argument);
    void *argument;
    uintptr_t handle;
} cairn_lookup_thread;

bool cairn_lookup_thread_start(cairn_lookup_thread *thread);

/* One of these two ends its use. The second does not wait, and keeps this code loaded for good. */
void cairn_lookup_thread_join(const cairn_lookup_thread *thread);
void cairn_lookup_thread_abandon(const cairn_lookup_thread *thread);
