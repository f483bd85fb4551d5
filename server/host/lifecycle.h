/* A world's job: it loads, runs and closes in its own turns, so none of those can overlap. */
#pragma once

#include "server/host/registry.h"

/* Starts a world that is loaded. Its job is the caller's to add, if it has none. */
void cairn_lifecycle_begin(cairn_host_entry *entry);

cairn_job_turn cairn_lifecycle_take_turn;

/* For a host that is stopping: ends an opening or a closing that has yet to have its turn. */
void cairn_lifecycle_cut_short(cairn_host_entry *entry);

static inline void cairn_host_callback_call(cairn_host_callback callback,
                                            const cairn_error *failure)
{
    if (callback.call) {
        callback.call(callback.context, failure);
    }
}
