/* Open addressing with linear probing. Backward-shift deletion, so there are no tombstones. */
#include "common/containers/index_map.h"

#include "common/containers/hash.h"

#include <stdlib.h>
#include <string.h>

typedef struct __attribute__((packed, aligned(4))) cairn_index_map_slot {
    uint64_t key; /* zero when the slot is free */
    uint32_t index;
} slot;

enum {
    SMALLEST_CAPACITY = 16
};

static uint32_t home_of(const cairn_index_map *map, uint64_t key)
{
    return (uint32_t)cairn_hash_mix(key) & (map->capacity - 1);
}

/* The slot that holds the key, or else the free one where it belongs. */
static uint32_t probe(const cairn_index_map *map, uint64_t key)
{
    uint32_t at = home_of(map, key);
    while (map->slots[at].key != 0 && map->slots[at].key != key) {
        at = (at + 1) & (map->capacity - 1);
    }
    return at;
}

static bool grow(cairn_index_map *map)
{
    const uint32_t capacity = map->capacity > 0 ? 2 * map->capacity : SMALLEST_CAPACITY;
    if (capacity == 0) {
        return false;
    }
    cairn_index_map grown = {calloc(capacity, sizeof(slot)), map->count, capacity};
    if (!grown.slots) {
        return false;
    }
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key != 0) {
            grown.slots[probe(&grown, map->slots[i].key)] = map->slots[i];
        }
    }
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t cairn_index_map_get(const cairn_index_map *map, uint64_t key)
{
    if (map->count == 0) {
        return CAIRN_NO_INDEX;
    }
    const slot *found = &map->slots[probe(map, key)];
    return found->key != 0 ? found->index : CAIRN_NO_INDEX;
}

bool cairn_index_map_try_put(cairn_index_map *map, uint64_t key, uint32_t index)
{
    if (map->count >= map->capacity / 8 * 5 && !grow(map)) {
        return false;
    }
    slot *found = &map->slots[probe(map, key)];
    map->count += found->key == 0;
    *found = (slot){key, index};
    return true;
}

void cairn_index_map_remove(cairn_index_map *map, uint64_t key)
{
    if (map->count == 0) {
        return;
    }
    uint32_t gap = probe(map, key);
    if (map->slots[gap].key == 0) {
        return;
    }
    const uint32_t mask = map->capacity - 1;
    for (uint32_t at = (gap + 1) & mask; map->slots[at].key != 0; at = (at + 1) & mask) {
        const uint32_t from_home = (at - home_of(map, map->slots[at].key)) & mask;
        if (from_home >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].key = 0;
    map->count--;
}

uint64_t cairn_index_map_next_key(const cairn_index_map *map, uint32_t *cursor)
{
    uint64_t key = 0;
    while (key == 0 && *cursor < map->capacity) {
        key = map->slots[(*cursor)++].key;
    }
    return key;
}

void cairn_index_map_clear(cairn_index_map *map)
{
    if (map->count > 0) {
        memset(map->slots, 0, map->capacity * sizeof(slot));
        map->count = 0;
    }
}

void cairn_index_map_free(cairn_index_map *map)
{
    free(map->slots);
    *map = (cairn_index_map){0};
}
