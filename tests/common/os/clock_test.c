#include "common/os/clock.h"

#include <criterion/criterion.h>
#include <math.h>

Test(clock, clamps_dt_and_reports_the_excess)
{
    const cairn_dt stall = cairn_dt_clamp(4.75, 0.125);
    cr_assert(stall.used == 0.125 && stall.dropped == 4.625);
    const cairn_dt usual = cairn_dt_clamp(0.016, 0.125);
    cr_assert(usual.used == 0.016 && usual.dropped == 0);
    cr_assert_eq(cairn_dt_clamp(-1, 0.125).used, 0);
    cr_assert_eq(cairn_dt_clamp(NAN, 0.125).used, 0);
}

Test(clock, can_be_replaced)
{
    double seconds = 1;
    const cairn_clock clock = cairn_clock_manual(&seconds);
    seconds = 7;
    cr_assert_eq(cairn_clock_now(clock), 7);
}

Test(clock, is_monotonic_when_zeroed)
{
    const double before = cairn_monotonic_seconds();
    cairn_sleep_seconds(0.01);
    const double now = cairn_clock_now((cairn_clock){0});
    cr_assert(now >= before + 0.009 && now <= cairn_monotonic_seconds());
}
