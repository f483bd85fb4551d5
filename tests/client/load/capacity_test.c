#include "client/load/capacity.h"

#include "common/math/random.h"

#include <criterion/criterion.h>

/* Searches a server that holds exactly `capacity` clients. */
static cairn_load_search search_for(uint32_t capacity, uint32_t ceiling, bool self_limited)
{
    cairn_load_search search = {.ceiling = ceiling};
    cairn_load_outcome *outcome = cairn_allocate(1, sizeof *outcome);
    for (uint32_t clients; (clients = cairn_load_search_next(&search)) > 0;) {
        cr_assert_leq(clients, ceiling);
        cr_assert_lt(search.steps.count, 40);
        outcome->clients = clients;
        const cairn_load_verdict verdict = {.problems.count = clients > capacity,
                                            .self_limited = self_limited};
        cairn_load_search_record(&search, outcome, &verdict);
    }
    free(outcome);
    return search;
}

Test(capacity, is_found_within_the_resolution_and_never_overstated)
{
    cairn_random random = {1};
    for (uint32_t i = 0; i < 200; i++) {
        const uint32_t capacity = i < 30 ? i : cairn_random_below(&random, 60000);
        cairn_load_search search = search_for(capacity, 60000, false);
        cr_assert_leq(search.held, capacity);
        cr_assert_geq(search.held * (100 + CAIRN_LOAD_RESOLUTION_PERCENT), capacity * 100);
        cr_assert_eq(search.bound, CAIRN_LOAD_BOUND_SERVER);
        cr_assert_gt(cairn_load_search_breaking_step(&search)->clients, capacity);
        cairn_load_search_free(&search);
    }
}

Test(capacity, says_when_the_limit_was_not_the_servers)
{
    cairn_load_search search = search_for(5000, 300, false);
    cr_assert_eq(search.held, 300);
    cr_assert_eq(search.bound, CAIRN_LOAD_BOUND_CEILING);
    cr_assert_null(cairn_load_search_breaking_step(&search));
    cairn_load_search_free(&search);

    search = search_for(250, 300, true);
    cr_assert_eq(search.bound, CAIRN_LOAD_BOUND_TESTER);
    cairn_load_search_free(&search);
}
