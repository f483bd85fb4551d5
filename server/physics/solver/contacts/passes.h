/* The kernel's passes at the width being compiled. kernel.h says what each does. */
#pragma once

#include "server/physics/solver/contacts/batch.h"
#include "server/physics/support/prefetch.h"

#define CAIRN_JOIN(name, width) name##_##width
#define CAIRN_AT_WIDTH(name, width) CAIRN_JOIN(name, width)
#define CAIRN_WIDE(name) CAIRN_AT_WIDTH(name, CAIRN_LANES)

cairn_task CAIRN_WIDE(cairn_contacts_prepare);
cairn_task CAIRN_WIDE(cairn_contacts_warm_start);
cairn_task CAIRN_WIDE(cairn_contacts_calm);
cairn_task CAIRN_WIDE(cairn_contacts_solve);
cairn_task CAIRN_WIDE(cairn_contacts_conclude);
cairn_task CAIRN_WIDE(cairn_contacts_push_out);
cairn_task CAIRN_WIDE(cairn_contacts_store);
cairn_task CAIRN_WIDE(cairn_contacts_aim_bounce);
cairn_task CAIRN_WIDE(cairn_contacts_bounce);
cairn_task CAIRN_WIDE(cairn_contacts_conclude_bounce);

/* One batch of a pass. */
typedef struct batch_job {
    cairn_desk *desk;
    batch *batch;
    const cairn_link *links;
    size_t index;
} batch_job;

typedef void batch_work(batch_job job, int points);

/* Calls `work` with a constant count of points, so that each count gets code of its own. */
CAIRN_INLINE void for_each_batch(cairn_desk *desk, uint32_t begin, uint32_t end, batch_work *work)
{
    for (size_t i = begin; i < end; i++) {
        const batch_job job = {desk, (batch *)(desk->batches + desk->batch_places.items[i]),
                               desk->links.items + i * CAIRN_LANES, i};
        const uint8_t points = desk->batch_points.items[i];
        if (points == 1) {
            work(job, 1);
        } else if (points == 2) {
            work(job, 2);
        } else {
            work(job, CAIRN_MAX_MANIFOLD_POINTS);
        }
    }
}

/* Asks for the contacts of the batch after this one. */
CAIRN_INLINE void prefetch_contacts(batch_job job)
{
    const cairn_link *next = job.links + CAIRN_LANES;
    if (next == job.desk->links.items + job.desk->links.count) {
        return;
    }
    const cairn_contact *all = job.desk->physics->pairs.contacts.items;
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        cairn_prefetch(&all[next[lane].contact == CAIRN_NO_INDEX ? 0 : next[lane].contact],
                       sizeof *all);
    }
}

#define CAIRN_DEFINE_PASS(name, work)                                                              \
    void CAIRN_WIDE(name)(void *desk, uint32_t begin, uint32_t end, uint32_t worker)               \
    {                                                                                              \
        (void)worker;                                                                              \
        for_each_batch(desk, begin, end, work);                                                    \
    }
