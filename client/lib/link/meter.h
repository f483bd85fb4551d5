/* Bytes a second, over about the last second. */
#pragma once

#include <math.h>
#include <stdint.h>

/* A zeroed one has seen nothing. */
typedef struct cairn_meter {
    uint64_t total;
    double rate; /* as of `updated` */
    double updated;
} cairn_meter;

/* An exponential moving average: rate = sum of bytes_i * exp(-(now - t_i) / 1 s) / 1 s. */
static inline double cairn_meter_rate(const cairn_meter *meter, double now)
{
    return meter->rate * exp(fmin(meter->updated - now, 0));
}

static inline void cairn_meter_add(cairn_meter *meter, uint64_t bytes, double now)
{
    *meter = (cairn_meter){meter->total + bytes, cairn_meter_rate(meter, now) + (double)bytes, now};
}
