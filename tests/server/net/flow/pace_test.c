#include "server/net/flow/pace.h"

#include <criterion/criterion.h>
#include <math.h>

/* Seconds until a client that keeps up from `now` on is moved up. */
static double time_to_promotion(cairn_pace *pace, double now)
{
    double waited = 0;
    while (!cairn_pace_review(pace, true, now + waited)) {
        waited += 0.25;
        cr_assert_lt(waited, 100);
    }
    return waited;
}

Test(ladder, has_the_usual_rates)
{
    const cairn_ladder ladder = cairn_ladder_of(30);
    cr_assert_eq(ladder.count, 5);
    cr_assert_arr_eq(ladder.rates, ((double[]){30, 15, 10, 5, 1}), 5 * sizeof(double));
    cr_assert_eq(cairn_ladder_of(1).count, 1);
}

Test(ladder, of_any_rate_falls_by_whole_divisors_to_about_one)
{
    for (uint32_t halves = 2; halves <= 2000; halves++) {
        const double rate = halves / 2.0;
        const cairn_ladder ladder = cairn_ladder_of(rate);
        cr_assert_leq(ladder.count, CAIRN_MAX_TIERS);
        cr_assert_eq(ladder.rates[0], rate);
        cr_assert_float_eq(ladder.rates[ladder.count - 1], 1, 0.26);
        for (uint32_t i = 1; i < ladder.count; i++) {
            cr_assert_lt(ladder.rates[i], ladder.rates[i - 1]);
            cr_assert_float_eq(remainder(rate / ladder.rates[i], 1), 0, 1e-9);
        }
    }
}

Test(ladder, gives_no_more_than_was_asked_for)
{
    const cairn_ladder ladder = cairn_ladder_of(30);
    const double asked_and_given[][2] = {{0, 30},  {1e9, 30}, {30, 30}, {29, 15},
                                         {10, 10}, {7, 5},    {2, 1},   {0.01, 1}};
    for (size_t i = 0; i < sizeof asked_and_given / sizeof *asked_and_given; i++) {
        cr_assert_eq(ladder.rates[cairn_ladder_pick(&ladder, asked_and_given[i][0])],
                     asked_and_given[i][1]);
    }
    const cairn_ladder thirds = cairn_ladder_of(25);
    cr_assert_eq(cairn_ladder_pick(&thirds, 8.33), 2);
}

Test(pace, forgives_hiccups_but_not_a_habit)
{
    const cairn_ladder ladder = cairn_ladder_of(30);
    cairn_pace pace = cairn_pace_start(&ladder, 0, 0);
    cr_assert_not(cairn_pace_note_behind(&pace, CAIRN_PACE_FREE_STRIKES, 1));
    cr_assert_not(cairn_pace_review(&pace, true, 1 + CAIRN_PACE_FORGIVENESS));
    cr_assert_not(cairn_pace_note_behind(&pace, CAIRN_PACE_FREE_STRIKES, 20));
    cr_assert(cairn_pace_note_behind(&pace, 1, 21));
    cr_assert_eq(pace.tier, 1);
    cr_assert(cairn_pace_note_behind(&pace, 1000, 22));
    cr_assert_eq(pace.tier, ladder.count - 1);
}

Test(pace, climbs_back_to_the_rate_that_was_asked_for_and_no_higher)
{
    const cairn_ladder ladder = cairn_ladder_of(30);
    cairn_pace pace = cairn_pace_start(&ladder, 10, 0);
    cairn_pace_note_behind(&pace, 100, 0);
    cr_assert_not(cairn_pace_review(&pace, false, 50));
    cr_assert_eq(time_to_promotion(&pace, 50), CAIRN_PACE_FIRST_WAIT);
    cr_assert_eq(time_to_promotion(&pace, 50 + CAIRN_PACE_FIRST_WAIT), CAIRN_PACE_FIRST_WAIT);
    cr_assert_not(cairn_pace_review(&pace, true, 1000));
    cr_assert_eq(ladder.rates[pace.tier], 10);
}

Test(pace, waits_longer_after_each_failed_try)
{
    const cairn_ladder ladder = cairn_ladder_of(30);
    cairn_pace pace = cairn_pace_start(&ladder, 0, 0);
    cairn_pace_note_behind(&pace, CAIRN_PACE_FREE_STRIKES, 0);
    const double waits[] = {3, 6, 12, 12};
    for (uint32_t i = 0; i < 4; i++) {
        cr_assert(cairn_pace_note_behind(&pace, 1, 100.0 * i));
        cr_assert_eq(time_to_promotion(&pace, 100.0 * i), waits[i]);
    }
}
