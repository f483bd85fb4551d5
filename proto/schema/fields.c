#include "proto/schema/fields.h"

#include "common/geometry/shape.h"
#include "common/text/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A number or a string itself, and anything else by its kind. */
static cairn_quoted describe(const msgpack_object *value)
{
    cairn_text text;
    if (cairn_value_to_text(value, &text)) {
        return cairn_quote(text);
    }
    cairn_quoted shown;
    double number = 0;
    if (!cairn_value_to_number(value, &number)) {
        snprintf(shown.text, sizeof shown.text, "%s", cairn_value_kind(value));
    } else if (isfinite(number)) {
        snprintf(shown.text, sizeof shown.text, "%s", cairn_format_double(number).text);
    } else {
        snprintf(shown.text, sizeof shown.text, "%s", isnan(number) ? "NaN" : "infinity");
    }
    return shown;
}

static bool convert_real(cairn_fields item, double low, double high, double *result)
{
    double value = 0;
    if (!cairn_value_to_real(item.map, &value)) {
        return cairn_refuse(item.error, ": must be a finite number, not %s",
                            describe(item.map).text);
    }
    if (value < low || value > high) {
        return cairn_refuse(item.error, ": must be from %s to %s, not %s",
                            cairn_format_double(low).text, cairn_format_double(high).text,
                            describe(item.map).text);
    }
    *result = value;
    return true;
}

static bool convert_reals_within(cairn_fields item, uint32_t count, double bound, double *results)
{
    if (!cairn_value_is(item.map, MSGPACK_OBJECT_ARRAY)) {
        return cairn_refuse(item.error, ": must be a list of %u numbers, not %s", count,
                            describe(item.map).text);
    }
    if (cairn_value_length(item.map) != count) {
        return cairn_refuse(item.error, ": must be a list of %u numbers, not of %u", count,
                            cairn_value_length(item.map));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!convert_real(cairn_fields_item(item, i), -bound, bound, &results[i])) {
            return cairn_fault_within(item.error, "[%u]", i);
        }
    }
    return true;
}

bool cairn_convert_reals(cairn_fields item, uint32_t count, double *results)
{
    return convert_reals_within(item, count, CAIRN_MAX_NUMBER, results);
}

bool cairn_read_bool(cairn_fields in, const char *key, bool *result)
{
    const msgpack_object *value = cairn_field(in, key);
    return !value || cairn_value_to_bool(value, result) ||
           cairn_refuse(in.error, "%s: must be true or false, not %s", key, describe(value).text);
}

bool cairn_read_real(cairn_fields in, const char *key, double low, double high, double *result)
{
    const cairn_fields item = cairn_fields_at(in, key);
    return !item.map || convert_real(item, low, high, result) ||
           cairn_fault_within(in.error, "%s", key);
}

bool cairn_read_float(cairn_fields in, const char *key, float *result)
{
    double value = *result;
    const bool read = cairn_read_real(in, key, -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &value);
    *result = (float)value;
    return read;
}

bool cairn_read_positive(cairn_fields in, const char *key, float *result)
{
    const msgpack_object *value = cairn_field(in, key);
    return !value || (cairn_read_float(in, key, result) &&
                      (*result > 0 || cairn_refuse(in.error, "%s: must be above zero, not %s", key,
                                                   describe(value).text)));
}

bool cairn_read_whole(cairn_fields in, const char *key, uint64_t low, uint64_t high,
                      uint64_t *result)
{
    const msgpack_object *value = cairn_field(in, key);
    if (!value || (cairn_value_to_uint(value, result) && *result >= low && *result <= high)) {
        return true;
    }
    if (high == UINT64_MAX) {
        return cairn_refuse(in.error, "%s: must be a whole number, at least %" PRIu64 ", not %s",
                            key, low, describe(value).text);
    }
    return cairn_refuse(in.error,
                        "%s: must be a whole number from %" PRIu64 " to %" PRIu64 ", not %s", key,
                        low, high, describe(value).text);
}

bool cairn_read_list(cairn_fields in, const char *key, uint32_t *length)
{
    const msgpack_object *value = cairn_field(in, key);
    if (cairn_value_is(value, MSGPACK_OBJECT_ARRAY)) {
        *length = value->via.array.size;
        return true;
    }
    return !value ||
           cairn_refuse(in.error, "%s: must be a list, not %s", key, describe(value).text);
}

bool cairn_read_reals(cairn_fields in, const char *key, uint32_t count, double *results)
{
    const cairn_fields item = cairn_fields_at(in, key);
    return !item.map || cairn_convert_reals(item, count, results) ||
           cairn_fault_within(in.error, "%s", key);
}

bool cairn_read_vector(cairn_fields in, const char *key, cairn_vec3 *result)
{
    double v[3] = {result->x, result->y, result->z};
    const bool read = cairn_read_reals(in, key, 3, v);
    *result = (cairn_vec3){(float)v[0], (float)v[1], (float)v[2]};
    return read;
}

