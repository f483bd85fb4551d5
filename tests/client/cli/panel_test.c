#include "client/cli/panel.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static void assert_draws(cairn_panel *panel, cairn_terminal_size size, const char *lines,
                         const char *expected)
{
    cairn_buffer out = {0};
    cairn_panel_draw(panel, size, (cairn_bytes){(const uint8_t *)lines, strlen(lines)}, &out);
    cr_assert_str_eq((const char *)out.data, expected);
    cairn_buffer_free(&out);
}

Test(panel, each_drawing_replaces_the_last)
{
    cairn_panel panel = {0};
    const cairn_terminal_size size = {80, 24};
    assert_draws(&panel, size, "a\nb\n", "\ra\x1b[K\nb\x1b[K\n\x1b[J");
    assert_draws(&panel, size, "c\n", "\r\x1b[2Ac\x1b[K\n\x1b[J");
    assert_draws(&panel, size, "", "\r\x1b[1A\x1b[J");
}

Test(panel, what_does_not_fit_is_cut_between_characters)
{
    cairn_panel panel = {0};
    assert_draws(&panel, (cairn_terminal_size){4, 3}, "▁▂▃▄▅\nabcdef\nnot shown\n",
                 "\r▁▂▃\x1b[K\nabc\x1b[K\n\x1b[J");
    cr_assert_eq(panel.rows, 2);
}

Test(trend, keeps_the_newest_values_on_a_scale_from_zero)
{
    cairn_trend trend = {0};
    cairn_trend_add(&trend, 1000);
    for (int i = 0; i < CAIRN_TREND_LENGTH - 2; i++) {
        cairn_trend_add(&trend, NAN);
    }
    cairn_trend_add(&trend, 3);
    cairn_trend_add(&trend, 7);
    cairn_buffer out = {0};
    cairn_trend_draw(&trend, false, &out);
    cr_assert_eq(out.size, CAIRN_TREND_LENGTH);
    cr_assert_str_eq((const char *)out.data + CAIRN_TREND_LENGTH - 3, "_-#");
    cairn_buffer_free(&out);
}
