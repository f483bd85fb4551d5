/* A seeded, repeatable sequence, for tests and jitter. Not for secrets. */
#pragma once

#include "common/containers/hash.h"

typedef struct cairn_random {
    uint64_t state; /* any seed will do */
} cairn_random;

static inline uint64_t cairn_random_next(cairn_random *random)
{
    random->state += CAIRN_HASH_STEP;
    return cairn_hash_mix(random->state);
}

/* In [0, bound). */
static inline uint32_t cairn_random_below(cairn_random *random, uint32_t bound)
{
    return (uint32_t)(((cairn_random_next(random) >> 32) * bound) >> 32);
}

/* In [low, high). */
static inline double cairn_random_between(cairn_random *random, double low, double high)
{
    return low + (high - low) * (double)(cairn_random_next(random) >> 11) * 0x1p-53;
}
