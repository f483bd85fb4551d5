#include "client/lib/messages/values.h"

#include "proto/value/document.h"

#include <float.h>
#include <string.h>

/* First bytes, from the msgpack specification. */
enum {
    LAST_POSITIVE_FIXINT = 0x7f,
    FIXARRAY = 0x90,
    FALSE_BYTE = 0xc2,
    TRUE_BYTE = 0xc3,
    FLOAT32 = 0xca,
    FLOAT64 = 0xcb,
    UINT8 = 0xcc,
    INT8 = 0xd0,
    INT64 = 0xd3,
    ARRAY16 = 0xdc,
    ARRAY32 = 0xdd,
    FIRST_NEGATIVE_FIXINT = 0xe0,
};

static uint8_t first_byte(cairn_client_value value)
{
    return value.size > 0 ? value.data[0] : 0;
}

/* The big-endian number after the first byte. */
static bool read_argument(cairn_client_value value, size_t size, uint64_t *argument)
{
    if (value.size <= size) {
        return false;
    }
    *argument = 0;
    for (size_t i = 1; i <= size; i++) {
        *argument = *argument << 8 | value.data[i];
    }
    return true;
}

static bool read_integer(cairn_client_value value, uint64_t *magnitude, bool *negative)
{
    if (value.size == 0) {
        return false;
    }
    const uint8_t first = value.data[0];
    if (first <= LAST_POSITIVE_FIXINT || first >= FIRST_NEGATIVE_FIXINT) {
        *negative = first >= FIRST_NEGATIVE_FIXINT;
        *magnitude = *negative ? 256U - first : first;
        return true;
    }
    const size_t size = (size_t)1 << (first & 3);
    if (first < UINT8 || first > INT64 || !read_argument(value, size, magnitude)) {
        return false;
    }
    *negative = first >= INT8 && value.data[1] >= 0x80;
    if (*negative) {
        const uint64_t modulus = size < sizeof modulus ? UINT64_C(1) << 8 * size : 0;
        *magnitude = modulus - *magnitude;
    }
    return true;
}

size_t cairn_encoded_open_array(cairn_bytes *rest)
{
    if (rest->size == 0) {
        return 0;
    }
    const uint8_t first = rest->data[0];
    const size_t size = first == ARRAY16 ? 2 : first == ARRAY32 ? 4 : 0;
    uint64_t count = first & 0x0f;
    if (size > 0 ? !read_argument(cairn_value_of_bytes(*rest), size, &count)
                 : (first & 0xf0) != FIXARRAY) {
        return 0;
    }
    *rest = (cairn_bytes){rest->data + 1 + size, rest->size - 1 - size};
    return count <= rest->size ? (size_t)count : 0;
}

static bool text_is(cairn_bytes value, const char *wanted)
{
    cairn_bytes text;
    return cairn_bytes_take_string(&value, &text) && text.size == strlen(wanted) &&
           memcmp(text.data, wanted, text.size) == 0;
}

cairn_client_value cairn_client_value_get(cairn_client_value map, const char *key)
{
    cairn_bytes rest = cairn_bytes_of_value(map);
    cairn_bytes name;
    cairn_bytes value;
    uint32_t count = 0;
    if (key && cairn_bytes_take_map(&rest, &count)) {
        while (count-- > 0 && cairn_bytes_take_value(&rest, &name) &&
               cairn_bytes_take_value(&rest, &value)) {
            if (text_is(name, key)) {
                return cairn_value_of_bytes(value);
            }
        }
    }
    return (cairn_client_value){0};
}

cairn_client_value cairn_client_value_at(cairn_client_value array, size_t index)
{
    cairn_bytes rest = cairn_bytes_of_value(array);
    cairn_bytes item;
    const size_t count = cairn_encoded_open_array(&rest);
    for (size_t i = 0; i < count && cairn_bytes_take_value(&rest, &item); i++) {
        if (i == index) {
            return cairn_value_of_bytes(item);
        }
    }
    return (cairn_client_value){0};
}

size_t cairn_client_value_count(cairn_client_value array)
{
    cairn_bytes rest = cairn_bytes_of_value(array);
    return cairn_encoded_open_array(&rest);
}

