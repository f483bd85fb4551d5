/* Each power of two is split into equal buckets, as in Gil Tene's HdrHistogram. */
#include "common/math/histogram.h"

#include <math.h>

enum {
    LOWEST_EXPONENT = -24,
    PER_OCTAVE = CAIRN_HISTOGRAM_BUCKETS_PER_OCTAVE,
    LAST_BUCKET = CAIRN_HISTOGRAM_BUCKETS - 1
};

static int bucket_of(double value)
{
    const double scaled = ldexp(value, -LOWEST_EXPONENT);
    if (scaled < 1) {
        return 0;
    }
    const int octave = ilogb(scaled);
    if (octave >= CAIRN_HISTOGRAM_OCTAVES) {
        return LAST_BUCKET;
    }
    return octave * PER_OCTAVE + (int)((ldexp(scaled, -octave) - 1) * PER_OCTAVE);
}

/* The end buckets have no bounds, so they stand for the extremes. */
static double value_of(const cairn_histogram *histogram, int bucket)
{
    if (bucket == 0 || bucket == LAST_BUCKET) {
        return bucket == 0 ? histogram->min : histogram->max;
    }
    const int octave = bucket / PER_OCTAVE;
    const double middle =
        ldexp(1 + (bucket % PER_OCTAVE + 0.5) / PER_OCTAVE, octave + LOWEST_EXPONENT);
    return fmin(fmax(middle, histogram->min), histogram->max);
}

static void widen(cairn_histogram *histogram, double min, double max)
{
    histogram->min = histogram->count > 0 ? fmin(histogram->min, min) : min;
    histogram->max = fmax(histogram->max, max);
}

void cairn_histogram_add(cairn_histogram *histogram, double value)
{
    if (isnan(value)) {
        return;
    }
    value = fmax(value, 0);
    widen(histogram, value, value);
    histogram->count++;
    histogram->sum += value;
    histogram->buckets[bucket_of(value)]++;
}

void cairn_histogram_merge(cairn_histogram *into, const cairn_histogram *from)
{
    if (from->count == 0) {
        return;
    }
    widen(into, from->min, from->max);
    into->count += from->count;
    into->sum += from->sum;
    for (int i = 0; i <= LAST_BUCKET; i++) {
        into->buckets[i] += from->buckets[i];
    }
}

double cairn_histogram_percentile(const cairn_histogram *histogram, double percent)
{
    const double rank = ceil(percent * (double)histogram->count / 100);
    if (rank <= 1 || rank >= (double)histogram->count) {
        return rank <= 1 ? histogram->min : histogram->max;
    }
    int bucket = 0;
    for (uint64_t seen = histogram->buckets[0]; (double)seen < rank && bucket < LAST_BUCKET;) {
        seen += histogram->buckets[++bucket];
    }
    return value_of(histogram, bucket);
}

double cairn_histogram_mean(const cairn_histogram *histogram)
{
    return histogram->count > 0 ? histogram->sum / (double)histogram->count : 0;
}
