#include "client/ctl/readable.h"

#include "common/text/number.h"
#include "common/text/text.h"
#include "proto/json/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_LIST = 12,  /* items shown; a mesh has thousands, and --json gives them all */
    WIDEST_KEY = 32,    /* columns that a long key may push the values along by */
    EVENT_KEY_SIZE = 64 /* bytes; no key of an event comes near it */
};

static size_t count_characters(const cairn_buffer *text, size_t start)
{
    size_t count = 0;
    for (size_t i = start; i < text->size; i++) {
        count += (text->data[i] & 0xc0) != 0x80;
    }
    return count;
}

size_t cairn_ctl_printed_width(cairn_text text)
{
    cairn_buffer printed = {0};
    cairn_text_append_printable(&printed, text.data, text.size);
    const size_t width = count_characters(&printed, 0);
    cairn_buffer_free(&printed);
    return width;
}

void cairn_ctl_write_padded(cairn_buffer *out, cairn_text text, size_t width)
{
    const size_t start = out->size;
    cairn_text_append_printable(out, text.data, text.size);
    const size_t used = count_characters(out, start);
    cairn_buffer_printf(out, "%*s", used < width ? (int)(width - used) : 0, "");
}

static void write_list(cairn_buffer *out, const msgpack_object_array *list)
{
    cairn_buffer_printf(out, "[");
    for (uint32_t i = 0; i < list->size && i < LONGEST_LIST; i++) {
        cairn_buffer_printf(out, "%s", i > 0 ? ", " : "");
        cairn_ctl_write_inline(out, &list->ptr[i]);
    }
    if (list->size > LONGEST_LIST) {
        cairn_buffer_printf(out, ", and %u more", list->size - LONGEST_LIST);
    }
    cairn_buffer_printf(out, "]");
}

static void write_pairs(cairn_buffer *out, const msgpack_object_map *map)
{
    for (uint32_t i = 0; i < map->size; i++) {
        cairn_buffer_printf(out, "%s", i > 0 ? ", " : "");
        cairn_ctl_write_inline(out, &map->ptr[i].key);
        cairn_buffer_printf(out, " ");
        cairn_ctl_write_inline(out, &map->ptr[i].val);
    }
}

void cairn_ctl_write_inline(cairn_buffer *out, const msgpack_object *value)
{
    switch (value->type) {
    case MSGPACK_OBJECT_STR:
        cairn_text_append_printable(out, value->via.str.ptr, value->via.str.size);
        break;
    case MSGPACK_OBJECT_BOOLEAN:
        cairn_buffer_printf(out, "%s", value->via.boolean ? "yes" : "no");
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        cairn_text_append_double(out, round(value->via.f64 * 1e4) / 1e4);
        break;
    case MSGPACK_OBJECT_ARRAY:
        write_list(out, &value->via.array);
        break;
    case MSGPACK_OBJECT_MAP:
        cairn_buffer_printf(out, "{");
        write_pairs(out, &value->via.map);
        cairn_buffer_printf(out, "}");
        break;
    default:
        cairn_json_write(out, value, CAIRN_JSON_ONE_LINE);
    }
}

static void write_cell(cairn_buffer *out, const msgpack_object *value)
{
    if (value->type == MSGPACK_OBJECT_MAP) {
        write_pairs(out, &value->via.map);
    } else {
        cairn_ctl_write_inline(out, value);
    }
    cairn_buffer_printf(out, "\n");
}

static int key_column_width(const msgpack_object_map *map)
{
    size_t widest = 0;
    for (uint32_t i = 0; i < map->size; i++) {
        cairn_text key = {0};
        cairn_value_to_text(&map->ptr[i].key, &key);
        widest = key.size > widest && key.size <= WIDEST_KEY ? key.size : widest;
    }
    return (int)widest + 2;
}

void cairn_ctl_write_table(cairn_buffer *out, const msgpack_object *map)
{
    if (map->type != MSGPACK_OBJECT_MAP) {
        write_cell(out, map);
        return;
    }
    const int width = key_column_width(&map->via.map);
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object *value = &map->via.map.ptr[i].val;
        const size_t start = out->size;
        cairn_ctl_write_inline(out, &map->via.map.ptr[i].key);
        const int padding = width - (int)(out->size - start);
        cairn_buffer_printf(out, "%*s", padding > 2 ? padding : 2, "");

        if (!cairn_value_is(cairn_value_at(value, 0), MSGPACK_OBJECT_MAP)) {
            write_cell(out, value);
            continue;
        }
        for (uint32_t item = 0; item < value->via.array.size; item++) {
            cairn_buffer_printf(out, "%*s", item > 0 ? width : 0, "");
            write_cell(out, &value->via.array.ptr[item]);
        }
    }
}

static bool is_shown_elsewhere(cairn_text key)
{
    static const char SUFFIX[] = "_name";
    const size_t suffix_size = sizeof SUFFIX - 1;
    return cairn_text_equals(key, "tick") || cairn_text_equals(key, "type") ||
           (key.size > suffix_size &&
            memcmp(key.data + key.size - suffix_size, SUFFIX, suffix_size) == 0);
}

static void write_event_key(cairn_buffer *out, const msgpack_object *event, cairn_text key,
                            const msgpack_object *value)
{
    char name_key[EVENT_KEY_SIZE];
    snprintf(name_key, sizeof name_key, "%.*s_name", (int)key.size, key.data);
    const msgpack_object *name = cairn_value_find(event, name_key);

    cairn_buffer_printf(out, "  ");
    cairn_text_append_printable(out, key.data, key.size);
    cairn_buffer_printf(out, " ");
    if (name) {
        cairn_ctl_write_inline(out, name);
        cairn_buffer_printf(out, " (");
    }
    cairn_ctl_write_inline(out, value);
    cairn_buffer_printf(out, "%s", name ? ")" : "");
}

void cairn_ctl_write_event(cairn_buffer *out, const msgpack_object *event)
{
    uint64_t tick = 0;
    cairn_text type = cairn_text_of("unknown");
    cairn_value_to_uint(cairn_value_find(event, "tick"), &tick);
    cairn_value_to_text(cairn_value_find(event, "type"), &type);
    cairn_buffer_printf(out, "tick %" PRIu64 "  ", tick);
    cairn_text_append_printable(out, type.data, type.size);

    const uint32_t count = event->type == MSGPACK_OBJECT_MAP ? event->via.map.size : 0;
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object_kv *pair = &event->via.map.ptr[i];
        cairn_text key;
        if (cairn_value_to_text(&pair->key, &key) && !is_shown_elsewhere(key)) {
            write_event_key(out, event, key, &pair->val);
        }
    }
    cairn_buffer_printf(out, "\n");
}
