#include "server/ops/metrics.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

Test(metrics, are_written_in_the_text_format)
{
    cairn_buffer page = {0};
    cairn_metrics_counter(&page, "cairn_a_total", "A \\ \"b\"\n.", 1e15);
    cairn_metrics_family(&page, "cairn_b", "B.", CAIRN_METRIC_GAUGE);
    cairn_metrics_labelled(&page, "cairn_b", "name", "x\"\n", NAN);
    cr_assert_str_eq(cairn_buffer_text(&page), "# HELP cairn_a_total A \\\\ \"b\"\\n.\n"
                                               "# TYPE cairn_a_total counter\n"
                                               "cairn_a_total 1000000000000000\n"
                                               "# HELP cairn_b B.\n"
                                               "# TYPE cairn_b gauge\n"
                                               "cairn_b{name=\"x\\\"\\n\"} NaN\n");
    cairn_buffer_free(&page);
}

Test(metrics, duration_buckets_are_cumulative_and_include_their_bound)
{
    cairn_duration_metric metric = {0};
    cairn_duration_metric_add(&metric, -1);
    cairn_duration_metric_add(&metric, 0.001);
    cairn_duration_metric_add(&metric, 60);
    cairn_buffer page = {0};
    cairn_metrics_durations(&page, "t", "T.", &metric);
    const char *text = cairn_buffer_text(&page);
    cr_assert(strstr(text, "t_bucket{le=\"0.0005\"} 1\nt_bucket{le=\"0.001\"} 2\n"), "%s", text);
    cr_assert(strstr(text, "\"5\"} 2\nt_bucket{le=\"+Inf\"} 3\nt_sum 60.001\nt_count 3\n"));
    cairn_buffer_free(&page);
}
