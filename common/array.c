#include "common/array.h"

#include <string.h>

enum {
    SMALLEST_CAPACITY = 4
};

bool cairn_array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = (size_t)*capacity + *capacity / 2;
    grown = grown > wanted ? grown : wanted;
    grown = grown > SMALLEST_CAPACITY ? grown : SMALLEST_CAPACITY;
    if (grown > UINT32_MAX || grown > SIZE_MAX / item_size) {
        return false;
    }
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory); /* copied, because the pointer's own type is unknown */
    memory = realloc(memory, grown * item_size);
    if (!memory) {
        return false;
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = (uint32_t)grown;
    return true;
}
