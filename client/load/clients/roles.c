#include "client/load/clients/roles.h"

#include <math.h>

/* How far `count` falls short of its share of `among`. The margin forgives rounding. */
static double shortfall(double percent, uint32_t among, uint32_t count)
{
    return percent * among / 100 - count - 1e-9;
}

static cairn_load_role most_lacking_role(const cairn_load_shares *shares, uint32_t among,
                                         const cairn_load_stats *stats)
{
    const double percents[CAIRN_LOAD_ROLE_COUNT] = {[CAIRN_LOAD_SLOW] = shares->slow,
                                                    [CAIRN_LOAD_STOPPED] = shares->stopped,
                                                    [CAIRN_LOAD_RECONNECTING] =
                                                        shares->reconnecting};
    cairn_load_role most_lacking = CAIRN_LOAD_STEADY;
    double greatest = 0;
    for (cairn_load_role role = CAIRN_LOAD_SLOW; role < CAIRN_LOAD_ROLE_COUNT; role++) {
        const double need = shortfall(percents[role], among, stats->roles[role]);
        if (need > greatest) {
            greatest = need;
            most_lacking = role;
        }
    }
    return most_lacking;
}

cairn_load_assignment cairn_load_assign(const cairn_load_settings *settings, uint32_t clients,
                                        cairn_load_stats *stats)
{
    uint32_t among = 1;
    for (int role = 0; role < CAIRN_LOAD_ROLE_COUNT; role++) {
        among += stats->roles[role];
    }
    const double verifying = settings->shares.verifying != CAIRN_LOAD_UNSET
                                 ? settings->shares.verifying
                                 : fmin(1, 100.0 * CAIRN_LOAD_USUAL_MOST_VERIFIERS / clients);
    cairn_load_assignment assignment = {
        .role =
            among == 1 ? CAIRN_LOAD_STEADY : most_lacking_role(&settings->shares, among, stats)};
    /* The first of each role verifies too, since each takes another path through the server. */
    assignment.verifies =
        stats->roles[assignment.role] == 0 || shortfall(verifying, among, stats->verifiers) > 0;
    assignment.commands =
        assignment.role == CAIRN_LOAD_STEADY && stats->commanders < settings->commanders;
    assignment.plays = assignment.role == CAIRN_LOAD_STEADY && stats->players < settings->players;

    stats->roles[assignment.role]++;
    stats->verifiers += assignment.verifies;
    stats->commanders += assignment.commands;
    stats->players += assignment.plays;
    stats->predictors += assignment.plays && assignment.verifies;
    return assignment;
}
