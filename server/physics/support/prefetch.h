/* Prefetches memory into the cache. */
#pragma once

#include <stddef.h>

enum {
    CAIRN_CACHE_LINE = 64
};

/* Always inlined, or gcc takes a call for one that does nothing. */
static inline __attribute__((always_inline)) void cairn_prefetch(const void *first, size_t size)
{
#pragma GCC unroll 8
    for (size_t offset = 0; offset < size; offset += CAIRN_CACHE_LINE) {
        __builtin_prefetch((const char *)first + offset);
    }
    __builtin_prefetch((const char *)first + size - 1);
}
