/* Threads that share loops with their caller. A loop never waits for a thread that has not started
 * on it, so a busy machine slows the work but does not stall it. */
#pragma once

#include "common/error.h"

#include <stdint.h>

typedef struct cairn_workers cairn_workers;

/* Does items [begin, end). `worker` is below the count of threads, and no two calls that run at
 * once share it. */
typedef void cairn_task(void *context, uint32_t begin, uint32_t end, uint32_t worker);

/* `threads` counts the caller's. */
cairn_workers *cairn_workers_create(uint32_t threads, cairn_error *error);
void cairn_workers_destroy(cairn_workers *workers);

/* Does `count` items from `first` on, in pieces of about `grain`, and returns when all are done.
 * With NULL for `workers`, the caller does them alone. */
void cairn_workers_run_from(cairn_workers *workers, cairn_task *task, void *context, uint32_t first,
                            uint32_t count, uint32_t grain);

static inline void cairn_workers_run(cairn_workers *workers, cairn_task *task, void *context,
                                     uint32_t count, uint32_t grain)
{
    cairn_workers_run_from(workers, task, context, 0, count, grain);
}

/* After a loop the threads spin briefly for the next. This sends them to sleep at once. */
void cairn_workers_rest(cairn_workers *workers);
