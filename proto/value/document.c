#include "proto/value/document.h"

#include "common/text/text.h"

#include <stdlib.h>

_Static_assert(sizeof(msgpack_object_kv) == 2 * sizeof(msgpack_object), "a pair is two values");

typedef enum token_kind {
    TOKEN_INVALID,
    TOKEN_SCALAR, /* its size follows from its first byte */
    TOKEN_STRING,
    TOKEN_BINARY,
    TOKEN_ARRAY,
    TOKEN_MAP,
} token_kind;

/* A value, less the values that it holds. */
typedef struct token {
    token_kind kind;
    cairn_bytes content;
    uint64_t children; /* a map's keys count too */
} token;

typedef struct token_layout {
    _Alignas(4) uint8_t kind; /* so that it is returned in a register, with no partial stores */
    uint8_t length_size;      /* bytes of the length or count that follows the first byte */
    uint8_t fixed;            /* added to that length */
} token_layout;

static inline token_layout layout_of(uint8_t first)
{
    static const token_layout from_0xc0[32] = {
        {TOKEN_SCALAR, 0, 0},  {TOKEN_INVALID, 0, 0}, {TOKEN_SCALAR, 0, 0}, {TOKEN_SCALAR, 0, 0},
        {TOKEN_BINARY, 1, 0},  {TOKEN_BINARY, 2, 0},  {TOKEN_BINARY, 4, 0}, {TOKEN_BINARY, 1, 1},
        {TOKEN_BINARY, 2, 1},  {TOKEN_BINARY, 4, 1},  {TOKEN_SCALAR, 0, 4}, {TOKEN_SCALAR, 0, 8},
        {TOKEN_SCALAR, 0, 1},  {TOKEN_SCALAR, 0, 2},  {TOKEN_SCALAR, 0, 4}, {TOKEN_SCALAR, 0, 8},
        {TOKEN_SCALAR, 0, 1},  {TOKEN_SCALAR, 0, 2},  {TOKEN_SCALAR, 0, 4}, {TOKEN_SCALAR, 0, 8},
        {TOKEN_SCALAR, 0, 2},  {TOKEN_SCALAR, 0, 3},  {TOKEN_SCALAR, 0, 5}, {TOKEN_SCALAR, 0, 9},
        {TOKEN_SCALAR, 0, 17}, {TOKEN_STRING, 1, 0},  {TOKEN_STRING, 2, 0}, {TOKEN_STRING, 4, 0},
        {TOKEN_ARRAY, 2, 0},   {TOKEN_ARRAY, 4, 0},   {TOKEN_MAP, 2, 0},    {TOKEN_MAP, 4, 0},
    };
    if (first < 0x80 || first >= 0xe0) {
        return (token_layout){TOKEN_SCALAR, 0, 0};
    }
    if (first < 0xa0) {
        return (token_layout){first < 0x90 ? TOKEN_MAP : TOKEN_ARRAY, 0, first & 0x0f};
    }
    return first < 0xc0 ? (token_layout){TOKEN_STRING, 0, first & 0x1f} : from_0xc0[first - 0xc0];
}

/* False if the token is invalid, or promises more than the bytes that are left could hold. */
static inline __attribute__((always_inline)) bool take_token(cairn_bytes *rest, token *taken)
{
    if (rest->size == 0) {
        return false;
    }
    const token_layout layout = layout_of(rest->data[0]);
    const size_t header_size = 1U + layout.length_size;
    if (layout.kind == TOKEN_INVALID || header_size > rest->size) {
        return false;
    }
    uint64_t length = 0;
    for (size_t i = 1; i < header_size; i++) {
        length = length << 8 | rest->data[i];
    }
    length = (length + layout.fixed) * (layout.kind == TOKEN_MAP ? 2 : 1);
    if (length > rest->size - header_size) {
        return false;
    }
    const bool nests = layout.kind == TOKEN_ARRAY || layout.kind == TOKEN_MAP;
    const cairn_bytes content = {rest->data + header_size, nests ? 0 : (size_t)length};
    *taken = (token){layout.kind, content, nests ? length : 0};
    *rest = (cairn_bytes){content.data + content.size, rest->size - header_size - content.size};
    return true;
}

