#include "server/net/flow/history.h"

#include "tests/server/net/flow/states.h"

#include <criterion/criterion.h>

Test(history, forgets_by_age_and_by_size_but_never_the_youngest)
{
    _Atomic uint64_t tally = 0;
    cairn_history history = {0};
    for (uint32_t second = 0; second < 10; second++) {
        cairn_history_push(&history, blank_state(second, 100, &tally), second);
    }
    cairn_history_trim(&history, (cairn_retention){1, 5.5, 10000}, 9);
    cr_assert_not(cairn_history_reaches(&history, 3));
    cr_assert_eq(cairn_history_backlog(&history, cairn_history_find(&history, 4)), 600);

    cairn_history_trim(&history, (cairn_retention){1, 5.5, 300}, 9);
    cr_assert_eq(tally, 300);
    cairn_history_trim(&history, (cairn_retention){1, 5.5, 0}, 9);
    cr_assert_null(cairn_history_find(&history, 7));
    cr_assert_eq(cairn_history_find(&history, 8)->state->moment.tick, 8);

    cairn_history_clear(&history);
    cr_assert_eq(tally, 0);
    cr_assert(cairn_history_reaches(&history, 10));
    cr_assert_null(cairn_history_find(&history, 10));
    cr_assert_not(cairn_history_reaches(&history, 11));
}

Test(history, stays_small_however_long_it_runs)
{
    _Atomic uint64_t tally = 0;
    cairn_history history = {0};
    for (uint32_t i = 0; i < 10000; i++) {
        cairn_history_push(&history, blank_state(i, 8, &tally), i);
        cairn_history_trim(&history, (cairn_retention){0, 10, UINT64_MAX}, i);
        cr_assert_eq(cairn_history_find(&history, i < 10 ? 0 : i - 10)->arrived_at,
                     i < 10 ? 0 : i - 10);
    }
    cr_assert_leq(history.entries.capacity, 64);
    cairn_history_clear(&history);
}

Test(shared_state, lives_until_its_last_holder_lets_go)
{
    _Atomic uint64_t tally = 0;
    cairn_shared_state *state = blank_state(1, 64, &tally);
    cairn_shared_state_release(cairn_shared_state_hold(state));
    cr_assert_eq(tally, 64);
    cairn_shared_state_release(state);
    cr_assert_eq(tally, 0);
}

Test(shared_state, may_be_interrupted_only_between_parts)
{
    _Atomic uint64_t tally = 0;
    cairn_shared_state *state = blank_state(1, 4 + 258 + 4 + 3, &tally);
    state->frames.data[2] = 1;
    state->frames.data[3] = 2;
    state->frames.data[262 + 3] = 3;
    cr_assert_eq(cairn_shared_state_boundary(state, 0), 0);
    cr_assert_eq(cairn_shared_state_boundary(state, 1), 262);
    cr_assert_eq(cairn_shared_state_boundary(state, 262), 262);
    cr_assert_eq(cairn_shared_state_boundary(state, 263), 269);
    cairn_shared_state_release(state);
}
