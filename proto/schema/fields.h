/* Reads the keys of a map that a user wrote.
 *
 * The message of a fault begins with its place, as in "radius: must be a number". Each caller adds
 * its own part of the path on the way out, with cairn_fault_within. A message that begins with the
 * colon is about the whole value. */
#pragma once

#include "common/containers/buffer.h"
#include "common/id.h"
#include "proto/value/value.h"

/* The largest magnitude of any number. It leaves room below a float's. */
#define CAIRN_MAX_NUMBER 1e30

enum {
    CAIRN_MAX_NAME_SIZE = 255 /* bytes, with the number that `repeat` adds */
};

typedef struct cairn_fields {
    const msgpack_object *map; /* NULL if it is absent */
    cairn_error *error;
} cairn_fields;

/* Each is a list of words with spaces between, or NULL. */
typedef struct cairn_keys {
    const char *required;
    const char *optional;
    const char *envelope; /* allowed too, but never suggested */
} cairn_keys;

/* A body or a joint, by id or else by name. A zeroed one is absent. */
typedef struct cairn_reference {
    cairn_id id;
    cairn_text name; /* points into the document */
} cairn_reference;

typedef struct cairn_quoted {
    char text[128];
} cairn_quoted;

/* The start of a user's text, escaped and in quotes, for a message. */
cairn_quoted cairn_quote(cairn_text text);

/* Puts a step of the path, such as "shape" or "bodies[3]", before the message. */
void cairn_fault_add_step(cairn_error *error, const char *format, ...) CAIRN_PRINTF(2, 3);

/* The same, and false. */
#define cairn_fault_within(error, ...) (cairn_fault_add_step(error, __VA_ARGS__), false)

/* Names the whole document, such as "the scene", if the fault is in no part of it. */
void cairn_fault_finish(cairn_error *error, const char *whole);

#define cairn_refuse(error, ...) cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, __VA_ARGS__)

static inline const msgpack_object *cairn_field(cairn_fields in, const char *key)
{
    return cairn_value_find(in.map, key);
}

/* For a patch, in which nil removes a key. Undefined leaves it alone. */
static inline bool cairn_field_is_nil(cairn_fields in, const char *key)
{
    return cairn_value_is(cairn_value_find_raw(in.map, key), MSGPACK_OBJECT_NIL);
}

static inline cairn_fields cairn_fields_at(cairn_fields in, const char *key)
{
    return (cairn_fields){cairn_field(in, key), in.error};
}

static inline cairn_fields cairn_fields_item(cairn_fields list, uint32_t index)
{
    return (cairn_fields){cairn_value_at(list.map, index), list.error};
}

bool cairn_fields_check_map(cairn_fields in);

/* That it is a map, with all required keys, no unknown one, and none twice. */
bool cairn_fields_check(cairn_fields in, cairn_keys keys);

/* That a map has all of these keys, whatever others it has. */
bool cairn_fields_require(cairn_fields in, const char *keys);

/* That at least one of two keys is there. */
bool cairn_fields_need_either(cairn_fields in, const char *key, const char *other);

/* If the key is absent or nil, the readers below succeed and leave their result alone. */

bool cairn_read_bool(cairn_fields in, const char *key, bool *result);
bool cairn_read_real(cairn_fields in, const char *key, double low, double high, double *result);
bool cairn_read_float(cairn_fields in, const char *key, float *result);
bool cairn_read_positive(cairn_fields in, const char *key, float *result);
bool cairn_read_whole(cairn_fields in, const char *key, uint64_t low, uint64_t high,
                      uint64_t *result);
bool cairn_read_list(cairn_fields in, const char *key, uint32_t *length);
bool cairn_read_reals(cairn_fields in, const char *key, uint32_t count, double *results);
bool cairn_read_vector(cairn_fields in, const char *key, cairn_vec3 *result);

/* A place within the engine's range. */
bool cairn_read_point(cairn_fields in, const char *key, cairn_position *result);

/* These two normalise. */
bool cairn_read_direction(cairn_fields in, const char *key, cairn_vec3 *result);
bool cairn_read_rotation(cairn_fields in, const char *key, cairn_quat *result);

/* `choices` ends with NULL, and they match in any case. The second reads a list of them, as bits 1
 * << index. */
bool cairn_read_choice(cairn_fields in, const char *key, const char *const *choices,
                       uint32_t *index);
bool cairn_read_choices(cairn_fields in, const char *key, const char *const *choices,
                        uint32_t *bits);

bool cairn_read_name(cairn_fields in, const char *key, cairn_text *name);

bool cairn_read_reference(cairn_fields in, const char *key, cairn_reference *result);

/* For a list's items, which have no key. */
bool cairn_convert_reals(cairn_fields item, uint32_t count, double *results);
bool cairn_convert_reference(cairn_fields item, cairn_reference *result);
