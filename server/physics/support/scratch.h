/* Working memory, aligned for SIMD, that is kept from step to step. A zeroed one is empty. */
#pragma once

#include "common/os/memory.h"

#include <stdlib.h>

typedef struct cairn_aligned_scratch {
    void *memory; /* release it with free() */
    size_t size;
} cairn_aligned_scratch;

/* Room for `count` items. What it held before is lost. */
static inline void *cairn_scratch_take(cairn_aligned_scratch *scratch, size_t count,
                                       size_t item_size)
{
    const size_t alignment = 64;
    const size_t size = count * item_size;
    if (size > scratch->size || !scratch->memory) {
        free(scratch->memory);
        scratch->size = ((size + size / 2) / alignment + 1) * alignment;
        scratch->memory = aligned_alloc(alignment, scratch->size);
        if (!scratch->memory) {
            cairn_out_of_memory();
        }
    }
    return scratch->memory;
}
