#include "server/world/definition/shared_shape.h"

#include "common/containers/hash_seed.h"

#include <string.h>

static uint64_t key_of(cairn_bytes source)
{
    return cairn_hash_bytes(cairn_hash_seed(), source.data, source.size) | 1;
}

cairn_shared_shape *cairn_shared_shape_find(const cairn_shape_cache *shape_cache,
                                            cairn_bytes source)
{
    const uint32_t index = cairn_index_map_get(&shape_cache->by_key, key_of(source));
    if (index == CAIRN_NO_INDEX) {
        return NULL;
    }
    cairn_shared_shape *shared = shape_cache->shapes.items[index];
    const bool same = shared->source.size == source.size &&
                      memcmp(shared->source.data, source.data, source.size) == 0;
    return same ? cairn_shared_shape_retain(shared) : NULL;
}

cairn_shared_shape *cairn_shared_shape_create(cairn_shape_cache *shape_cache, cairn_shape *geometry,
                                              cairn_buffer *definitions, cairn_byte_range source,
                                              cairn_byte_range streamed)
{
    uint8_t *memory = definitions->failed ? NULL : realloc(definitions->data, definitions->size);
    if (!memory) {
        cairn_out_of_memory();
    }
    *definitions = (cairn_buffer){0};
    cairn_shared_shape *shared = cairn_allocate(1, sizeof *shared);
    *shared =
        (cairn_shared_shape){.references = 1,
                             .geometry = geometry,
                             .source = {memory + source.start, source.end - source.start},
                             .streamed = {memory + streamed.start, streamed.end - streamed.start},
                             .memory = memory,
                             .shape_cache = shape_cache};
    const uint64_t key = key_of(shared->source);
    if (cairn_index_map_get(&shape_cache->by_key, key) == CAIRN_NO_INDEX) {
        shared->key = key;
        cairn_index_map_put(&shape_cache->by_key, key, shape_cache->shapes.count);
        cairn_array_push(&shape_cache->shapes, shared);
    }
    return shared;
}

cairn_shared_shape *cairn_shared_shape_retain(cairn_shared_shape *shared)
{
    if (shared) {
        shared->references++;
    }
    return shared;
}

static void remove_from_cache(cairn_shape_cache *shape_cache, uint64_t key)
{
    const uint32_t index = cairn_index_map_get(&shape_cache->by_key, key);
    cairn_index_map_remove(&shape_cache->by_key, key);
    cairn_array_swap_remove(&shape_cache->shapes, index);
    if (index < shape_cache->shapes.count) {
        cairn_index_map_put(&shape_cache->by_key, shape_cache->shapes.items[index]->key, index);
    }
}

void cairn_shared_shape_release(cairn_shared_shape *shared)
{
    if (!shared || --shared->references > 0) {
        return;
    }
    if (shared->key != 0) {
        remove_from_cache(shared->shape_cache, shared->key);
    }
    cairn_shape_release(shared->geometry);
    free(shared->memory);
    free(shared);
}

void cairn_shape_cache_free(cairn_shape_cache *shape_cache)
{
    cairn_array_free(&shape_cache->shapes);
    cairn_index_map_free(&shape_cache->by_key);
}
