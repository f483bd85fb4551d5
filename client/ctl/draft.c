#include "client/ctl/draft.h"

#include "common/os/memory.h"
#include "common/text/number.h"
#include "common/text/text.h"
#include "proto/json/json.h"
#include "proto/value/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cairn_ctl_draft_fail(cairn_ctl_draft *draft, const char *format, ...)
{
    if (draft->fault.code != CAIRN_ERROR_NONE) {
        return;
    }
    char message[CAIRN_ERROR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    cairn_error_set(&draft->fault, CAIRN_ERROR_BAD_REQUEST, "%s", message);
}

void cairn_ctl_draft_write_text(cairn_ctl_draft *draft, const char *word)
{
    if (!cairn_utf8_is_valid(word, strlen(word))) {
        cairn_ctl_draft_fail(draft, "\"%s\" is not UTF-8", word);
    }
    cairn_write_string(&draft->pairs, word);
}

void cairn_ctl_draft_write_body(cairn_ctl_draft *draft, const char *word)
{
    uint64_t id = 0;
    if (cairn_parse_unsigned(word, &id)) {
        cairn_write_uint(&draft->pairs, id);
    } else {
        cairn_ctl_draft_write_text(draft, word);
    }
}

static void write_real(cairn_ctl_draft *draft, const char *key, const char *word)
{
    double value = 0;
    if (!cairn_parse_double(word, &value)) {
        cairn_ctl_draft_fail(draft, "%s: \"%s\" is not a number", key, word);
    }
    cairn_write_real(&draft->pairs, value);
}

cairn_buffer *cairn_ctl_draft_key(cairn_ctl_draft *draft, const char *key)
{
    draft->pair_count++;
    cairn_ctl_draft_write_text(draft, key);
    return &draft->pairs;
}

void cairn_ctl_draft_text(cairn_ctl_draft *draft, const char *key, const char *word)
{
    if (word) {
        cairn_ctl_draft_key(draft, key);
        cairn_ctl_draft_write_text(draft, word);
    }
}

void cairn_ctl_draft_real(cairn_ctl_draft *draft, const char *key, const char *word)
{
    if (word) {
        cairn_ctl_draft_key(draft, key);
        write_real(draft, key, word);
    }
}

void cairn_ctl_draft_whole(cairn_ctl_draft *draft, const char *key, const char *word)
{
    if (!word) {
        return;
    }
    uint64_t value = 0;
    if (!cairn_parse_unsigned(word, &value)) {
        cairn_ctl_draft_fail(draft, "%s: \"%s\" is not a whole number", key, word);
    }
    cairn_write_uint(cairn_ctl_draft_key(draft, key), value);
}

void cairn_ctl_draft_list(cairn_ctl_draft *draft, const char *key, const char *word, uint32_t count)
{
    if (!word) {
        return;
    }
    uint32_t found = 1;
    for (const char *comma = strchr(word, ','); comma; comma = strchr(comma + 1, ',')) {
        found++;
    }
    if (found != count) {
        cairn_ctl_draft_fail(draft, "%s: \"%s\" is not %u numbers with commas between", key, word,
                             count);
        return;
    }
    cairn_write_array(cairn_ctl_draft_key(draft, key), count);
    char *copy = cairn_duplicate(word, strlen(word) + 1);
    for (char *rest = copy; rest;) {
        const char *item = strsep(&rest, ",");
        write_real(draft, key, item + strspn(item, " "));
    }
    free(copy);
}

void cairn_ctl_draft_vector(cairn_ctl_draft *draft, const char *key, const char *const words[3])
{
    if (!words[0]) {
        return;
    }
    if (!words[1] || !words[2]) {
        cairn_ctl_draft_fail(draft, "%s: needs three numbers, X Y Z", key);
        return;
    }
    cairn_write_array(cairn_ctl_draft_key(draft, key), 3);
    for (int axis = 0; axis < 3; axis++) {
        write_real(draft, key, words[axis]);
    }
}

/* A name is text even if it looks like a number, unless it is quoted or null. */
static bool may_be_json(const char *key, const char *value)
{
    return strcmp(key, "name") != 0 || *value == '"' || strcmp(value, "null") == 0;
}

static void write_json_or_text(cairn_ctl_draft *draft, const char *key, const char *value)
{
    const cairn_bytes text = {(const uint8_t *)value, strlen(value)};
    cairn_error error;
    if (!may_be_json(key, value)) {
        cairn_ctl_draft_write_text(draft, value);
    } else if (!cairn_json_to_msgpack(&draft->pairs, text, &error)) {
        if (*value == '[' || *value == '{') {
            cairn_ctl_draft_fail(draft, "%s: %s", key, error.message);
        }
        cairn_ctl_draft_write_text(draft, value);
    }
}

void cairn_ctl_draft_assignment(cairn_ctl_draft *draft, const char *word)
{
    if (!word) {
        return;
    }
    const size_t key_size = strcspn(word, "=");
    if (key_size == 0 || word[key_size] != '=') {
        cairn_ctl_draft_fail(draft, "\"%s\" is not KEY=VALUE", word);
        return;
    }
    char *key = cairn_duplicate(word, key_size + 1);
    key[key_size] = '\0';
    if (strcmp(key, "op") == 0 || strcmp(key, "body") == 0 || strcmp(key, "request") == 0) {
        cairn_ctl_draft_fail(draft, "\"%s\" is not a property of a body", key);
    }
    /* On the wire, `type` is the message's. */
    cairn_ctl_draft_key(draft, strcmp(key, "type") == 0 ? "body_type" : key);
    write_json_or_text(draft, key, word + key_size + 1);
    free(key);
}

void cairn_ctl_draft_nest(cairn_ctl_draft *draft, const char *key, cairn_ctl_draft *inner)
{
    cairn_error error;
    if (!cairn_ctl_draft_finish(inner, cairn_ctl_draft_key(draft, key), &error)) {
        cairn_ctl_draft_fail(draft, "%s", error.message);
    }
}

bool cairn_ctl_draft_finish(cairn_ctl_draft *draft, cairn_buffer *out, cairn_error *error)
{
    cairn_write_map(out, draft->pair_count);
    cairn_buffer_append(out, draft->pairs.data, draft->pairs.size);
    if (draft->pairs.failed || out->failed) {
        cairn_out_of_memory();
    }
    cairn_buffer_free(&draft->pairs);
    if (draft->fault.code != CAIRN_ERROR_NONE) {
        *error = draft->fault;
        return false;
    }
    return true;
}
