#include "server/physics/solver/contacts/kernel.h"

#include "server/physics/solver/contacts/passes.h"

static void prepare_and_warm_start(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    for (uint32_t i = begin; i < end; i++) {
        CAIRN_WIDE(cairn_contacts_prepare)(context, i, i + 1, worker);
        CAIRN_WIDE(cairn_contacts_warm_start)(context, i, i + 1, worker);
    }
}

const cairn_contact_kernel CAIRN_WIDE(cairn_kernel) = {
    .width = CAIRN_LANES,
    .batch_sizes = {[1] = BATCH_SIZE(1), [2] = BATCH_SIZE(2), [4] = BATCH_SIZE(4)},
    .extras_size = sizeof(batch_extras),
    .prepare = CAIRN_WIDE(cairn_contacts_prepare),
    .warm_start = CAIRN_WIDE(cairn_contacts_warm_start),
    .prepare_and_warm_start = prepare_and_warm_start,
    .damp_rebound = CAIRN_WIDE(cairn_contacts_damp_rebound),
    .solve_first = CAIRN_WIDE(cairn_contacts_solve_first),
    .solve_second = CAIRN_WIDE(cairn_contacts_solve_second),
    .correct_positions = CAIRN_WIDE(cairn_contacts_correct_positions),
    .keep_out = CAIRN_WIDE(cairn_contacts_keep_out),
    .store = CAIRN_WIDE(cairn_contacts_store),
    .prepare_restitution = CAIRN_WIDE(cairn_contacts_prepare_restitution),
    .solve_restitution = CAIRN_WIDE(cairn_contacts_solve_restitution),
    .finish_restitution = CAIRN_WIDE(cairn_contacts_finish_restitution),
};
