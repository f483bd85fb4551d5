#include "server/world/definition/form.h"

#include "common/containers/hash_seed.h"

#include <string.h>

static uint64_t key_of(cairn_bytes source)
{
    return cairn_hash_bytes(cairn_hash_seed(), source.data, source.size) | 1;
}

cairn_form *cairn_form_find(const cairn_form_catalog *catalog, cairn_bytes source)
{
    const uint32_t index = cairn_index_map_get(&catalog->by_key, key_of(source));
    if (index == CAIRN_NO_INDEX) {
        return NULL;
    }
    cairn_form *form = catalog->forms.items[index];
    const bool same = form->source.size == source.size &&
                      memcmp(form->source.data, source.data, source.size) == 0;
    return same ? cairn_form_retain(form) : NULL;
}

cairn_form *cairn_form_create(cairn_form_catalog *catalog, cairn_shape *shape, cairn_bytes source,
                              cairn_bytes shown)
{
    cairn_form *form = cairn_allocate(1, sizeof *form + source.size + shown.size);
    uint8_t *bytes = (uint8_t *)(form + 1);
    *form = (cairn_form){.references = 1, .shape = shape, .catalog = catalog};
    form->source = (cairn_bytes){memcpy(bytes, source.data, source.size), source.size};
    form->shown = form->source;
    if (shown.size > 0) {
        form->shown =
            (cairn_bytes){memcpy(bytes + source.size, shown.data, shown.size), shown.size};
    }
    const uint64_t key = key_of(source);
    if (cairn_index_map_get(&catalog->by_key, key) == CAIRN_NO_INDEX) {
        form->key = key;
        cairn_index_map_put(&catalog->by_key, key, catalog->forms.count);
        cairn_array_push(&catalog->forms, form);
    }
    return form;
}

cairn_form *cairn_form_retain(cairn_form *form)
{
    if (form) {
        form->references++;
    }
    return form;
}

static void strike_off(cairn_form_catalog *catalog, uint64_t key)
{
    const uint32_t index = cairn_index_map_get(&catalog->by_key, key);
    cairn_index_map_remove(&catalog->by_key, key);
    cairn_array_swap_remove(&catalog->forms, index);
    if (index < catalog->forms.count) {
        cairn_index_map_put(&catalog->by_key, catalog->forms.items[index]->key, index);
    }
}

void cairn_form_release(cairn_form *form)
{
    if (!form || --form->references > 0) {
        return;
    }
    if (form->key != 0) {
        strike_off(form->catalog, form->key);
    }
    cairn_shape_release(form->shape);
    free(form);
}

void cairn_form_catalog_free(cairn_form_catalog *catalog)
{
    cairn_array_free(&catalog->forms);
    cairn_index_map_free(&catalog->by_key);
}
