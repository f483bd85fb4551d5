#include "common/math/histogram.h"
#include "common/math/random.h"

#include <criterion/criterion.h>
#include <math.h>

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

Test(histogram, merged_halves_match_the_sorted_values)
{
    enum {
        COUNT = 1000
    };
    double values[COUNT];
    cairn_histogram halves[2] = {0};
    cairn_random random = {7};
    for (int i = 0; i < COUNT; i++) {
        values[i] = pow(10, cairn_random_between(&random, -7, 9));
        cairn_histogram_add(&halves[i % 2], values[i]);
    }
    cairn_histogram all = {0};
    cairn_histogram_merge(&all, &halves[0]);
    cairn_histogram_merge(&all, &halves[1]);
    qsort(values, COUNT, sizeof values[0], ascending);
    for (int percent = 1; percent < 100; percent++) {
        const double exact = values[percent * COUNT / 100 - 1];
        cr_assert_float_eq(cairn_histogram_percentile(&all, percent) / exact, 1, 0.008);
    }
    cr_assert_eq(cairn_histogram_percentile(&all, 0), values[0]);
    cr_assert_eq(cairn_histogram_percentile(&all, 100), values[COUNT - 1]);
}

Test(histogram, takes_any_value)
{
    cairn_histogram histogram = {0};
    cr_assert(cairn_histogram_percentile(&histogram, 50) == 0);
    cr_assert(cairn_histogram_mean(&histogram) == 0);
    const double values[] = {NAN, -1, 0, 0, 4e30};
    for (int i = 0; i < 5; i++) {
        cairn_histogram_add(&histogram, values[i]);
    }
    cr_assert_eq(cairn_histogram_percentile(&histogram, 50), 0);
    cr_assert_eq(cairn_histogram_mean(&histogram), 1e30);
    cairn_histogram_add(&histogram, INFINITY);
    cr_assert_eq(histogram.count, 5);
}
