/* A seed for hashing outside input, so that a peer cannot work out keys that collide. */
#pragma once

#include "common/containers/hash.h"

#include <stdio.h>

#ifdef __linux__
#include <sys/auxv.h>
#endif

/* The same throughout a process and its forks, and new in each run. Never store or send a hash
 * that comes from it. */
static inline uint64_t cairn_hash_seed(void)
{
#ifdef __linux__
    enum {
        RANDOM_BYTES = 16 /* that the kernel gives each process */
    };
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return cairn_hash_bytes(0, (const void *)getauxval(AT_RANDOM), RANDOM_BYTES);
#else
    return cairn_hash_mix((uintptr_t)stderr); /* the C library is loaded at a random address */
#endif
}
