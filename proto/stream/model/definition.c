#include "proto/stream/model/definition.h"

#include "proto/stream/focus.h"
#include "proto/value/document.h"
#include "proto/value/writer.h"

static bool key_is(cairn_bytes key, const char *name)
{
    cairn_bytes text;
    return cairn_bytes_take_string(&key, &text) &&
           cairn_text_equals((cairn_text){(const char *)text.data, text.size}, name);
}

/* Puts the map's header in front of the pairs that `scratch` holds. */
static void prepend_header(cairn_buffer *scratch, uint32_t pair_count)
{
    const size_t pairs_size = scratch->size;
    cairn_write_map(scratch, pair_count);
    if (!scratch->failed) {
        uint8_t header[1 + sizeof pair_count];
        const size_t header_size = scratch->size - pairs_size;
        memcpy(header, scratch->data + pairs_size, header_size);
        memmove(scratch->data + header_size, scratch->data, pairs_size);
        memcpy(scratch->data, header, header_size);
    }
}

bool cairn_definition_split(cairn_bytes whole, cairn_buffer *scratch, cairn_definition_parts *parts)
{
    *parts = (cairn_definition_parts){0};
    cairn_buffer_clear(scratch);
    uint32_t pair_count = 0;
    if (!cairn_bytes_take_map(&whole, &pair_count)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pair_count; i++) {
        cairn_bytes key;
        cairn_bytes value;
        if (!cairn_bytes_take_value(&whole, &key) || !cairn_bytes_take_value(&whole, &value)) {
            return false;
        }
        const size_t pair_size = key.size + value.size;
        if (!key_is(key, "id") &&
            !(key_is(key, "name") && cairn_bytes_take_string(&value, &parts->name))) {
            cairn_buffer_append(scratch, key.data, pair_size);
            kept++;
        }
    }
    prepend_header(scratch, kept);
    parts->template = cairn_buffer_bytes(scratch);
    return whole.size == 0 && !scratch->failed;
}

void cairn_definition_join(cairn_buffer *out, cairn_id id, const cairn_definition_parts *parts)
{
    cairn_bytes pairs = parts->template;
    uint32_t pair_count = 0;
    out->failed = out->failed || !cairn_bytes_take_map(&pairs, &pair_count);
    cairn_write_map(out, pair_count + (parts->name.data ? 2 : 1));
    cairn_write_string(out, "id");
    cairn_write_uint(out, id);
    if (parts->name.data) {
        cairn_write_string(out, "name");
        cairn_write_text(out, (cairn_text){(const char *)parts->name.data, parts->name.size});
    }
    cairn_buffer_append(out, pairs.data, pairs.size);
}

bool cairn_definition_find(cairn_bytes map, const char *key, cairn_bytes *value)
{
    uint32_t pair_count = 0;
    cairn_bytes_take_map(&map, &pair_count);
    cairn_bytes name;
    for (; pair_count > 0 && cairn_bytes_take_value(&map, &name) &&
           cairn_bytes_take_value(&map, value);
         pair_count--) {
        if (key_is(name, key)) {
            return true;
        }
    }
    return false;
}

bool cairn_definition_read_uint(cairn_bytes value, uint32_t *number)
{
    enum {
        MAX_FIXINT = 0x7f,
        UINT8_TAG = 0xcc,
        UINT32_TAG = 0xce,
    };
    const uint8_t tag = value.data[0];
    if (tag > MAX_FIXINT && (tag < UINT8_TAG || tag > UINT32_TAG)) {
        return false;
    }
    *number = tag <= MAX_FIXINT ? tag : 0;
    for (size_t i = 1; i < value.size; i++) {
        *number = *number << 8 | value.data[i];
    }
    return true;
}

uint32_t cairn_definition_layers(cairn_bytes map)
{
    cairn_bytes value;
    uint32_t layers = CAIRN_DEFAULT_LAYERS;
    if (cairn_definition_find(map, "layers", &value)) {
        cairn_definition_read_uint(value, &layers);
    }
    return layers;
}