bool cairn_read_point(cairn_fields in, const char *key, cairn_position *result)
{
    const cairn_fields item = cairn_fields_at(in, key);
    double p[3] = {result->x, result->y, result->z};
    if (item.map && !convert_reals_within(item, 3, CAIRN_MAX_COORDINATE, p)) {
        return cairn_fault_within(in.error, "%s", key);
    }
    *result = (cairn_position){p[0], p[1], p[2]};
    return true;
}

/* One that is of unit length already keeps its bits, as does the default of an absent one. */
static bool read_unit(cairn_fields in, const char *key, uint32_t count, double *parts)
{
    if (!cairn_field(in, key)) {
        return true;
    }
    if (!cairn_read_reals(in, key, count, parts)) {
        return false;
    }
    double square = 0;
    for (uint32_t i = 0; i < count; i++) {
        square += parts[i] * parts[i];
    }
    if (square < 1e-60) {
        return cairn_refuse(in.error, "%s: must not be zero", key);
    }
    for (uint32_t i = 0; i < count && fabs(square - 1) > 1e-6; i++) {
        parts[i] /= sqrt(square);
    }
    return true;
}

bool cairn_read_direction(cairn_fields in, const char *key, cairn_vec3 *result)
{
    double v[3] = {result->x, result->y, result->z};
    const bool read = read_unit(in, key, 3, v);
    *result = (cairn_vec3){(float)v[0], (float)v[1], (float)v[2]};
    return read;
}

bool cairn_read_rotation(cairn_fields in, const char *key, cairn_quat *result)
{
    double q[4] = {result->x, result->y, result->z, result->w};
    const bool read = read_unit(in, key, 4, q);
    *result = (cairn_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]};
    return read;
}

static bool convert_choice(cairn_fields item, const char *const *choices, uint32_t *index)
{
    for (uint32_t i = 0; choices[i]; i++) {
        if (cairn_value_is_word(item.map, choices[i])) {
            *index = i;
            return true;
        }
    }
    cairn_error_set(item.error, CAIRN_ERROR_BAD_REQUEST, ", not %s", describe(item.map).text);
    size_t count = 0;
    while (choices[count]) {
        count++;
    }
    for (size_t i = count; i-- > 0;) {
        const char *lead = i == 0 ? ": must be " : i + 1 == count ? " or " : ", ";
        cairn_error_prefix(item.error, "%s\"%s\"", lead, choices[i]);
    }
    return false;
}

bool cairn_read_choice(cairn_fields in, const char *key, const char *const *choices,
                       uint32_t *index)
{
    const cairn_fields item = cairn_fields_at(in, key);
    return !item.map || convert_choice(item, choices, index) ||
           cairn_fault_within(in.error, "%s", key);
}

bool cairn_read_choices(cairn_fields in, const char *key, const char *const *choices,
                        uint32_t *bits)
{
    const cairn_fields list = cairn_fields_at(in, key);
    uint32_t length = 0;
    if (!cairn_read_list(in, key, &length)) {
        return false;
    }
    *bits = list.map ? 0 : *bits;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t index = 0;
        if (!convert_choice(cairn_fields_item(list, i), choices, &index)) {
            return cairn_fault_within(in.error, "%s[%u]", key, i);
        }
        *bits |= 1U << index;
    }
    return true;
}

bool cairn_read_name(cairn_fields in, const char *key, cairn_text *name)
{
    const msgpack_object *value = cairn_field(in, key);
    if (!value) {
        return true;
    }
    if (!cairn_value_to_text(value, name)) {
        return cairn_refuse(in.error, "%s: must be a string, not %s", key, describe(value).text);
    }
    if (name->size > CAIRN_MAX_NAME_SIZE) {
        return cairn_fail(in.error, CAIRN_ERROR_LIMIT, "%s: has %zu bytes, over the limit of %d",
                          key, name->size, CAIRN_MAX_NAME_SIZE);
    }
    return (name->size > 0 && !memchr(name->data, '\0', name->size)) ||
           cairn_refuse(in.error, "%s: must be neither empty nor hold a NUL", key);
}

bool cairn_convert_reference(cairn_fields item, cairn_reference *result)
{
    *result = (cairn_reference){0};
    return (cairn_value_to_text(item.map, &result->name) && result->name.size > 0) ||
           (cairn_value_to_uint(item.map, &result->id) && result->id != CAIRN_NO_ID) ||
           cairn_refuse(item.error, ": must be a name or an id, not %s", describe(item.map).text);
}

bool cairn_read_reference(cairn_fields in, const char *key, cairn_reference *result)
{
    const cairn_fields item = cairn_fields_at(in, key);
    return !item.map || cairn_convert_reference(item, result) ||
           cairn_fault_within(in.error, "%s", key);
}
