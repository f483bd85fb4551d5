#include "client/cli/figures.h"

#include <criterion/criterion.h>
#include <math.h>

#define assert_figure(figure, expected)                                                            \
    do {                                                                                           \
        const cairn_figure actual = figure;                                                        \
        cr_assert_str_eq(actual.text, expected);                                                   \
    } while (false)

Test(figures, counts_have_commas)
{
    assert_figure(cairn_figure_count(0), "0");
    assert_figure(cairn_figure_count(999), "999");
    assert_figure(cairn_figure_count(1000), "1,000");
    assert_figure(cairn_figure_count(UINT64_MAX), "18,446,744,073,709,551,615");
}

Test(figures, reals_keep_three_digits_where_rounding_carries)
{
    assert_figure(cairn_figure_real(0.123), "0.12");
    assert_figure(cairn_figure_real(9.996), "10.0");
    assert_figure(cairn_figure_real(99.96), "100");
    assert_figure(cairn_figure_real(12345.6), "12,346");
    assert_figure(cairn_figure_real(1e300), "1e+300");
    assert_figure(cairn_figure_real(NAN), "-");
}

Test(figures, sizes_change_unit_before_they_reach_a_thousand)
{
    assert_figure(cairn_figure_bytes(512), "512 B");
    assert_figure(cairn_figure_bytes(999.6), "1.00 kB");
    assert_figure(cairn_figure_bytes(1.2e9), "1.20 GB");
    assert_figure(cairn_figure_bytes(NAN), "- B");
}
