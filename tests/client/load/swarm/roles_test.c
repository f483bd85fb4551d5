#include "client/load/swarm/roles.h"

#include "common/math/random.h"

#include <criterion/criterion.h>

static cairn_load_tally *deal_all(cairn_load_shares shares, uint32_t commanders, uint32_t clients)
{
    const cairn_load_settings settings = {.shares = shares, .commanders = commanders};
    cairn_load_tally *tally = cairn_allocate(1, sizeof *tally);
    for (uint32_t i = 0; i < clients; i++) {
        const cairn_load_part part = cairn_load_deal(&settings, clients, tally);
        cr_assert(i > 0 || (part.role == CAIRN_LOAD_STEADY && part.verifies));
        cr_assert(!part.commands || part.role == CAIRN_LOAD_STEADY);
    }
    return tally;
}

Test(roles, round_shares_are_met_exactly)
{
    cairn_load_tally *tally = deal_all((cairn_load_shares){10, 20, 30, 50}, 7, 100);
    cr_assert_eq(tally->roles[CAIRN_LOAD_STEADY], 40);
    cr_assert_eq(tally->roles[CAIRN_LOAD_SLOW], 10);
    cr_assert_eq(tally->roles[CAIRN_LOAD_STOPPED], 20);
    cr_assert_eq(tally->roles[CAIRN_LOAD_RECONNECTING], 30);
    cr_assert_eq(tally->verifiers, 50);
    cr_assert_eq(tally->commanders, 7);
    free(tally);
}

Test(roles, any_share_is_met_within_one_client_and_gets_at_least_one)
{
    cairn_random random = {3};
    for (int i = 0; i < 100; i++) {
        const uint32_t clients = 10 + cairn_random_below(&random, 500);
        const cairn_load_shares shares = {.slow = cairn_random_between(&random, 0.001, 33),
                                          .stopped = cairn_random_between(&random, 0.001, 1)};
        cairn_load_tally *tally = deal_all(shares, 0, clients);
        cr_assert_float_eq(tally->roles[CAIRN_LOAD_SLOW], shares.slow * clients / 100, 1);
        cr_assert_geq(tally->roles[CAIRN_LOAD_STOPPED], 1);
        cr_assert_eq(tally->roles[CAIRN_LOAD_RECONNECTING], 0);
        cr_assert_eq(tally->verifiers, 3, "one of each role");
        free(tally);
    }
}

Test(roles, by_default_few_verify)
{
    const cairn_load_shares usual = {.verifying = CAIRN_LOAD_UNSET};
    cairn_load_tally *tally = deal_all(usual, 0, 500);
    cr_assert_eq(tally->verifiers, 5);
    free(tally);
    tally = deal_all(usual, 0, 10000);
    cr_assert_eq(tally->verifiers, CAIRN_LOAD_USUAL_MOST_VERIFIERS);
    free(tally);
}
