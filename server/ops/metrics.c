#include "server/ops/metrics.h"

#include "common/text/number.h"

#include <math.h>

/* Close together around the 16.7 ms of a 60 Hz tick. */
static const double BUCKET_BOUNDS[CAIRN_DURATION_BUCKETS] = {
    0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.012,
    0.016,  0.025,   0.05,   0.1,   0.25,  1,     5,     INFINITY};

/* Seconds. Keeps one absurd value from overflowing the sum. */
#define LONGEST_DURATION 1e6

void cairn_duration_metric_add(cairn_duration_metric *metric, double seconds)
{
    seconds = fmin(fmax(seconds, 0), LONGEST_DURATION);
    size_t bucket = 0;
    while (seconds > BUCKET_BOUNDS[bucket]) {
        bucket++;
    }
    atomic_fetch_add_explicit(&metric->buckets[bucket], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&metric->nanoseconds, (uint64_t)llround(seconds * 1e9),
                              memory_order_relaxed);
}

void cairn_duration_metric_merge(cairn_duration_metric *into, const cairn_duration_metric *from)
{
    for (size_t i = 0; i < CAIRN_DURATION_BUCKETS; i++) {
        into->buckets[i] += from->buckets[i];
    }
    into->nanoseconds += from->nanoseconds;
}

static void append_escaped(cairn_buffer *page, const char *text, bool quoted)
{
    for (; *text; text++) {
        if (*text == '\\' || *text == '\n' || (quoted && *text == '"')) {
            cairn_buffer_printf(page, "\\%c", *text == '\n' ? 'n' : *text);
        } else {
            cairn_buffer_append(page, text, 1);
        }
    }
}

static cairn_number_text format_value(double value)
{
    if (isinf(value)) {
        return value > 0 ? (cairn_number_text){"+Inf"} : (cairn_number_text){"-Inf"};
    }
    return isnan(value) ? (cairn_number_text){"NaN"} : cairn_format_double(value);
}

static void append_sample(cairn_buffer *page, const char *name, const char *suffix, double value)
{
    cairn_buffer_printf(page, "%s%s %s\n", name, suffix, format_value(value).text);
}

void cairn_metrics_family(cairn_buffer *page, const char *name, const char *help,
                          cairn_metric_type type)
{
    static const char *const TYPE_NAMES[] = {[CAIRN_METRIC_COUNTER] = "counter",
                                             [CAIRN_METRIC_GAUGE] = "gauge",
                                             [CAIRN_METRIC_HISTOGRAM] = "histogram"};
    cairn_buffer_printf(page, "# HELP %s ", name);
    append_escaped(page, help, false);
    cairn_buffer_printf(page, "\n# TYPE %s %s\n", name, TYPE_NAMES[type]);
}

void cairn_metrics_labelled(cairn_buffer *page, const char *name, const char *label,
                            const char *label_value, double value)
{
    cairn_buffer_printf(page, "%s{%s=\"", name, label);
    append_escaped(page, label_value, true);
    cairn_buffer_printf(page, "\"} %s\n", format_value(value).text);
}

void cairn_metrics_counter(cairn_buffer *page, const char *name, const char *help, double value)
{
    cairn_metrics_family(page, name, help, CAIRN_METRIC_COUNTER);
    append_sample(page, name, "", value);
}

void cairn_metrics_gauge(cairn_buffer *page, const char *name, const char *help, double value)
{
    cairn_metrics_family(page, name, help, CAIRN_METRIC_GAUGE);
    append_sample(page, name, "", value);
}

void cairn_metrics_durations(cairn_buffer *page, const char *name, const char *help,
                             const cairn_duration_metric *metric)
{
    cairn_metrics_family(page, name, help, CAIRN_METRIC_HISTOGRAM);
    double count = 0;
    for (size_t i = 0; i < CAIRN_DURATION_BUCKETS; i++) {
        count += (double)metric->buckets[i];
        cairn_buffer_append_text(page, name);
        cairn_metrics_labelled(page, "_bucket", "le", format_value(BUCKET_BOUNDS[i]).text, count);
    }
    append_sample(page, name, "_sum", (double)metric->nanoseconds / 1e9);
    append_sample(page, name, "_count", count);
}
