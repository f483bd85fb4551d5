#include "client/ctl/builder.h"

#include "common/os/memory.h"
#include "common/text/number.h"
#include "common/text/text.h"
#include "proto/json/json.h"
#include "proto/value/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cairn_ctl_builder_fail(cairn_ctl_builder *builder, const char *format, ...)
{
    if (builder->fault.code != CAIRN_ERROR_NONE) {
        return;
    }
    char message[CAIRN_ERROR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    cairn_error_set(&builder->fault, CAIRN_ERROR_BAD_REQUEST, "%s", message);
}

void cairn_ctl_builder_write_text(cairn_ctl_builder *builder, const char *word)
{
    if (!cairn_utf8_is_valid(word, strlen(word))) {
        cairn_ctl_builder_fail(builder, "\"%s\" is not UTF-8", word);
    }
    cairn_write_string(&builder->pairs, word);
}

void cairn_ctl_builder_write_body(cairn_ctl_builder *builder, const char *word)
{
    uint64_t id = 0;
    if (cairn_parse_unsigned(word, &id)) {
        cairn_write_uint(&builder->pairs, id);
    } else {
        cairn_ctl_builder_write_text(builder, word);
    }
}

static void write_real(cairn_ctl_builder *builder, const char *key, const char *word)
{
    double value = 0;
    if (!cairn_parse_double(word, &value)) {
        cairn_ctl_builder_fail(builder, "%s: \"%s\" is not a number", key, word);
    }
    cairn_write_real(&builder->pairs, value);
}

cairn_buffer *cairn_ctl_builder_key(cairn_ctl_builder *builder, const char *key)
{
    builder->pair_count++;
    cairn_ctl_builder_write_text(builder, key);
    return &builder->pairs;
}

void cairn_ctl_builder_text(cairn_ctl_builder *builder, const char *key, const char *word)
{
    if (word) {
        cairn_ctl_builder_key(builder, key);
        cairn_ctl_builder_write_text(builder, word);
    }
}

void cairn_ctl_builder_real(cairn_ctl_builder *builder, const char *key, const char *word)
{
    if (word) {
        cairn_ctl_builder_key(builder, key);
        write_real(builder, key, word);
    }
}

void cairn_ctl_builder_whole(cairn_ctl_builder *builder, const char *key, const char *word)
{
    if (!word) {
        return;
    }
    uint64_t value = 0;
    if (!cairn_parse_unsigned(word, &value)) {
        cairn_ctl_builder_fail(builder, "%s: \"%s\" is not a whole number", key, word);
    }
    cairn_write_uint(cairn_ctl_builder_key(builder, key), value);
}

void cairn_ctl_builder_list(cairn_ctl_builder *builder, const char *key, const char *word,
                            uint32_t count)
{
    if (!word) {
        return;
    }
    uint32_t found = 1;
    for (const char *comma = strchr(word, ','); comma; comma = strchr(comma + 1, ',')) {
        found++;
    }
    if (found != count) {
        cairn_ctl_builder_fail(builder, "%s: \"%s\" is not %u numbers with commas between", key,
                               word, count);
        return;
    }
    cairn_write_array(cairn_ctl_builder_key(builder, key), count);
    char *copy = cairn_duplicate(word, strlen(word) + 1);
    for (char *rest = copy; rest;) {
        const char *item = strsep(&rest, ",");
        write_real(builder, key, item + strspn(item, " "));
    }
    free(copy);
}

void cairn_ctl_builder_vector(cairn_ctl_builder *builder, const char *key,
                              const char *const words[3])
{
    if (!words[0]) {
        return;
    }
    if (!words[1] || !words[2]) {
        cairn_ctl_builder_fail(builder, "%s: needs three numbers, X Y Z", key);
        return;
    }
    cairn_write_array(cairn_ctl_builder_key(builder, key), 3);
    for (int axis = 0; axis < 3; axis++) {
        write_real(builder, key, words[axis]);
    }
}

/* A name is text even if it looks like a number, unless it is quoted or null. */
static bool may_be_json(const char *key, const char *value)
{
    const bool is_name = strcmp(key, "name") == 0 || strcmp(key, "owner") == 0;
    return !is_name || *value == '"' || strcmp(value, "null") == 0;
}

static void write_json_or_text(cairn_ctl_builder *builder, const char *key, const char *value)
{
    const cairn_bytes text = {(const uint8_t *)value, strlen(value)};
    cairn_error error;
    if (!may_be_json(key, value)) {
        cairn_ctl_builder_write_text(builder, value);
    } else if (!cairn_json_to_msgpack(&builder->pairs, text, &error)) {
        if (*value == '[' || *value == '{') {
            cairn_ctl_builder_fail(builder, "%s: %s", key, error.message);
        }
        cairn_ctl_builder_write_text(builder, value);
    }
}

void cairn_ctl_builder_json(cairn_ctl_builder *builder, const char *key, const char *word)
{
    if (word) {
        cairn_ctl_builder_key(builder, key);
        write_json_or_text(builder, key, word);
    }
}

void cairn_ctl_builder_assignment(cairn_ctl_builder *builder, const char *word)
{
    if (!word) {
        return;
    }
    const size_t key_size = strcspn(word, "=");
    if (key_size == 0 || word[key_size] != '=') {
        cairn_ctl_builder_fail(builder, "\"%s\" is not KEY=VALUE", word);
        return;
    }
    char *key = cairn_duplicate(word, key_size + 1);
    key[key_size] = '\0';
    if (strcmp(key, "op") == 0 || strcmp(key, "body") == 0 || strcmp(key, "request") == 0) {
        cairn_ctl_builder_fail(builder, "\"%s\" is not a property", key);
    }
    /* On the wire, `type` is the message's. */
    cairn_ctl_builder_key(builder, strcmp(key, "type") == 0 ? "body_type" : key);
    write_json_or_text(builder, key, word + key_size + 1);
    free(key);
}

void cairn_ctl_builder_nest(cairn_ctl_builder *builder, const char *key, cairn_ctl_builder *inner)
{
    cairn_error error;
    if (!cairn_ctl_builder_finish(inner, cairn_ctl_builder_key(builder, key), &error)) {
        cairn_ctl_builder_fail(builder, "%s", error.message);
    }
}

bool cairn_ctl_builder_finish(cairn_ctl_builder *builder, cairn_buffer *out, cairn_error *error)
{
    cairn_write_map(out, builder->pair_count);
    cairn_buffer_append(out, builder->pairs.data, builder->pairs.size);
    if (builder->pairs.failed || out->failed) {
        cairn_out_of_memory();
    }
    cairn_buffer_free(&builder->pairs);
    if (builder->fault.code != CAIRN_ERROR_NONE) {
        *error = builder->fault;
        return false;
    }
    return true;
}
