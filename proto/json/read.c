#include "proto/json/json.h"

#include "common/text/text.h"
#include "proto/json/encoding.h"

#include <float.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\n"
#define PARSE_FLAGS (JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL)

enum {
    LARGE_TEXT = 16 * 1024, /* bytes */
    OUTER_LEVELS = 2,       /* a scene, and its list of bodies */
    MSGPACK_ARRAY32 = 0xdd,
    MSGPACK_MAP32 = 0xdf,
    ZONE_CHUNK_SIZE = 64 * 1024,
    MAX_QUOTED_KEY = 40, /* bytes of a key that a message repeats */
};

/* Decoded text, ended by a NUL. */
typedef struct source {
    char *text;
    size_t size;
} source;

/* Puts the line and column of `offset` before the message. A column counts characters. */
static bool locate(source in, size_t offset, cairn_error *error)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < offset && i < in.size; i++) {
        line += in.text[i] == '\n';
        column = in.text[i] == '\n' ? 1 : column + ((in.text[i] & 0xc0) != 0x80);
    }
    cairn_error_prefix(error, "line %zu, column %zu: ", line, column);
    return false;
}

/* The offset of the closing quote, or of whatever ends a string that lacks one. */
static size_t string_end(source in, size_t start)
{
    size_t i = start + 1;
    while (i < in.size && in.text[i] != '"' && in.text[i] != '\n') {
        i += in.text[i] == '\\' ? 2 : 1;
    }
    return i;
}

/* Blanks the comment at `*at`, and leaves that on its last byte. */
static bool blank_comment(source in, size_t *at, cairn_error *error)
{
    const bool is_block = in.text[*at + 1] == '*';
    const char *body = in.text + *at + 2;
    const char *close = memmem(body, in.size - *at - 2, is_block ? "*/" : "\n", is_block ? 2 : 1);
    if (is_block && !close) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "this comment is never closed");
        return locate(in, *at, error);
    }
    const size_t end = close ? (size_t)(close - in.text) + (is_block ? 2 : 0) : in.size;
    for (; *at < end; ++*at) {
        in.text[*at] = in.text[*at] == '\n' ? '\n' : ' ';
    }
    --*at;
    return true;
}

/* jansson refuses an integer beyond 63 bits, which is how JavaScript and the first release write a
 * real such as 1e19. Gives one that has no more digits than a double an exponent, in the same room.
 * `digits` starts a value. */
static void shorten_large_number(char *digits)
{
    const size_t count = strspn(digits, "0123456789");
    const bool is_too_large =
        count > 19 || (count == 19 && memcmp(digits, "9223372036854775807", 19) > 0);
    if (is_too_large && strspn(digits + DBL_DECIMAL_DIG, "0") == count - DBL_DECIMAL_DIG &&
        digits[count] != '.' && digits[count] != 'e' && digits[count] != 'E') {
        char exponent[24];
        const int size = snprintf(exponent, sizeof exponent, "e%zu", count - DBL_DECIMAL_DIG);
        memset(digits + DBL_DECIMAL_DIG, ' ', count - DBL_DECIMAL_DIG);
        memcpy(digits + DBL_DECIMAL_DIG, exponent, (size_t)size);
    }
}

/* Overwrites comments and trailing commas with spaces, which keeps every position, and checks the
 * depth. All other faults are left for jansson to find. */
static bool make_strict(source in, cairn_error *error)
{
    char *spare_comma = NULL; /* one after a value, with only blanks since */
    bool after_value = false;
    int depth = 0;
    for (size_t i = 0; i < in.size; i++) {
        const char c = in.text[i];
        if (c == ' ' || c == '\n' || c == '\t') {
            continue;
        }
        if (c == '/' && (in.text[i + 1] == '/' || in.text[i + 1] == '*')) {
            if (!blank_comment(in, &i, error)) {
                return false;
            }
            continue;
        }
        const bool opens = c == '[' || c == '{';
        const bool closes = c == ']' || c == '}';
        if (closes && spare_comma) {
            *spare_comma = ' ';
        }
        depth += opens - closes;
        if (depth > CAIRN_JSON_MAX_DEPTH) {
            cairn_error_set(error, CAIRN_ERROR_LIMIT, "nested deeper than the limit of %d",
                            CAIRN_JSON_MAX_DEPTH);
            return locate(in, i, error);
        }
        if (!after_value) {
            shorten_large_number(&in.text[i + (c == '-')]);
        }
        spare_comma = c == ',' && after_value ? &in.text[i] : NULL;
        after_value = !opens && c != ',' && c != ':';
        i = c == '"' ? string_end(in, i) : i;
    }
    return true;
}

