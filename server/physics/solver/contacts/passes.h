/* The kernel's passes at the width being compiled. kernel.h says what each does. */
#pragma once

#include "server/physics/solver/contacts/batch.h"
#include "server/physics/support/prefetch.h"

cairn_task CAIRN_WIDE(cairn_contacts_prepare);
cairn_task CAIRN_WIDE(cairn_contacts_warm_start);
cairn_task CAIRN_WIDE(cairn_contacts_damp_rebound);
cairn_task CAIRN_WIDE(cairn_contacts_solve_first);
cairn_task CAIRN_WIDE(cairn_contacts_solve_second);
cairn_task CAIRN_WIDE(cairn_contacts_correct_positions);
cairn_task CAIRN_WIDE(cairn_contacts_keep_out);
cairn_task CAIRN_WIDE(cairn_contacts_store);
cairn_task CAIRN_WIDE(cairn_contacts_prepare_restitution);
cairn_task CAIRN_WIDE(cairn_contacts_solve_restitution);
cairn_task CAIRN_WIDE(cairn_contacts_finish_restitution);

/* One batch of a pass. */
typedef struct batch_job {
    cairn_solver_context *context;
    batch *batch;
    const cairn_constraint_ref *refs;
    size_t index;
} batch_job;

typedef void batch_work(batch_job job, int points);

/* Calls `work` with a constant count of points, so that each count gets code of its own. */
CAIRN_INLINE void for_each_batch(cairn_solver_context *context, uint32_t begin, uint32_t end,
                                 batch_work *work)
{
    for (size_t i = begin; i < end; i++) {
        const batch_job job = {context,
                               (batch *)(context->batches + context->batch_offsets.items[i]),
                               context->refs.items + i * CAIRN_LANES, i};
        const uint8_t points = context->batch_points.items[i];
        if (points == 1) {
            work(job, 1);
        } else if (points == 2) {
            work(job, 2);
        } else {
            work(job, CAIRN_MAX_MANIFOLD_POINTS);
        }
    }
}

/* Prefetches the contacts of the next batch. */
CAIRN_INLINE void prefetch_contacts(batch_job job)
{
    const cairn_constraint_ref *next = job.refs + CAIRN_LANES;
    if (next == job.context->refs.items + job.context->refs.count) {
        return;
    }
    const cairn_contact *all = job.context->physics->pairs.contacts.items;
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        cairn_prefetch(&all[next[lane].index == CAIRN_NO_INDEX ? 0 : next[lane].index],
                       sizeof *all);
    }
}

#define CAIRN_DEFINE_PASS(name, work)                                                              \
    void CAIRN_WIDE(name)(void *context, uint32_t begin, uint32_t end, uint32_t worker)            \
    {                                                                                              \
        (void)worker;                                                                              \
        for_each_batch(context, begin, end, work);                                                 \
    }
