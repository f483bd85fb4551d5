/* Typed access to a document's values. All of these accept NULL, the absent value, so look-ups
 * chain: cairn_value_to_uint(cairn_value_find(map, "seq"), &seq). A conversion that is false leaves
 * its result alone, so the result can hold a default. */
#pragma once

#include "common/math/quat.h"

#include <msgpack.h>
#include <stdbool.h>
#include <stdint.h>

/* UTF-8 that belongs to someone else. It has no NUL at its end, and may have some within. */
typedef struct cairn_text {
    const char *data;
    size_t size;
} cairn_text;

/* NULL gives the empty text. */
cairn_text cairn_text_of(const char *string);

bool cairn_text_equals(cairn_text text, const char *string);

/* The start of the text, cut between characters. */
cairn_text cairn_text_truncate(cairn_text text, size_t max_size);

/* The value of the first such key. NULL if there is none, it is nil or undefined, or `map` is not a
 * map: many languages write a key that is not set as nil. */
const msgpack_object *cairn_value_find(const msgpack_object *map, const char *key);

/* The same, but gives a nil or undefined value too. */
const msgpack_object *cairn_value_find_raw(const msgpack_object *map, const char *key);

/* NULL if `array` is too short, or is not an array. */
const msgpack_object *cairn_value_at(const msgpack_object *array, uint32_t index);

/* An array's length. Zero for anything else. */
uint32_t cairn_value_length(const msgpack_object *array);

bool cairn_value_is(const msgpack_object *value, msgpack_object_type type);
bool cairn_value_is_string(const msgpack_object *value, const char *string);

/* Whether it is `word`, which is lower-case ASCII, in any case and with any white space around. */
bool cairn_value_is_word(const msgpack_object *value, const char *word);

/* JavaScript's `undefined`, as msgpackr and notepack write it: extension 0, of one byte at most. */
bool cairn_value_is_undefined(const msgpack_object *value);

/* Neither absent, nil nor undefined. */
bool cairn_value_is_given(const msgpack_object *value);

/* For messages: "a string", "an array", "nothing" and so on. */
const char *cairn_value_kind(const msgpack_object *value);

bool cairn_value_to_bool(const msgpack_object *value, bool *result);

/* A float with a whole value serves too, since some languages have no integers. */
bool cairn_value_to_uint(const msgpack_object *value, uint64_t *result);

bool cairn_value_to_text(const msgpack_object *value, cairn_text *result);

/* An integer, float32 or float64, NaN and infinity included. */
bool cairn_value_to_number(const msgpack_object *value, double *result);

/* The same, but only if it is finite. */
bool cairn_value_to_real(const msgpack_object *value, double *result);

/* Arrays of three or four numbers that are finite in the result's type. Nothing is normalised. */
bool cairn_value_to_position(const msgpack_object *value, cairn_position *result);
bool cairn_value_to_vec3(const msgpack_object *value, cairn_vec3 *result);
bool cairn_value_to_quat(const msgpack_object *value, cairn_quat *result);
