#include "server/world/definition/user_data.h"

#include "common/os/memory.h"
#include "proto/value/document.h"
#include "proto/value/writer.h"

#include <string.h>

/* JavaScript's @msgpack/msgpack refuses a whole message that has this key at any depth. */
#define PROTO_KEY "__proto__"

static bool check_data_key(const msgpack_object_kv *pairs, uint32_t index, bool from_client,
                           cairn_error *error)
{
    cairn_text key;
    if (!cairn_value_to_text(&pairs[index].key, &key) ||
        (key.size > 0 && memchr(key.data, '\0', key.size))) {
        return cairn_refuse(error, "data: its keys must be strings with no NUL");
    }
    if (from_client && cairn_text_equals(key, PROTO_KEY)) {
        return cairn_refuse(error, "data: cannot have the key \"" PROTO_KEY
                                   "\", which JavaScript clients refuse to read");
    }
    for (uint32_t i = 0; i < index; i++) {
        if (msgpack_object_equal(pairs[i].key, pairs[index].key)) {
            return cairn_refuse(error, "data: has the key %s twice", cairn_quote(key).text);
        }
    }
    return true;
}

static bool check_data(const msgpack_object *value, uint32_t depth, bool from_client,
                       cairn_error *error)
{
    if (depth > CAIRN_MAX_DATA_DEPTH) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "data: is nested deeper than the limit of %d",
                          CAIRN_MAX_DATA_DEPTH);
    }
    double number = 0;
    if ((cairn_value_to_number(value, &number) && !isfinite(number)) ||
        (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 > INT64_MAX) ||
        (value->type == MSGPACK_OBJECT_EXT && !cairn_value_is_undefined(value))) {
        return cairn_refuse(error, "data: may hold no NaN, infinity, integer of 2^63 or more, or "
                                   "extension type");
    }
    for (uint32_t i = 0; i < cairn_value_length(value); i++) {
        if (!check_data(cairn_value_at(value, i), depth + 1, from_client, error)) {
            return false;
        }
    }
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        if (!check_data_key(value->via.map.ptr, i, from_client, error) ||
            !check_data(&value->via.map.ptr[i].val, depth + 1, from_client, error)) {
            return false;
        }
    }
    return true;
}

/* Adds underscores until the map has no such key. */
static void write_escaped_key(cairn_buffer *out, const msgpack_object *map)
{
    cairn_buffer key = {0};
    cairn_buffer_append_text(&key, PROTO_KEY);
    while (!key.failed && cairn_value_find_raw(map, cairn_buffer_text(&key))) {
        cairn_buffer_append_text(&key, "_");
    }
    cairn_write_string(out, cairn_buffer_text(&key));
    out->failed |= key.failed;
    cairn_buffer_free(&key);
}

/* Treats undefined as JSON.stringify does: a map loses that key, and a list gets a nil. */
static void write_data(cairn_buffer *out, const msgpack_object *value, bool escapes)
{
    if (value->type == MSGPACK_OBJECT_ARRAY) {
        cairn_write_array(out, value->via.array.size);
        for (uint32_t i = 0; i < value->via.array.size; i++) {
            write_data(out, cairn_value_at(value, i), escapes);
        }
        return;
    }
    if (value->type != MSGPACK_OBJECT_MAP) {
        cairn_write_value(out, cairn_value_is_undefined(value) ? &(msgpack_object){0} : value);
        return;
    }
    const msgpack_object_map map = value->via.map;
    uint32_t count = 0;
    for (uint32_t i = 0; i < map.size; i++) {
        count += !cairn_value_is_undefined(&map.ptr[i].val);
    }
    cairn_write_map(out, count);
    for (uint32_t i = 0; i < map.size; i++) {
        if (cairn_value_is_undefined(&map.ptr[i].val)) {
            continue;
        }
        if (escapes && cairn_value_is_string(&map.ptr[i].key, PROTO_KEY)) {
            write_escaped_key(out, value);
        } else {
            cairn_write_value(out, &map.ptr[i].key);
        }
        write_data(out, &map.ptr[i].val, escapes);
    }
}

static bool is_hexadecimal(cairn_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\0' || !strchr("0123456789abcdef", text.data[i])) {
            return false;
        }
    }
    return text.size > 0 && text.size % 2 == 0;
}

/* The most bytes that a value can have gained by an export. JSON has no float32, so one comes back
 * as 9 bytes, and no binary, which comes back as hexadecimal text. */
static uint64_t export_growth(const msgpack_object *value)
{
    cairn_text text;
    double number = 0;
    if (cairn_value_to_text(value, &text)) {
        return is_hexadecimal(text) ? text.size / 2 + 1 : 0;
    }
    if (cairn_value_to_number(value, &number)) {
        return value->type == MSGPACK_OBJECT_FLOAT64 || fabs(number) > INT32_MAX ? 4 : 0;
    }
    uint64_t growth = 0;
    for (uint32_t i = 0; i < cairn_value_length(value); i++) {
        growth += export_growth(cairn_value_at(value, i));
    }
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        growth += export_growth(&value->via.map.ptr[i].val);
    }
    return growth;
}

bool cairn_user_data_read(cairn_fields in, const cairn_parse_context *context, cairn_buffer *data)
{
    const msgpack_object *value = cairn_field(in, "data");
    if (!value) {
        return true;
    }
    write_data(data, value, false);
    if (data->failed) {
        cairn_out_of_memory();
    }
    const uint64_t size = data->size - (context->from_client ? 0 : export_growth(value));
    return cairn_limit_check("data", size, "bytes", context->limits->data_bytes, "max-data-bytes",
                             in.error) &&
           cairn_budget_spend(context->budget, data->size / 8, "data", in.error) &&
           check_data(value, 0, context->from_client, in.error);
}

void cairn_user_data_write_streamed(cairn_buffer *out, cairn_bytes data)
{
    if (!memmem(data.data, data.size, PROTO_KEY, strlen(PROTO_KEY))) {
        cairn_buffer_append(out, data.data, data.size);
        return;
    }
    cairn_document document;
    cairn_error error;
    if (!cairn_document_parse(data, CAIRN_DOCUMENT_ANY_SIZE, &document, &error)) {
        cairn_out_of_memory(); /* it was checked when it was read */
    }
    write_data(out, &document.root, true);
    cairn_document_free(&document);
}
