#include "proto/json/json.h"

#include "common/text/number.h"
#include "common/text/text.h"

#include <inttypes.h>

enum {
    LINE_WIDTH = 100,
    INDENT = 2,
    ON_ONE_LINE = -1, /* instead of an indent */
};

static void write_value(cairn_buffer *text, const msgpack_object *value, int indent);

static void write_hex(cairn_buffer *text, const char *bytes, uint32_t size)
{
    static const uint8_t DIGITS[] = "0123456789abcdef";
    cairn_buffer_append(text, "\"", 1);
    const bool has_room = cairn_buffer_reserve(text, 2 * (size_t)size);
    for (uint32_t i = 0; has_room && i < size; i++) {
        text->data[text->size++] = DIGITS[(uint8_t)bytes[i] >> 4];
        text->data[text->size++] = DIGITS[bytes[i] & 0xf];
    }
    cairn_buffer_append(text, "\"", 1);
}

/* A container is not spelled out, since quoting it at each level would double its size. */
static void write_key(cairn_buffer *text, const msgpack_object *key)
{
    switch (key->type) {
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
    case MSGPACK_OBJECT_EXT:
        write_value(text, key, ON_ONE_LINE);
        break;
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP:
        cairn_buffer_printf(text, "\"?\"");
        break;
    default:
        cairn_buffer_append(text, "\"", 1);
        write_value(text, key, ON_ONE_LINE);
        cairn_buffer_append(text, "\"", 1);
    }
    cairn_buffer_append(text, ": ", 2);
}

/* Gives up, with false, once the text has grown past `max_size`. */
static bool write_container(cairn_buffer *text, const msgpack_object *value, int indent,
                            size_t max_size)
{
    const bool is_map = value->type == MSGPACK_OBJECT_MAP;
    const uint32_t count = is_map ? value->via.map.size : value->via.array.size;
    const int inner = indent == ON_ONE_LINE ? ON_ONE_LINE : indent + INDENT;
    cairn_buffer_append(text, is_map ? "{" : "[", 1);
    for (uint32_t i = 0; i < count && text->size <= max_size; i++) {
        if (indent != ON_ONE_LINE) {
            cairn_buffer_printf(text, "%s\n%*s", i > 0 ? "," : "", inner, "");
        } else if (i > 0) {
            cairn_buffer_append(text, ", ", 2);
        }
        if (is_map) {
            write_key(text, &value->via.map.ptr[i].key);
        }
        write_value(text, is_map ? &value->via.map.ptr[i].val : &value->via.array.ptr[i], inner);
    }
    if (indent != ON_ONE_LINE && count > 0) {
        cairn_buffer_printf(text, "\n%*s", indent, "");
    }
    cairn_buffer_append(text, is_map ? "}" : "]", 1);
    return text->size <= max_size;
}

static size_t line_start(const cairn_buffer *text)
{
    size_t start = text->size;
    while (start > 0 && text->data[start - 1] != '\n') {
        start--;
    }
    return start;
}

static void write_fitted(cairn_buffer *text, const msgpack_object *value, int indent)
{
    const size_t start = text->size;
    if (indent == ON_ONE_LINE ||
        !write_container(text, value, ON_ONE_LINE, line_start(text) + LINE_WIDTH - 1)) {
        text->size = start;
        write_container(text, value, indent, SIZE_MAX);
    }
}

static void write_value(cairn_buffer *text, const msgpack_object *value, int indent)
{
    switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        cairn_buffer_printf(text, "%s", value->via.boolean ? "true" : "false");
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        cairn_buffer_printf(text, "%" PRIu64, value->via.u64);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        cairn_buffer_printf(text, "%" PRId64, value->via.i64);
        break;
    case MSGPACK_OBJECT_FLOAT32:
        cairn_text_append_float(text, (float)value->via.f64);
        break;
    case MSGPACK_OBJECT_FLOAT64:
        cairn_text_append_double(text, value->via.f64);
        break;
    case MSGPACK_OBJECT_STR:
        cairn_text_append_json(text, value->via.str.ptr, value->via.str.size);
        break;
    case MSGPACK_OBJECT_BIN:
        write_hex(text, value->via.bin.ptr, value->via.bin.size);
        break;
    case MSGPACK_OBJECT_EXT:
        write_hex(text, value->via.ext.ptr, value->via.ext.size);
        break;
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP:
        write_fitted(text, value, indent);
        break;
    default:
        cairn_buffer_printf(text, "null");
    }
}

void cairn_json_write(cairn_buffer *text, const msgpack_object *value, cairn_json_layout layout)
{
    write_value(text, value, layout == CAIRN_JSON_INDENTED ? 0 : ON_ONE_LINE);
    if (cairn_buffer_reserve(text, 1)) {
        text->data[text->size] = '\0';
    }
}

bool cairn_json_write_packed(cairn_buffer *text, cairn_bytes packed, cairn_json_layout layout)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    size_t used = 0;
    const bool valid = msgpack_unpack_next(&unpacked, (const char *)packed.data, packed.size,
                                           &used) == MSGPACK_UNPACK_SUCCESS;
    if (valid) {
        cairn_json_write(text, &unpacked.data, layout);
    }
    msgpack_unpacked_destroy(&unpacked);
    return valid;
}
