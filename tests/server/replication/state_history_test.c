#include "server/replication/state_history.h"

#include "tests/server/replication/states.h"

#include <criterion/criterion.h>

Test(state_history, forgets_by_age_and_by_size_but_never_the_youngest)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_state_history history = {0};
    for (uint32_t second = 0; second < 10; second++) {
        cairn_state_history_push(&history, blank_state(second, 100, &total_bytes), second);
    }
    cairn_state_history_trim(&history, (cairn_history_retention){1, 5.5, 10000}, 9);
    cr_assert_not(cairn_state_history_reaches(&history, 3));
    cr_assert_eq(cairn_state_history_backlog(&history, cairn_state_history_find(&history, 4)), 600);

    cairn_state_history_trim(&history, (cairn_history_retention){1, 5.5, 300}, 9);
    cr_assert_eq(total_bytes, 300);
    cairn_state_history_trim(&history, (cairn_history_retention){1, 5.5, 0}, 9);
    cr_assert_null(cairn_state_history_find(&history, 7));
    cr_assert_eq(cairn_state_history_find(&history, 8)->state->time.tick, 8);

    cairn_state_history_clear(&history);
    cr_assert_eq(total_bytes, 0);
    cr_assert(cairn_state_history_reaches(&history, 10));
    cr_assert_null(cairn_state_history_find(&history, 10));
    cr_assert_not(cairn_state_history_reaches(&history, 11));
}

Test(state_history, stays_small_however_long_it_runs)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_state_history history = {0};
    for (uint32_t i = 0; i < 10000; i++) {
        cairn_state_history_push(&history, blank_state(i, 8, &total_bytes), i);
        cairn_state_history_trim(&history, (cairn_history_retention){0, 10, UINT64_MAX}, i);
        cr_assert_eq(cairn_state_history_find(&history, i < 10 ? 0 : i - 10)->arrived_at,
                     i < 10 ? 0 : i - 10);
    }
    cr_assert_leq(history.entries.capacity, 64);
    cairn_state_history_clear(&history);
}

Test(shared_state, lives_until_its_last_reference_is_released)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_shared_state *state = blank_state(1, 64, &total_bytes);
    cairn_shared_state_release(cairn_shared_state_retain(state));
    cr_assert_eq(total_bytes, 64);
    cairn_shared_state_release(state);
    cr_assert_eq(total_bytes, 0);
}

Test(shared_state, may_be_interrupted_only_between_parts)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_shared_state *state = blank_state(1, 4 + 258 + 4 + 3, &total_bytes);
    state->frames.data[2] = 1;
    state->frames.data[3] = 2;
    state->frames.data[262 + 3] = 3;
    cr_assert_eq(cairn_shared_state_boundary(state, 0), 0);
    cr_assert_eq(cairn_shared_state_boundary(state, 1), 262);
    cr_assert_eq(cairn_shared_state_boundary(state, 262), 262);
    cr_assert_eq(cairn_shared_state_boundary(state, 263), 269);
    cairn_shared_state_release(state);
}
