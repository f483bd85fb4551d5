/* Assigns roles to clients. */
#pragma once

#include "client/load/measure/stats.h"
#include "client/load/settings.h"

enum {
    /* Without --verify, one client in a hundred decodes, but no more than this. Each holds a whole
     * replica, and more of them would prove little more. */
    CAIRN_LOAD_USUAL_MOST_VERIFIERS = 16
};

typedef struct cairn_load_assignment {
    cairn_load_role role;
    bool verifies;
    bool commands;
    bool plays;
} cairn_load_assignment;

/* The assignment of the next of `clients` clients, which is counted in the stats. Each share is
 * rounded up and spread evenly. The first client is always steady, and verifies. */
cairn_load_assignment cairn_load_assign(const cairn_load_settings *settings, uint32_t clients,
                                        cairn_load_stats *stats);