/* Names the last key before `offset`, since a column is little help in a line of a megabyte. */
static void append_nearest_key(cairn_buffer *message, source in, size_t offset)
{
    cairn_bytes key = {0};
    for (size_t i = 0; i < offset && i < in.size; i++) {
        if (in.text[i] != '"') {
            continue;
        }
        const size_t end = string_end(in, i);
        if (end + 1 < offset && in.text[end + 1 + strspn(in.text + end + 1, BLANKS)] == ':') {
            key = (cairn_bytes){(const uint8_t *)in.text + i + 1, end - i - 1};
        }
        i = end;
    }
    if (key.size > 0) {
        const char *text = (const char *)key.data;
        cairn_buffer_printf(message, ", after the key ");
        cairn_text_append_json(message, text, cairn_utf8_fit(text, key.size, MAX_QUOTED_KEY));
    }
}

static bool report_syntax(source in, const json_error_t *fault, cairn_error *error)
{
    const size_t position = fault->position > 0 ? (size_t)fault->position : 0;
    const size_t end = position < in.size ? position : in.size;
    cairn_buffer message = {0};
    cairn_text_append_printable(&message, fault->text, strlen(fault->text));
    if (json_error_code(fault) == json_error_invalid_utf8) {
        cairn_buffer_printf(&message, " (save the file as UTF-8)");
    } else if (json_error_code(fault) != json_error_duplicate_key) {
        append_nearest_key(&message, in, end);
    }
    cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "%s",
                    message.failed ? "bad JSON" : (const char *)message.data);
    cairn_buffer_free(&message);
    return locate(in, end > 0 ? end - 1 : 0, error);
}

static bool convert(msgpack_zone *zone, json_t *value, msgpack_object *out);

static bool convert_string(msgpack_zone *zone, const char *text, size_t size, msgpack_object *out)
{
    char *copy = msgpack_zone_malloc_no_align(zone, size);
    *out = (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {(uint32_t)size, copy}};
    return copy && memcpy(copy, text, size);
}

static bool convert_array(msgpack_zone *zone, json_t *array, msgpack_object *out)
{
    const uint32_t count = (uint32_t)json_array_size(array);
    msgpack_object *items = msgpack_zone_malloc(zone, count * sizeof *items);
    *out = (msgpack_object){MSGPACK_OBJECT_ARRAY, .via.array = {count, items}};
    for (uint32_t i = 0; i < count; i++) {
        if (!items || !convert(zone, json_array_get(array, i), &items[i])) {
            return false;
        }
    }
    return true;
}

static bool convert_object(msgpack_zone *zone, json_t *object, msgpack_object *out)
{
    const uint32_t count = (uint32_t)json_object_size(object);
    msgpack_object_kv *pair = msgpack_zone_malloc(zone, count * sizeof *pair);
    *out = (msgpack_object){MSGPACK_OBJECT_MAP, .via.map = {count, pair}};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at), pair++) {
        const char *key = json_object_iter_key(at);
        if (!pair || !convert_string(zone, key, strlen(key), &pair->key) ||
            !convert(zone, json_object_iter_value(at), &pair->val)) {
            return false;
        }
    }
    return true;
}

static msgpack_object convert_integer(json_int_t value)
{
    if (value < 0) {
        return (msgpack_object){MSGPACK_OBJECT_NEGATIVE_INTEGER, .via.i64 = value};
    }
    return (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = (uint64_t)value};
}

/* False if memory ran out. */
static bool convert(msgpack_zone *zone, json_t *value, msgpack_object *out)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return convert_object(zone, value, out);
    case JSON_ARRAY:
        return convert_array(zone, value, out);
    case JSON_STRING:
        return convert_string(zone, json_string_value(value), json_string_length(value), out);
    case JSON_INTEGER:
        *out = convert_integer(json_integer_value(value));
        return true;
    case JSON_REAL:
        *out = (msgpack_object){MSGPACK_OBJECT_FLOAT64, .via.f64 = json_real_value(value)};
        return true;
    case JSON_TRUE:
    case JSON_FALSE:
        *out = (msgpack_object){MSGPACK_OBJECT_BOOLEAN, .via.boolean = json_is_true(value)};
        return true;
    default:
        *out = (msgpack_object){.type = MSGPACK_OBJECT_NIL};
        return true;
    }
}

/* The text is strict JSON by now. */
static bool parse_whole(cairn_json *json, source in, cairn_error *error)
{
    if (strspn(in.text, BLANKS) == in.size) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "line 1, column 1: the JSON is empty");
    }
    json_error_t fault;
    json_t *root = json_loadb(in.text, in.size, PARSE_FLAGS, &fault);
    if (!root) {
        return report_syntax(in, &fault, error);
    }
    json->zone = msgpack_zone_new(ZONE_CHUNK_SIZE);
    const bool converted = json->zone && convert(json->zone, root, &json->root);
    json_decref(root);
    return converted || cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
}

/* `in` points into `decoded`. */
static bool prepare(source *in, cairn_buffer *decoded, cairn_bytes text, cairn_error *error)
{
    if (!cairn_text_file_decode(decoded, text, error)) {
        return false;
    }
    *in = (source){(char *)decoded->data, decoded->size};
    if (strlen(in->text) < in->size) { /* jansson would skip one that follows a number */
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "a NUL byte, which JSON cannot hold");
        return locate(*in, strlen(in->text), error);
    }
    return make_strict(*in, error);
}

