#include "client/load/clients/roles.h"

#include "common/math/random.h"

#include <criterion/criterion.h>

static cairn_load_stats *deal_all(cairn_load_shares shares, uint32_t commanders, uint32_t clients)
{
    const cairn_load_settings settings = {.shares = shares, .commanders = commanders};
    cairn_load_stats *stats = cairn_allocate(1, sizeof *stats);
    for (uint32_t i = 0; i < clients; i++) {
        const cairn_load_assignment assignment = cairn_load_assign(&settings, clients, stats);
        cr_assert(i > 0 || (assignment.role == CAIRN_LOAD_STEADY && assignment.verifies));
        cr_assert(!assignment.commands || assignment.role == CAIRN_LOAD_STEADY);
    }
    return stats;
}

Test(roles, round_shares_are_met_exactly)
{
    cairn_load_stats *stats = deal_all((cairn_load_shares){10, 20, 30, 50}, 7, 100);
    cr_assert_eq(stats->roles[CAIRN_LOAD_STEADY], 40);
    cr_assert_eq(stats->roles[CAIRN_LOAD_SLOW], 10);
    cr_assert_eq(stats->roles[CAIRN_LOAD_STOPPED], 20);
    cr_assert_eq(stats->roles[CAIRN_LOAD_RECONNECTING], 30);
    cr_assert_eq(stats->verifiers, 50);
    cr_assert_eq(stats->commanders, 7);
    free(stats);
}

Test(roles, any_share_is_met_within_one_client_and_gets_at_least_one)
{
    cairn_random random = {3};
    for (int i = 0; i < 100; i++) {
        const uint32_t clients = 10 + cairn_random_below(&random, 500);
        const cairn_load_shares shares = {.slow = cairn_random_between(&random, 0.001, 33),
                                          .stopped = cairn_random_between(&random, 0.001, 1)};
        cairn_load_stats *stats = deal_all(shares, 0, clients);
        cr_assert_float_eq(stats->roles[CAIRN_LOAD_SLOW], shares.slow * clients / 100, 1);
        cr_assert_geq(stats->roles[CAIRN_LOAD_STOPPED], 1);
        cr_assert_eq(stats->roles[CAIRN_LOAD_RECONNECTING], 0);
        cr_assert_eq(stats->verifiers, 3, "one of each role");
        free(stats);
    }
}

Test(roles, by_default_few_verify)
{
    const cairn_load_shares usual = {.verifying = CAIRN_LOAD_UNSET};
    cairn_load_stats *stats = deal_all(usual, 0, 500);
    cr_assert_eq(stats->verifiers, 5);
    free(stats);
    stats = deal_all(usual, 0, 10000);
    cr_assert_eq(stats->verifiers, CAIRN_LOAD_USUAL_MOST_VERIFIERS);
    free(stats);
}
