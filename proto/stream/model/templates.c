#include "proto/stream/model/templates.h"

#include "common/containers/hash_seed.h"
#include "proto/stream/model/definition.h"

#include <string.h>

static bool matches(const cairn_template *template, cairn_bytes bytes)
{
    return template && template->size == bytes.size &&
           memcmp(template->bytes, bytes.data, bytes.size) == 0;
}

cairn_template *cairn_template_create(cairn_bytes bytes)
{
    cairn_template *template = malloc(sizeof *template + bytes.size);
    if (template) {
        *template = (cairn_template){
            .layers = cairn_definition_layers(bytes), .references = 1, .size = bytes.size};
        memcpy(template->bytes, bytes.data, bytes.size);
    }
    return template;
}

static cairn_template *make(cairn_templates *templates, cairn_bytes bytes, uint64_t key)
{
    cairn_template *template = cairn_template_create(bytes);
    if (!template) {
        return NULL;
    }
    template->key = key;
    if (key != 0) {
        if (!cairn_array_try_reserve(&templates->all, templates->all.count + 1) ||
            !cairn_index_map_try_put(&templates->index_of_key, key, templates->all.count)) {
            free(template);
            return NULL;
        }
        templates->all.items[templates->all.count++] = template;
    }
    return template;
}

static cairn_template *find_or_make(cairn_templates *templates, cairn_bytes bytes)
{
    const uint64_t key = cairn_hash_bytes(cairn_hash_seed(), bytes.data, bytes.size) | 1;
    const uint32_t index = cairn_index_map_get(&templates->index_of_key, key);
    if (index == CAIRN_NO_INDEX) {
        return make(templates, bytes, key);
    }
    cairn_template *found = templates->all.items[index];
    return matches(found, bytes) ? found : make(templates, bytes, 0);
}

cairn_template *cairn_templates_acquire(cairn_templates *templates, cairn_bytes bytes)
{
    if (!matches(templates->latest, bytes)) {
        templates->latest = find_or_make(templates, bytes);
    }
    if (templates->latest) {
        templates->latest->users++;
    }
    return templates->latest;
}

void cairn_templates_release(cairn_templates *templates, cairn_template *template)
{
    if (!template || --template->users > 0) {
        return;
    }
    if (template->key != 0) {
        const uint32_t index = cairn_index_map_get(&templates->index_of_key, template->key);
        cairn_index_map_remove(&templates->index_of_key, template->key);
        cairn_array_swap_remove(&templates->all, index);
        if (index < templates->all.count) {
            /* Cannot fail: the map has just lost a key. */
            cairn_index_map_try_put(&templates->index_of_key, templates->all.items[index]->key,
                                    index);
        }
    }
    if (templates->latest == template) {
        templates->latest = NULL;
    }
    cairn_template_unref(template);
}

void cairn_templates_free(cairn_templates *templates)
{
    cairn_array_free(&templates->all);
    cairn_index_map_free(&templates->index_of_key);
}

void cairn_template_ref(cairn_template *template)
{
    atomic_fetch_add(&template->references, 1);
}

void cairn_template_unref(cairn_template *template)
{
    if (atomic_fetch_sub(&template->references, 1) == 1) {
        free(template);
    }
}
