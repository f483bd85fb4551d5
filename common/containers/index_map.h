/* A hash map from non-zero 64-bit keys, such as ids, to array indices. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CAIRN_NO_INDEX UINT32_MAX

typedef struct cairn_index_map {
    struct cairn_index_map_slot *slots;
    uint32_t count;
    uint32_t capacity; /* zero or a power of two */
} cairn_index_map;

/* CAIRN_NO_INDEX if the key is absent. */
uint32_t cairn_index_map_get(const cairn_index_map *map, uint64_t key);

/* Adds or replaces. False if memory ran out, and then nothing changed. */
bool cairn_index_map_try_put(cairn_index_map *map, uint64_t key, uint32_t index);

/* The same, but ends the process if memory runs out. */
void cairn_index_map_put(cairn_index_map *map, uint64_t key, uint32_t index);

/* Does nothing if the key is absent. */
void cairn_index_map_remove(cairn_index_map *map, uint64_t key);

/* Walks the keys in no set order: start `cursor` at zero, and stop at the key 0. */
uint64_t cairn_index_map_next_key(const cairn_index_map *map, uint32_t *cursor);

void cairn_index_map_clear(cairn_index_map *map);
void cairn_index_map_free(cairn_index_map *map);
