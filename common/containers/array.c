#include "common/containers/array.h"

#include <string.h>

enum {
    SMALLEST_CAPACITY = 4
};

static bool set_capacity(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    wanted = wanted > SMALLEST_CAPACITY ? wanted : SMALLEST_CAPACITY;
    if (wanted > UINT32_MAX || wanted > SIZE_MAX / item_size) {
        return false;
    }
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory); /* copied, because the pointer's own type is unknown */
    memory = realloc(memory, wanted * item_size);
    if (!memory) {
        return false;
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = (uint32_t)wanted;
    return true;
}

bool cairn_array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    const size_t grown = (size_t)*capacity + *capacity / 2;
    return set_capacity(items, capacity, grown > wanted ? grown : wanted, item_size);
}

void cairn_array_fit(void *items, uint32_t *capacity, uint32_t count, size_t item_size)
{
    if (*capacity > count) {
        set_capacity(items, capacity, count, item_size);
    }
}