double cairn_client_value_number(cairn_client_value value, double fallback)
{
    uint64_t bits = 0;
    bool negative = false;
    if (read_integer(value, &bits, &negative)) {
        return negative ? -(double)bits : (double)bits;
    }
    double number = fallback;
    const uint8_t first = first_byte(value);
    if (first == FLOAT64 && read_argument(value, sizeof(double), &bits)) {
        memcpy(&number, &bits, sizeof number);
    } else if (first == FLOAT32 && read_argument(value, sizeof(float), &bits)) {
        float single = 0;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        number = single;
    }
    return isfinite(number) ? number : fallback;
}

uint64_t cairn_client_value_unsigned(cairn_client_value value, uint64_t fallback)
{
    uint64_t magnitude = 0;
    bool negative = false;
    return read_integer(value, &magnitude, &negative) && !negative ? magnitude : fallback;
}

bool cairn_client_value_bool(cairn_client_value value, bool fallback)
{
    const uint8_t first = first_byte(value);
    return first == TRUE_BYTE || (first != FALSE_BYTE && fallback);
}

const char *cairn_client_value_text(cairn_client_value value, size_t *size)
{
    cairn_bytes rest = cairn_bytes_of_value(value);
    cairn_bytes text = {0};
    cairn_bytes_take_string(&rest, &text);
    if (size) {
        *size = text.size;
    }
    return (const char *)text.data;
}

uint64_t cairn_encoded_unsigned(cairn_client_value map, const char *key)
{
    return cairn_client_value_unsigned(cairn_client_value_get(map, key), 0);
}

double cairn_encoded_number(cairn_client_value map, const char *key)
{
    return cairn_client_value_number(cairn_client_value_get(map, key), 0);
}

static double number_at(cairn_client_value array, size_t index, double fallback)
{
    return cairn_client_value_number(cairn_client_value_at(array, index), fallback);
}

cairn_client_vector cairn_encoded_vector(cairn_client_value map, const char *key)
{
    const cairn_client_value array = cairn_client_value_get(map, key);
    return (cairn_client_vector){number_at(array, 0, 0), number_at(array, 1, 0),
                                 number_at(array, 2, 0)};
}

static float float_at(cairn_client_value array, size_t index, float fallback)
{
    const double number = number_at(array, index, fallback);
    return fabs(number) <= FLT_MAX ? (float)number : fallback;
}

cairn_client_rotation cairn_encoded_rotation(cairn_client_value map, const char *key)
{
    const cairn_client_value array = cairn_client_value_get(map, key);
    return (cairn_client_rotation){float_at(array, 0, 0), float_at(array, 1, 0),
                                   float_at(array, 2, 0), float_at(array, 3, 1)};
}

bool cairn_encoded_has(cairn_client_value map, const char *key)
{
    return cairn_client_value_get(map, key).size > 0;
}

bool cairn_encoded_text_is(cairn_client_value map, const char *key, const char *text)
{
    return text_is(cairn_bytes_of_value(cairn_client_value_get(map, key)), text);
}

cairn_client_code cairn_client_code_of(cairn_error_code code)
{
    switch (code) {
    case CAIRN_ERROR_BAD_REQUEST:
        return CAIRN_CLIENT_BAD_REQUEST;
    case CAIRN_ERROR_NOT_FOUND:
        return CAIRN_CLIENT_NOT_FOUND;
    case CAIRN_ERROR_NAME_TAKEN:
        return CAIRN_CLIENT_NAME_TAKEN;
    case CAIRN_ERROR_FORBIDDEN:
        return CAIRN_CLIENT_FORBIDDEN;
    case CAIRN_ERROR_LIMIT:
        return CAIRN_CLIENT_LIMIT;
    case CAIRN_ERROR_UNSUPPORTED:
        return CAIRN_CLIENT_UNSUPPORTED;
    case CAIRN_ERROR_KICKED:
        return CAIRN_CLIENT_KICKED;
    case CAIRN_ERROR_REPLACED:
        return CAIRN_CLIENT_REPLACED;
    case CAIRN_ERROR_UNAVAILABLE:
        return CAIRN_CLIENT_UNAVAILABLE;
    default:
        return CAIRN_CLIENT_SERVER_ERROR;
    }
}

bool cairn_copy_sized(void *to, size_t size, const void *from)
{
    size_t given = 0;
    if (from) {
        memcpy(&given, from, sizeof given);
    }
    if (given <= sizeof given) {
        return false;
    }
    memcpy(to, from, given < size ? given : size);
    return true;
}
