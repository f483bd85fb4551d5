/* The distribution of non-negative values, in fixed memory (28 KiB) and with no allocation. A
 * zeroed one is empty. From 6e-8 to 4e9, in any unit, percentiles are within 0.8 %. */
#pragma once

#include <stdint.h>

enum {
    CAIRN_HISTOGRAM_OCTAVES = 56,
    CAIRN_HISTOGRAM_BUCKETS_PER_OCTAVE = 64,
    CAIRN_HISTOGRAM_BUCKETS = CAIRN_HISTOGRAM_OCTAVES * CAIRN_HISTOGRAM_BUCKETS_PER_OCTAVE
};

typedef struct cairn_histogram {
    uint64_t count;
    double sum, min, max; /* exact; zero when empty */
    uint64_t buckets[CAIRN_HISTOGRAM_BUCKETS];
} cairn_histogram;

/* A negative value counts as zero. NaN is ignored. */
void cairn_histogram_add(cairn_histogram *histogram, double value);

void cairn_histogram_merge(cairn_histogram *into, const cairn_histogram *from);

/* The least value that `percent` (0 to 100) of the values do not exceed. Zero when empty. */
double cairn_histogram_percentile(const cairn_histogram *histogram, double percent);

/* Zero when empty. */
double cairn_histogram_mean(const cairn_histogram *histogram);
