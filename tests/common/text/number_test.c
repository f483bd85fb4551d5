#include "common/containers/array.h"
#include "common/math/random.h"
#include "common/text/number.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

Test(number, prints_known_values)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0"},
                 {-0.0, "0"},
                 {-1, "-1"},
                 {1500, "1500"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {-9.81, "-9.81"},
                 {1e-6, "0.000001"},
                 {1.5e-7, "1.5e-7"},
                 {1e17, "100000000000000000"},
                 {1e19, "1e19"},
                 {1e21, "1e21"},
                 {-DBL_MAX, "-1.7976931348623157e308"},
                 {DBL_TRUE_MIN, "5e-324"},
                 {NAN, "null"},
                 {INFINITY, "null"}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        const cairn_number_text printed = cairn_format_double(cases[i].value);
        cr_expect_str_eq(printed.text, cases[i].text);
    }
    cairn_buffer out = {0};
    cairn_text_append_float(&out, 0.1f);
    cairn_text_append_double(&out, -0.1f);
    cr_assert_str_eq(cairn_buffer_text(&out), "0.1-0.10000000149011612");
    cairn_buffer_free(&out);
}

static int significant_digits(const char *text)
{
    const char *first = text + strspn(text, "-0.");
    int count = 0;
    for (int seen = 0; *first && *first != 'e'; first++) {
        seen += *first != '.';
        count = strchr("0.", *first) ? count : seen;
    }
    return count;
}

static double read_back(const char *text, bool single)
{
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

static bool is_exact_and_shortest(double value, bool single)
{
    const cairn_number_text printed =
        single ? cairn_format_float((float)value) : cairn_format_double(value);
    const int digits = significant_digits(printed.text);
    char shorter[48];
    snprintf(shorter, sizeof shorter, "%.*e", digits - 2, value);
    return read_back(printed.text, single) == value &&
           (digits == 1 || read_back(shorter, single) != value);
}

Test(number, prints_the_shortest_text_that_reads_back)
{
    cairn_random random = {6};
    for (int i = 0; i < 20000; i++) {
        const double mantissa = i % 10 == 0 ? 1 : cairn_random_between(&random, -1, 1);
        const double value = ldexp(mantissa, (int)cairn_random_below(&random, 190) - 120);
        if (!is_exact_and_shortest(value, false) || !is_exact_and_shortest((float)value, true)) {
            cr_assert_fail("%a", value);
        }
    }
}

Test(number, widens_a_float_to_what_its_text_reads_back_as)
{
    cairn_random random = {7};
    for (int i = 0; i < 20000; i++) {
        const double mantissa = i % 10 == 0 ? i % 20 : cairn_random_between(&random, -1, 1);
        const float value = (float)ldexp(mantissa, (int)cairn_random_below(&random, 190) - 120);
        double read = NAN;
        if (!cairn_parse_double(cairn_format_float(value).text, &read) ||
            cairn_widen_as_printed(value) != read) {
            cr_assert_fail("%a", (double)value);
        }
    }
}

Test(number, parses_only_whole_finite_decimals)
{
    double real = 0;
    cr_assert(cairn_parse_double("-2.5e2", &real) && real == -250);
    const char *const bad[] = {"", " 1", "1 ", "1,5", "nan", "inf", "1e999", "0x10", "1e", "-"};
    uint64_t whole = 0;
    for (size_t i = 0; i < CAIRN_COUNT_OF(bad); i++) {
        cr_expect_not(cairn_parse_double(bad[i], &real), "%s", bad[i]);
        cr_expect_not(cairn_parse_unsigned(bad[i], &whole), "%s", bad[i]);
    }
    cr_assert(cairn_parse_unsigned("18446744073709551615", &whole) && whole == UINT64_MAX);
    cr_assert_not(cairn_parse_unsigned("18446744073709551616", &whole));
    cr_assert_not(cairn_parse_unsigned("-1", &whole));
}