bool cairn_bytes_take_value(cairn_bytes *rest, cairn_bytes *value)
{
    const cairn_bytes start = *rest;
    for (uint64_t owed = 1; owed > 0; owed--) {
        token next;
        if (owed > rest->size || !take_token(rest, &next)) {
            return false;
        }
        owed += next.children;
    }
    *value = (cairn_bytes){start.data, start.size - rest->size};
    return true;
}

bool cairn_bytes_take_map(cairn_bytes *rest, uint32_t *pair_count)
{
    token next;
    if (!take_token(rest, &next) || next.kind != TOKEN_MAP) {
        return false;
    }
    *pair_count = (uint32_t)(next.children / 2);
    return true;
}

bool cairn_bytes_take_string(cairn_bytes *rest, cairn_bytes *text)
{
    token next;
    if (!take_token(rest, &next) || next.kind != TOKEN_STRING) {
        return false;
    }
    *text = next.content;
    return true;
}

static bool take_checked_token(cairn_bytes whole, cairn_bytes *rest, token *taken,
                               cairn_error *error)
{
    const size_t offset = whole.size - rest->size;
    if (!take_token(rest, taken)) {
        const bool is_invalid = rest->size > 0 && layout_of(rest->data[0]).kind == TOKEN_INVALID;
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "bad msgpack: the value at byte %zu %s",
                          offset, is_invalid ? "has no known type" : "runs past the end");
    }
    if (taken->kind == TOKEN_STRING &&
        !cairn_utf8_is_valid((const char *)taken->content.data, taken->content.size)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "bad msgpack: the string at byte %zu is not UTF-8", offset);
    }
    return true;
}

static bool count_values(cairn_bytes bytes, cairn_document_limits limits, size_t *count,
                         cairn_error *error)
{
    const uint32_t max_depth =
        limits.max_depth < CAIRN_DOCUMENT_MAX_DEPTH ? limits.max_depth : CAIRN_DOCUMENT_MAX_DEPTH;
    uint64_t owed[CAIRN_DOCUMENT_MAX_DEPTH + 1] = {1}; /* values still to come, at each depth */
    uint32_t depth = 0;
    cairn_bytes rest = bytes;
    for (*count = 0; owed[depth] > 0; ++*count) {
        token next;
        if (!take_checked_token(bytes, &rest, &next, error)) {
            return false;
        }
        owed[depth]--;
        if (next.kind == TOKEN_ARRAY || next.kind == TOKEN_MAP) {
            if (depth == max_depth) {
                return cairn_fail(error, CAIRN_ERROR_LIMIT,
                                  "values are nested deeper than the limit of %u", max_depth);
            }
            owed[++depth] = next.children;
        }
        while (depth > 0 && owed[depth] == 0) {
            depth--;
        }
    }
    return rest.size == 0 || cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                                        "bad msgpack: %zu bytes follow the value", rest.size);
}

static bool check(cairn_bytes bytes, cairn_document_limits limits, size_t *count,
                  cairn_error *error)
{
    if (bytes.size == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "bad msgpack: there is no value");
    }
    if (bytes.size > limits.max_size) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "%zu bytes are over the limit of %zu",
                          bytes.size, limits.max_size);
    }
    if (!count_values(bytes, limits, count, error)) {
        return false;
    }
    return *count <= limits.max_values ||
           cairn_fail(error, CAIRN_ERROR_LIMIT, "%zu values are over the limit of %zu", *count,
                      limits.max_values);
}

bool cairn_document_check(cairn_bytes bytes, cairn_document_limits limits, cairn_error *error)
{
    size_t count = 0;
    return check(bytes, limits, &count, error);
}

static uint64_t big_endian(cairn_bytes bytes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | bytes.data[i];
    }
    return bits;
}

static msgpack_object integer_of(int64_t value)
{
    return (msgpack_object){value < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER
                                      : MSGPACK_OBJECT_POSITIVE_INTEGER,
                            .via.i64 = value};
}

/* The content starts with the extension's type. */
static msgpack_object extension_of(cairn_bytes content)
{
    return (msgpack_object){MSGPACK_OBJECT_EXT,
                            .via.ext = {(int8_t)content.data[0], (uint32_t)content.size - 1,
                                        (const char *)content.data + 1}};
}

