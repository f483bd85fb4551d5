#include "server/world/definition/map_builder.h"

#include "common/os/memory.h"

#include <string.h>

enum {
    SHORT_MAP = 0x80, /* msgpack's one-byte header, plus the count */
    MAX_SHORT_COUNT = 15,
    LONG_MAP = 0xde, /* then a 16-bit count */
};

cairn_map_builder cairn_map_open(cairn_buffer *out)
{
    const cairn_map_builder map = {out, out->size, 0};
    cairn_write_map(out, 0);
    return map;
}

cairn_buffer *cairn_map_key(cairn_map_builder *map, const char *key)
{
    map->count++;
    cairn_write_string(map->out, key);
    return map->out;
}

void cairn_map_put_packed(cairn_map_builder *map, const char *key, cairn_bytes value)
{
    cairn_buffer_append(cairn_map_key(map, key), value.data, value.size);
}

void cairn_map_put_name(cairn_map_builder *map, const char *key, cairn_text name)
{
    if (name.size > 0) {
        cairn_write_text(cairn_map_key(map, key), name);
    }
}

void cairn_map_put_unless_zero(cairn_map_builder *map, const char *key, float value)
{
    if (value != 0) {
        cairn_write_float(cairn_map_key(map, key), value);
    }
}

void cairn_map_close(const cairn_map_builder *map)
{
    cairn_buffer *out = map->out;
    if (out->failed || !cairn_buffer_reserve(out, 2)) {
        cairn_out_of_memory();
    }
    uint8_t *header = out->data + map->start;
    if (map->count <= MAX_SHORT_COUNT) {
        header[0] = (uint8_t)(SHORT_MAP + map->count);
        return;
    }
    memmove(header + 3, header + 1, out->size - map->start - 1);
    out->size += 2;
    header[0] = LONG_MAP;
    header[1] = (uint8_t)(map->count >> 8);
    header[2] = (uint8_t)map->count;
}