bool cairn_json_parse(cairn_json *json, cairn_bytes text, cairn_error *error)
{
    *json = (cairn_json){0};
    cairn_buffer decoded = {0};
    source in;
    const bool parsed = prepare(&in, &decoded, text, error) && parse_whole(json, in, error);
    cairn_buffer_free(&decoded);
    if (!parsed) {
        cairn_json_free(json);
    }
    return parsed;
}

void cairn_json_free(cairn_json *json)
{
    if (json->zone) {
        msgpack_zone_free(json->zone);
    }
    *json = (cairn_json){0};
}

static int append_packed(void *buffer, const char *bytes, size_t size)
{
    cairn_buffer_append(buffer, bytes, size);
    return 0;
}

static bool pack_whole(cairn_buffer *packed, source in, cairn_error *error)
{
    cairn_json json = {0};
    const bool parsed = parse_whole(&json, in, error);
    if (parsed) {
        msgpack_pack_object(&(msgpack_packer){packed, append_packed}, json.root);
    }
    cairn_json_free(&json);
    return parsed;
}

/* ---- Large texts ----
 *
 * jansson's tree of a scene is ten times the size of its text. Handing it the items of the outer
 * containers one by one keeps the tree in the cache, which takes under half the time. A fault is
 * only noticed here: parsing the whole then explains it. */

typedef struct cursor {
    const char *next, *end;
    msgpack_zone *zone;
    cairn_buffer *packed;
} cursor;

static bool take_sign(cursor *at, char sign)
{
    at->next += strspn(at->next, BLANKS);
    const bool is_there = *at->next == sign;
    at->next += is_there;
    return is_there;
}

/* With `keys`, the piece must be a string that is not among them, and joins them. */
static bool pack_piece(cursor *at, json_t *keys)
{
    json_error_t extent;
    json_t *value = json_loadb(at->next, (size_t)(at->end - at->next),
                               PARSE_FLAGS | JSON_DISABLE_EOF_CHECK, &extent);
    const char *key = json_string_value(value);
    const bool fits =
        !keys || (key && strlen(key) == json_string_length(value) && !json_object_get(keys, key) &&
                  json_object_set_new(keys, key, json_null()) == 0);
    msgpack_object object;
    const bool packed = value && fits && convert(at->zone, value, &object);
    if (packed) {
        msgpack_pack_object(&(msgpack_packer){at->packed, append_packed}, object);
        at->next += extent.position;
    }
    json_decref(value);
    msgpack_zone_clear(at->zone);
    return packed;
}

static bool pack_in_pieces(cursor *at, int levels);

/* The cursor is past the opening bracket. `keys` is NULL for an array. */
static bool pack_container(cursor *at, json_t *keys, int levels)
{
    uint8_t header[5] = {keys ? MSGPACK_MAP32 : MSGPACK_ARRAY32};
    const size_t start = at->packed->size;
    cairn_buffer_append(at->packed, header, sizeof header);
    uint32_t count = 0;
    for (; !take_sign(at, keys ? '}' : ']'); count++) {
        if ((count > 0 && !take_sign(at, ',')) ||
            (keys && !(pack_piece(at, keys) && take_sign(at, ':'))) ||
            !pack_in_pieces(at, levels - 1)) {
            return false;
        }
    }
    for (size_t i = sizeof header - 1; i > 0 && !at->packed->failed; i--, count >>= 8) {
        at->packed->data[start + i] = (uint8_t)count;
    }
    return true;
}

static bool pack_in_pieces(cursor *at, int levels)
{
    if (levels > 0 && take_sign(at, '{')) {
        json_t *keys = json_object();
        const bool packed = keys && pack_container(at, keys, levels);
        json_decref(keys);
        return packed;
    }
    return levels > 0 && take_sign(at, '[') ? pack_container(at, NULL, levels)
                                            : pack_piece(at, NULL);
}

static bool pack_if_large(cairn_buffer *packed, source in)
{
    if (in.size < LARGE_TEXT) {
        return false;
    }
    const size_t start = packed->size;
    cursor at = {in.text, in.text + in.size, msgpack_zone_new(ZONE_CHUNK_SIZE), packed};
    const bool done =
        at.zone && pack_in_pieces(&at, OUTER_LEVELS) && at.next + strspn(at.next, BLANKS) == at.end;
    if (at.zone) {
        msgpack_zone_free(at.zone);
    }
    packed->size = done ? packed->size : start;
    return done;
}

bool cairn_json_to_msgpack(cairn_buffer *packed, cairn_bytes text, cairn_error *error)
{
    cairn_buffer decoded = {0};
    source in;
    const bool parsed = prepare(&in, &decoded, text, error) &&
                        (pack_if_large(packed, in) || pack_whole(packed, in, error));
    cairn_buffer_free(&decoded);
    return parsed && (!packed->failed || cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory"));
}
