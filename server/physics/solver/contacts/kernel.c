#include "server/physics/solver/contacts/kernel.h"

#include "server/physics/solver/contacts/passes.h"

static void prepare_and_warm_start(void *desk, uint32_t begin, uint32_t end, uint32_t worker)
{
    for (uint32_t i = begin; i < end; i++) {
        CAIRN_WIDE(cairn_contacts_prepare)(desk, i, i + 1, worker);
        CAIRN_WIDE(cairn_contacts_warm_start)(desk, i, i + 1, worker);
    }
}

const cairn_kernel CAIRN_WIDE(cairn_kernel) = {
    .width = CAIRN_LANES,
    .batch_sizes = {[1] = BATCH_SIZE(1), [2] = BATCH_SIZE(2), [4] = BATCH_SIZE(4)},
    .extras_size = sizeof(batch_extras),
    .prepare = CAIRN_WIDE(cairn_contacts_prepare),
    .warm_start = CAIRN_WIDE(cairn_contacts_warm_start),
    .prepare_and_warm_start = prepare_and_warm_start,
    .calm = CAIRN_WIDE(cairn_contacts_calm),
    .solve = CAIRN_WIDE(cairn_contacts_solve),
    .conclude = CAIRN_WIDE(cairn_contacts_conclude),
    .push_out = CAIRN_WIDE(cairn_contacts_push_out),
    .store = CAIRN_WIDE(cairn_contacts_store),
    .aim_bounce = CAIRN_WIDE(cairn_contacts_aim_bounce),
    .bounce = CAIRN_WIDE(cairn_contacts_bounce),
    .conclude_bounce = CAIRN_WIDE(cairn_contacts_conclude_bounce),
};
