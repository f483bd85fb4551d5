#include "proto/stream/packed/template_cache.h"

#include <string.h>

uint32_t cairn_template_cache_find(const cairn_template_cache *cache,
                                   const cairn_template *template)
{
    for (uint32_t i = 0; i < CAIRN_CACHED_TEMPLATES; i++) {
        const cairn_template *entry = cache->entries[i];
        if (entry == template ||
            (entry && entry->key == template->key && entry->size == template->size &&
             memcmp(entry->bytes, template->bytes, entry->size) == 0)) {
            return i + 1;
        }
    }
    return 0;
}

uint32_t cairn_template_cache_vacancy(const cairn_template_cache *cache)
{
    for (uint32_t i = 0; i < CAIRN_CACHED_TEMPLATES; i++) {
        if (!cache->entries[i]) {
            return i + 1;
        }
    }
    return cache->newest % CAIRN_CACHED_TEMPLATES + 1;
}

void cairn_template_cache_put(cairn_template_cache *cache, uint32_t number,
                              cairn_template *template)
{
    cairn_template *old = cache->entries[number - 1];
    cache->entries[number - 1] = template;
    if (template) {
        cairn_template_ref(template);
        cache->size += template->size;
    }
    if (old) {
        cache->size -= old->size;
        cairn_template_unref(old);
    }
}

bool cairn_template_cache_put_bytes(cairn_template_cache *cache, uint32_t number, cairn_bytes bytes)
{
    cairn_template *template = cairn_template_create(bytes);
    if (!template) {
        return false;
    }
    cairn_template_cache_put(cache, number, template);
    cairn_template_unref(template);
    return true;
}

void cairn_template_cache_keep(cairn_template_cache *cache, uint64_t entries)
{
    for (uint32_t i = 0; i < CAIRN_CACHED_TEMPLATES; i++) {
        if (!(entries >> i & 1)) {
            cairn_template_cache_put(cache, i + 1, NULL);
        }
    }
}

void cairn_template_cache_keep_used(cairn_template_cache *cache)
{
    uint64_t used = 0;
    for (uint32_t i = 0; i < CAIRN_CACHED_TEMPLATES; i++) {
        used |= (uint64_t)(cache->entries[i] && cache->entries[i]->users > 0) << i;
    }
    cairn_template_cache_keep(cache, used);
}

cairn_template_cache cairn_template_cache_copy(const cairn_template_cache *cache)
{
    for (uint32_t i = 0; i < CAIRN_CACHED_TEMPLATES; i++) {
        if (cache->entries[i]) {
            cairn_template_ref(cache->entries[i]);
        }
    }
    return *cache;
}
