#include "client/load/measure/stats.h"

#include "common/os/memory.h"

#include <criterion/criterion.h>
#include <stdio.h>

/* From a state at tick 100, for a client at 30 Hz of a world at 60. */
static cairn_load_gap gap_to(cairn_state_header later)
{
    return cairn_load_gap_between(&(cairn_state_header){.tick = 100}, &later, 60, 30);
}

Test(gap, the_next_state_misses_nothing_even_a_tick_late)
{
    for (uint64_t tick = 101; tick <= 103; tick++) {
        const cairn_load_gap gap = gap_to((cairn_state_header){.tick = tick, .since = 100});
        cr_assert(gap.moving);
        cr_assert_eq(gap.missed, 0);
    }
}

Test(gap, a_lower_tier_and_a_catch_up_miss_the_states_between)
{
    cr_assert_eq(gap_to((cairn_state_header){.tick = 112, .since = 100}).missed, 5);
    const cairn_load_gap gap =
        gap_to((cairn_state_header){.tick = 160, .since = 160, .full = true});
    cr_assert(gap.caught_up);
    cr_assert_eq(gap.missed, 29);
}

Test(gap, nothing_is_owed_at_rest_in_a_pause_or_across_a_reset)
{
    const cairn_state_header laters[] = {
        {.tick = 160, .since = 160},
        {.tick = 160, .since = 158},
        {.tick = 700, .since = 100, .paused = true},
        {.tick = 900, .epoch = 1, .full = true},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(laters); i++) {
        const cairn_load_gap gap = gap_to(laters[i]);
        cr_assert(!gap.moving && !gap.caught_up && gap.missed == 0, "case %zu", i);
    }
}

Test(gap, a_stall_is_a_gap_but_no_miss)
{
    const cairn_load_gap gap =
        gap_to((cairn_state_header){.tick = 106, .since = 100, .dropped_seconds = 2});
    cr_assert(gap.moving);
    cr_assert_eq(gap.missed, 0);
}

Test(stats, causes_are_counted_by_kind_up_to_a_limit)
{
    cairn_load_stats *stats = cairn_allocate(1, sizeof *stats);
    for (int i = 0; i < 3 * (CAIRN_LOAD_MAX_CAUSES + 2); i++) {
        char text[16];
        snprintf(text, sizeof text, "cause %d", i % (CAIRN_LOAD_MAX_CAUSES + 2));
        cairn_load_stats_cause(stats, text);
    }
    cr_assert_eq(stats->cause_count, CAIRN_LOAD_MAX_CAUSES);
    cr_assert_str_eq(stats->causes[1].text, "cause 1");
    cr_assert_eq(stats->causes[1].count, 3);
    free(stats);
}
