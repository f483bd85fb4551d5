/* Writes a page of metrics in Prometheus's text format. Names begin with "cairn_" and are in base
 * units (_seconds, _bytes); a counter's ends with "_total". */
#pragma once

#include "common/containers/buffer.h"

#include <stdatomic.h>

enum {
    CAIRN_DURATION_BUCKETS = 16
};

/* A histogram of durations from 0.1 ms to 5 s. A zeroed one is empty. It takes no lock, and any
 * thread may add to it while another reports it. */
typedef struct cairn_duration_metric {
    _Atomic uint64_t buckets[CAIRN_DURATION_BUCKETS];
    _Atomic uint64_t nanoseconds;
} cairn_duration_metric;

/* A negative duration counts as zero. */
void cairn_duration_metric_add(cairn_duration_metric *metric, double seconds);

void cairn_duration_metric_merge(cairn_duration_metric *into, const cairn_duration_metric *from);

typedef enum cairn_metric_type {
    CAIRN_METRIC_COUNTER,
    CAIRN_METRIC_GAUGE,
    CAIRN_METRIC_HISTOGRAM,
} cairn_metric_type;

void cairn_metrics_counter(cairn_buffer *page, const char *name, const char *help, double value);
void cairn_metrics_gauge(cairn_buffer *page, const char *name, const char *help, double value);
void cairn_metrics_durations(cairn_buffer *page, const char *name, const char *help,
                             const cairn_duration_metric *metric);

/* A metric with a label is one call of cairn_metrics_family, then one of cairn_metrics_labelled for
 * each of the label's values. */
void cairn_metrics_family(cairn_buffer *page, const char *name, const char *help,
                          cairn_metric_type type);
void cairn_metrics_labelled(cairn_buffer *page, const char *name, const char *label,
                            const char *label_value, double value);