static msgpack_object scalar_of(uint8_t first, cairn_bytes content)
{
    if (first < 0x80 || first >= 0xe0) {
        return integer_of((int8_t)first);
    }
    if (first <= 0xc3) {
        return (msgpack_object){first == 0xc0 ? MSGPACK_OBJECT_NIL : MSGPACK_OBJECT_BOOLEAN,
                                .via.boolean = first == 0xc3};
    }
    if (first >= 0xd4) {
        return extension_of(content);
    }
    const uint64_t bits = big_endian(content);
    if (first == 0xca) {
        const union {
            uint32_t bits;
            float value;
        } single = {(uint32_t)bits};
        return (msgpack_object){MSGPACK_OBJECT_FLOAT32, .via.f64 = single.value};
    }
    if (first < 0xd0) { /* a double has the same place in the union */
        return (msgpack_object){first == 0xcb ? MSGPACK_OBJECT_FLOAT64
                                              : MSGPACK_OBJECT_POSITIVE_INTEGER,
                                .via.u64 = bits};
    }
    const uint64_t sign = UINT64_C(1) << (8 * (1U << (first - 0xd0)) - 1);
    return integer_of((int64_t)((bits ^ sign) - sign));
}

/* Takes one value from checked bytes. Its arrays and maps take their room from `*spare` on. */
static void build(cairn_bytes *rest, msgpack_object *value, msgpack_object **spare)
{
    const uint8_t first = rest->data[0];
    token next;
    if (!take_token(rest, &next)) {
        *value = (msgpack_object){0};
        return;
    }
    const char *content = (const char *)next.content.data;
    const uint32_t size = (uint32_t)next.content.size;
    msgpack_object *children = next.children > 0 ? *spare : NULL;
    switch (next.kind) {
    case TOKEN_ARRAY:
        *value = (msgpack_object){MSGPACK_OBJECT_ARRAY,
                                  .via.array = {(uint32_t)next.children, children}};
        break;
    case TOKEN_MAP:
        *value = (msgpack_object){MSGPACK_OBJECT_MAP, .via.map = {(uint32_t)(next.children / 2),
                                                                  (msgpack_object_kv *)children}};
        break;
    case TOKEN_STRING:
        *value = (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {size, content}};
        return;
    case TOKEN_BINARY:
        *value = first >= 0xc7 ? extension_of(next.content)
                               : (msgpack_object){MSGPACK_OBJECT_BIN, .via.bin = {size, content}};
        return;
    default:
        *value = scalar_of(first, next.content);
        return;
    }
    *spare += next.children;
    for (uint64_t i = 0; i < next.children; i++) {
        build(rest, &children[i], spare);
    }
}

/* NULL if memory ran out. */
static msgpack_object *room_for(size_t count, cairn_document_arena *arena, cairn_document *document)
{
    enum {
        ARENA_VALUES = 256
    };
    if (!arena || count > ARENA_VALUES) {
        const bool fits = count <= SIZE_MAX / sizeof(msgpack_object);
        return document->values = fits ? malloc(count * sizeof(msgpack_object)) : NULL;
    }
    if (!arena->values) {
        arena->values = malloc(ARENA_VALUES * sizeof(msgpack_object));
    }
    return arena->values;
}

bool cairn_document_parse_in(cairn_document_arena *arena, cairn_bytes bytes,
                             cairn_document_limits limits, cairn_document *document,
                             cairn_error *error)
{
    *document = (cairn_document){0};
    size_t count = 0;
    if (!check(bytes, limits, &count, error)) {
        return false;
    }
    msgpack_object *spare = room_for(count, arena, document);
    if (!spare) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "no memory for %zu values", count);
    }
    build(&bytes, &document->root, &spare);
    return true;
}

bool cairn_document_parse(cairn_bytes bytes, cairn_document_limits limits, cairn_document *document,
                          cairn_error *error)
{
    return cairn_document_parse_in(NULL, bytes, limits, document, error);
}

void cairn_document_arena_free(cairn_document_arena *arena)
{
    free(arena->values);
    arena->values = NULL;
}

void cairn_document_free(cairn_document *document)
{
    free(document->values);
    *document = (cairn_document){0};
}
