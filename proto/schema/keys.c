/* The part of fields.h that is about a map's keys, and the place of a fault. */
#include "proto/schema/fields.h"

#include "common/text/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_QUOTED_SIZE = 80, /* bytes, before escaping */
    MAX_TYPOS = 2,        /* in a key for which another is suggested */
};

cairn_quoted cairn_quote(cairn_text text)
{
    cairn_quoted quoted = {"\"...\""};
    cairn_buffer escaped = {0};
    for (size_t size = MAX_QUOTED_SIZE; size > 0; size /= 2) {
        const cairn_text start = cairn_text_truncate(text, size);
        cairn_buffer_clear(&escaped);
        cairn_text_append_json(&escaped, start.data, start.size);
        if (!escaped.failed && escaped.size + sizeof "..." <= sizeof quoted.text) {
            snprintf(quoted.text, sizeof quoted.text, "%s%s", (const char *)escaped.data,
                     start.size < text.size ? "..." : "");
            break;
        }
    }
    cairn_buffer_free(&escaped);
    return quoted;
}

void cairn_fault_add_step(cairn_error *error, const char *format, ...)
{
    char step[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
    const bool joins_on = error->message[0] == ':' || error->message[0] == '[';
    cairn_error_prefix(error, "%s%s", step, joins_on ? "" : ".");
}

void cairn_fault_finish(cairn_error *error, const char *whole)
{
    if (error->message[0] == ':') {
        cairn_error_prefix(error, "%s", whole);
    }
}

/* Takes the first word off a list. False at its end. */
static bool take_word(const char **list, cairn_text *word)
{
    if (!*list || **list == '\0') {
        return false;
    }
    *word = (cairn_text){*list, strcspn(*list, " ")};
    *list += word->size + ((*list)[word->size] == ' ');
    return true;
}

static bool same_text(cairn_text a, cairn_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static bool lists(const char *list, cairn_text key)
{
    for (cairn_text word; take_word(&list, &word);) {
        if (same_text(word, key)) {
            return true;
        }
    }
    return false;
}

static cairn_text skip(cairn_text text, size_t size)
{
    return (cairn_text){text.data + size, text.size - size};
}

/* Whether `typos` insertions, deletions or changes make one the other, case aside. */
static bool is_near(cairn_text a, cairn_text b, size_t typos)
{
    while (a.size > 0 && b.size > 0 &&
           tolower((unsigned char)a.data[0]) == tolower((unsigned char)b.data[0])) {
        a = skip(a, 1);
        b = skip(b, 1);
    }
    if (a.size == 0 || b.size == 0) {
        return a.size + b.size <= typos;
    }
    return typos > 0 && (is_near(skip(a, 1), b, typos - 1) || is_near(a, skip(b, 1), typos - 1) ||
                         is_near(skip(a, 1), skip(b, 1), typos - 1));
}

static bool find_near(const char *list, cairn_text key, size_t typos, cairn_text *word)
{
    while (take_word(&list, word)) {
        if (2 * typos < word->size && is_near(key, *word, typos)) {
            return true;
        }
    }
    return false;
}

static bool is_plain(cairn_text key)
{
    for (size_t i = 0; i < key.size; i++) {
        if (!isalnum((unsigned char)key.data[i]) && key.data[i] != '_') {
            return false;
        }
    }
    return key.size > 0 && key.size <= MAX_QUOTED_SIZE;
}

static bool refuse_unknown(cairn_text key, cairn_keys keys, cairn_error *error)
{
    const cairn_quoted quoted = cairn_quote(key);
    const cairn_text shown = is_plain(key) ? key : cairn_text_of(quoted.text);
    for (size_t typos = 0; typos <= MAX_TYPOS; typos++) {
        cairn_text word;
        if (find_near(keys.required, key, typos, &word) ||
            find_near(keys.optional, key, typos, &word)) {
            return cairn_refuse(error, "%.*s: unknown key; did you mean \"%.*s\"?", (int)shown.size,
                                shown.data, (int)word.size, word.data);
        }
    }
    if (!keys.required && !keys.optional) {
        return cairn_refuse(error, "%.*s: unknown key; this takes none", (int)shown.size,
                            shown.data);
    }
    return cairn_refuse(error, "%.*s: unknown key; the keys here are: %s%s%s", (int)shown.size,
                        shown.data, keys.required ? keys.required : "",
                        keys.required && keys.optional ? " " : "",
                        keys.optional ? keys.optional : "");
}

/* The key's value among the first `count` pairs, or NULL. */
static const msgpack_object *find_among(const msgpack_object_kv *pairs, uint32_t count,
                                        cairn_text key)
{
    for (uint32_t i = 0; i < count; i++) {
        cairn_text other;
        if (cairn_value_to_text(&pairs[i].key, &other) && same_text(other, key)) {
            return &pairs[i].val;
        }
    }
    return NULL;
}

bool cairn_fields_check_map(cairn_fields in)
{
    return cairn_value_is(in.map, MSGPACK_OBJECT_MAP) ||
           cairn_refuse(in.error, ": must be a map, not %s", cairn_value_kind(in.map));
}

bool cairn_fields_check(cairn_fields in, cairn_keys keys)
{
    if (!cairn_fields_check_map(in)) {
        return false;
    }
    const msgpack_object_map map = in.map->via.map;
    cairn_text key;
    for (uint32_t i = 0; i < map.size; i++) {
        if (!cairn_value_to_text(&map.ptr[i].key, &key)) {
            return cairn_refuse(in.error, ": a key must be a string, not %s",
                                cairn_value_kind(&map.ptr[i].key));
        }
        if (!lists(keys.required, key) && !lists(keys.optional, key) &&
            !lists(keys.envelope, key)) {
            return refuse_unknown(key, keys, in.error);
        }
        if (find_among(map.ptr, i, key)) {
            return cairn_refuse(in.error, "%.*s: given twice", (int)key.size, key.data);
        }
    }
    return cairn_fields_require(in, keys.required);
}

bool cairn_fields_require(cairn_fields in, const char *keys)
{
    for (cairn_text key; take_word(&keys, &key);) {
        if (!cairn_value_is_given(find_among(in.map->via.map.ptr, in.map->via.map.size, key))) {
            return cairn_refuse(in.error, "%.*s: missing", (int)key.size, key.data);
        }
    }
    return true;
}

bool cairn_fields_need_either(cairn_fields in, const char *key, const char *other)
{
    return cairn_field(in, key) || cairn_field(in, other) ||
           cairn_refuse(in.error, "%s: missing, and so is %s", key, other);
}
