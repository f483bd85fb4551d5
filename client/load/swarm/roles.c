#include "client/load/swarm/roles.h"

#include <math.h>

/* How far `count` falls short of its share of `among`. The margin forgives rounding. */
static double shortfall(double percent, uint32_t among, uint32_t count)
{
    return percent * among / 100 - count - 1e-9;
}

static cairn_load_role neediest_role(const cairn_load_shares *shares, uint32_t among,
                                     const cairn_load_tally *tally)
{
    const double percents[CAIRN_LOAD_ROLE_COUNT] = {[CAIRN_LOAD_SLOW] = shares->slow,
                                                    [CAIRN_LOAD_STOPPED] = shares->stopped,
                                                    [CAIRN_LOAD_RECONNECTING] =
                                                        shares->reconnecting};
    cairn_load_role neediest = CAIRN_LOAD_STEADY;
    double greatest = 0;
    for (cairn_load_role role = CAIRN_LOAD_SLOW; role < CAIRN_LOAD_ROLE_COUNT; role++) {
        const double need = shortfall(percents[role], among, tally->roles[role]);
        if (need > greatest) {
            greatest = need;
            neediest = role;
        }
    }
    return neediest;
}

cairn_load_part cairn_load_deal(const cairn_load_settings *settings, uint32_t clients,
                                cairn_load_tally *tally)
{
    uint32_t among = 1;
    for (int role = 0; role < CAIRN_LOAD_ROLE_COUNT; role++) {
        among += tally->roles[role];
    }
    const double verifying = settings->shares.verifying != CAIRN_LOAD_UNSET
                                 ? settings->shares.verifying
                                 : fmin(1, 100.0 * CAIRN_LOAD_USUAL_MOST_VERIFIERS / clients);
    cairn_load_part part = {.role = among == 1 ? CAIRN_LOAD_STEADY
                                               : neediest_role(&settings->shares, among, tally)};
    /* The first of each role verifies too, since each takes another path through the server. */
    part.verifies =
        tally->roles[part.role] == 0 || shortfall(verifying, among, tally->verifiers) > 0;
    part.commands = part.role == CAIRN_LOAD_STEADY && tally->commanders < settings->commanders;

    tally->roles[part.role]++;
    tally->verifiers += part.verifies;
    tally->commanders += part.commands;
    return part;
}
