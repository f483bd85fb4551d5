#include "server/replication/rate_control.h"

#include <criterion/criterion.h>
#include <math.h>

/* Seconds until a client that keeps up from `now` on is moved up. */
static double time_to_promotion(cairn_rate_control *control, double now)
{
    double waited = 0;
    while (!cairn_rate_control_try_promote(control, true, now + waited)) {
        waited += 0.25;
        cr_assert_lt(waited, 100);
    }
    return waited;
}

Test(ladder, has_the_usual_rates)
{
    const cairn_rate_ladder ladder = cairn_rate_ladder_of(30);
    cr_assert_eq(ladder.count, 5);
    cr_assert_arr_eq(ladder.rates, ((double[]){30, 15, 10, 5, 1}), 5 * sizeof(double));
    cr_assert_eq(cairn_rate_ladder_of(1).count, 1);
}

Test(ladder, of_any_rate_falls_by_whole_divisors_to_about_one)
{
    for (uint32_t halves = 2; halves <= 2000; halves++) {
        const double rate = halves / 2.0;
        const cairn_rate_ladder ladder = cairn_rate_ladder_of(rate);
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
    const cairn_rate_ladder ladder = cairn_rate_ladder_of(30);
    const double asked_and_given[][2] = {{0, 30},  {1e9, 30}, {30, 30}, {29, 15},
                                         {10, 10}, {7, 5},    {2, 1},   {0.01, 1}};
    for (size_t i = 0; i < sizeof asked_and_given / sizeof *asked_and_given; i++) {
        cr_assert_eq(ladder.rates[cairn_rate_ladder_pick(&ladder, asked_and_given[i][0])],
                     asked_and_given[i][1]);
    }
    const cairn_rate_ladder thirds = cairn_rate_ladder_of(25);
    cr_assert_eq(cairn_rate_ladder_pick(&thirds, 8.33), 2);
}

Test(rate_control, demotes_only_after_repeated_strikes)
{
    const cairn_rate_ladder ladder = cairn_rate_ladder_of(30);
    cairn_rate_control control = cairn_rate_control_start(&ladder, 0, 0);
    cr_assert_not(cairn_rate_control_note_behind(&control, CAIRN_RATE_FREE_STRIKES, 1));
    cr_assert_not(cairn_rate_control_try_promote(&control, true, 1 + CAIRN_RATE_STRIKE_EXPIRY));
    cr_assert_not(cairn_rate_control_note_behind(&control, CAIRN_RATE_FREE_STRIKES, 20));
    cr_assert(cairn_rate_control_note_behind(&control, 1, 21));
    cr_assert_eq(control.tier, 1);
    cr_assert(cairn_rate_control_note_behind(&control, 1000, 22));
    cr_assert_eq(control.tier, ladder.count - 1);
}

Test(rate_control, climbs_back_to_the_rate_that_was_asked_for_and_no_higher)
{
    const cairn_rate_ladder ladder = cairn_rate_ladder_of(30);
    cairn_rate_control control = cairn_rate_control_start(&ladder, 10, 0);
    cairn_rate_control_note_behind(&control, 100, 0);
    cr_assert_not(cairn_rate_control_try_promote(&control, false, 50));
    cr_assert_eq(time_to_promotion(&control, 50), CAIRN_RATE_FIRST_WAIT);
    cr_assert_eq(time_to_promotion(&control, 50 + CAIRN_RATE_FIRST_WAIT), CAIRN_RATE_FIRST_WAIT);
    cr_assert_not(cairn_rate_control_try_promote(&control, true, 1000));
    cr_assert_eq(ladder.rates[control.tier], 10);
}

Test(rate_control, waits_longer_after_each_failed_try)
{
    const cairn_rate_ladder ladder = cairn_rate_ladder_of(30);
    cairn_rate_control control = cairn_rate_control_start(&ladder, 0, 0);
    cairn_rate_control_note_behind(&control, CAIRN_RATE_FREE_STRIKES, 0);
    const double waits[] = {3, 6, 12, 12};
    for (uint32_t i = 0; i < 4; i++) {
        cr_assert(cairn_rate_control_note_behind(&control, 1, 100.0 * i));
        cr_assert_eq(time_to_promotion(&control, 100.0 * i), waits[i]);
    }
}
