#include "proto/value/value.h"

#include "common/text/text.h"

#include <float.h>
#include <string.h>

cairn_text cairn_text_of(const char *string)
{
    return string ? (cairn_text){string, strlen(string)} : (cairn_text){"", 0};
}

bool cairn_text_equals(cairn_text text, const char *string)
{
    return text.size == strlen(string) &&
           (text.size == 0 || memcmp(text.data, string, text.size) == 0);
}

cairn_text cairn_text_truncate(cairn_text text, size_t max_size)
{
    return (cairn_text){text.data, cairn_utf8_fit(text.data, text.size, max_size)};
}

bool cairn_value_is(const msgpack_object *value, msgpack_object_type type)
{
    return value && value->type == type;
}

bool cairn_value_is_string(const msgpack_object *value, const char *string)
{
    cairn_text text;
    return cairn_value_to_text(value, &text) && cairn_text_equals(text, string);
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool cairn_value_is_word(const msgpack_object *value, const char *word)
{
    cairn_text text;
    if (!cairn_value_to_text(value, &text)) {
        return false;
    }
    while (text.size > 0 && is_blank(text.data[text.size - 1])) {
        text.size--;
    }
    size_t at = 0;
    while (at < text.size && is_blank(text.data[at])) {
        at++;
    }
    /* Not tolower, which follows the locale of a program that links the client library. */
    for (; at < text.size && *word != '\0'; at++, word++) {
        const char c = text.data[at];
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != *word) {
            return false;
        }
    }
    return at == text.size && *word == '\0';
}

bool cairn_value_is_undefined(const msgpack_object *value)
{
    return cairn_value_is(value, MSGPACK_OBJECT_EXT) && value->via.ext.type == 0 &&
           value->via.ext.size <= 1;
}

bool cairn_value_is_given(const msgpack_object *value)
{
    return value && value->type != MSGPACK_OBJECT_NIL && !cairn_value_is_undefined(value);
}

const msgpack_object *cairn_value_find_raw(const msgpack_object *map, const char *key)
{
    const uint32_t count = cairn_value_is(map, MSGPACK_OBJECT_MAP) ? map->via.map.size : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (cairn_value_is_string(&map->via.map.ptr[i].key, key)) {
            return &map->via.map.ptr[i].val;
        }
    }
    return NULL;
}

const msgpack_object *cairn_value_find(const msgpack_object *map, const char *key)
{
    const msgpack_object *value = cairn_value_find_raw(map, key);
    return cairn_value_is_given(value) ? value : NULL;
}

uint32_t cairn_value_length(const msgpack_object *array)
{
    return cairn_value_is(array, MSGPACK_OBJECT_ARRAY) ? array->via.array.size : 0;
}

const msgpack_object *cairn_value_at(const msgpack_object *array, uint32_t index)
{
    return index < cairn_value_length(array) ? &array->via.array.ptr[index] : NULL;
}

const char *cairn_value_kind(const msgpack_object *value)
{
    static const char *const kinds[] = {
        [MSGPACK_OBJECT_NIL] = "null",
        [MSGPACK_OBJECT_BOOLEAN] = "a boolean",
        [MSGPACK_OBJECT_POSITIVE_INTEGER] = "an integer",
        [MSGPACK_OBJECT_NEGATIVE_INTEGER] = "a negative integer",
        [MSGPACK_OBJECT_FLOAT32] = "a real number",
        [MSGPACK_OBJECT_FLOAT64] = "a real number",
        [MSGPACK_OBJECT_STR] = "a string",
        [MSGPACK_OBJECT_ARRAY] = "an array",
        [MSGPACK_OBJECT_MAP] = "a map",
        [MSGPACK_OBJECT_BIN] = "binary data",
        [MSGPACK_OBJECT_EXT] = "an extension",
    };
    return value ? kinds[value->type] : "nothing";
}

bool cairn_value_to_bool(const msgpack_object *value, bool *result)
{
    if (!cairn_value_is(value, MSGPACK_OBJECT_BOOLEAN)) {
        return false;
    }
    *result = value->via.boolean;
    return true;
}

bool cairn_value_to_uint(const msgpack_object *value, uint64_t *result)
{
    if (cairn_value_is(value, MSGPACK_OBJECT_POSITIVE_INTEGER)) {
        *result = value->via.u64;
        return true;
    }
    double real = 0;
    if (!cairn_value_to_real(value, &real) || real < 0 || real >= 0x1p64 || real != floor(real)) {
        return false;
    }
    *result = (uint64_t)real;
    return true;
}

bool cairn_value_to_text(const msgpack_object *value, cairn_text *result)
{
    if (!cairn_value_is(value, MSGPACK_OBJECT_STR)) {
        return false;
    }
    *result = (cairn_text){value->via.str.ptr, value->via.str.size};
    return true;
}

bool cairn_value_to_number(const msgpack_object *value, double *result)
{
    switch (value ? value->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        *result = (double)value->via.u64;
        return true;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *result = (double)value->via.i64;
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *result = value->via.f64;
        return true;
    default:
        return false;
    }
}

bool cairn_value_to_real(const msgpack_object *value, double *result)
{
    double number = 0;
    if (!cairn_value_to_number(value, &number) || !isfinite(number)) {
        return false;
    }
    *result = number;
    return true;
}

static bool to_reals(const msgpack_object *array, uint32_t count, double largest, double *reals)
{
    if (cairn_value_length(array) != count) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!cairn_value_to_real(cairn_value_at(array, i), &reals[i]) || fabs(reals[i]) > largest) {
            return false;
        }
    }
    return true;
}

bool cairn_value_to_position(const msgpack_object *value, cairn_position *result)
{
    double reals[3];
    if (!to_reals(value, 3, DBL_MAX, reals)) {
        return false;
    }
    *result = (cairn_position){reals[0], reals[1], reals[2]};
    return true;
}

bool cairn_value_to_vec3(const msgpack_object *value, cairn_vec3 *result)
{
    double reals[3];
    if (!to_reals(value, 3, FLT_MAX, reals)) {
        return false;
    }
    *result = (cairn_vec3){(float)reals[0], (float)reals[1], (float)reals[2]};
    return true;
}

bool cairn_value_to_quat(const msgpack_object *value, cairn_quat *result)
{
    double reals[4];
    if (!to_reals(value, 4, FLT_MAX, reals)) {
        return false;
    }
    *result = (cairn_quat){(float)reals[0], (float)reals[1], (float)reals[2], (float)reals[3]};
    return true;
}
