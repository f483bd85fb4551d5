#include "common/os/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

void cairn_out_of_memory(void)
{
    fputs("cairn: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *cairn_allocate(size_t count, size_t item_size)
{
    void *memory = count > 0 && item_size > 0 ? calloc(count, item_size) : calloc(1, 1);
    if (!memory) {
        cairn_out_of_memory();
    }
    return memory;
}

void *cairn_duplicate(const void *bytes, size_t size)
{
    void *copy = cairn_allocate(size, 1);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

void cairn_give_back_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
