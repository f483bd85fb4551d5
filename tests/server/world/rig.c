#include "tests/server/world/rig.h"

#include "common/containers/hash.h"
#include "proto/json/json.h"
#include "proto/value/writer.h"
#include "server/world/checkpoint.h"
#include "tests/support/scratch.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

cairn_buffer rig_requote(const char *text)
{
    cairn_buffer copy = {0};
    cairn_buffer_append_text(&copy, text);
    for (size_t i = 0; i < copy.size; i++) {
        copy.data[i] = copy.data[i] == '\'' ? '"' : copy.data[i];
    }
    return copy;
}

cairn_world *rig_try_load(const char *scene, const cairn_world_config *config, cairn_error *error)
{
    cairn_buffer text = rig_requote(scene);
    cairn_world *world = cairn_world_load_text(cairn_buffer_bytes(&text), config, error);
    cairn_buffer_free(&text);
    return world;
}

rig rig_adopt(cairn_world *world)
{
    cr_assert_not_null(world);
    return (rig){.world = world, .caller = {1, true}};
}

rig rig_open_with(const char *scene, const cairn_world_config *config)
{
    cairn_error error;
    cairn_world *world = rig_try_load(scene, config, &error);
    cr_assert_not_null(world, "%s", error.message);
    return rig_adopt(world);
}

rig rig_open(const char *scene)
{
    const cairn_world_config config = cairn_world_default_config();
    return rig_open_with(scene, &config);
}

void rig_close(rig *test)
{
    cairn_world_destroy(test->world);
    cairn_buffer_free(&test->packed);
    cairn_document_free(&test->result);
}

void rig_step(rig *test, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        cairn_world_step(test->world);
    }
}

static const msgpack_object *parse_result(rig *test)
{
    cairn_error error;
    cairn_document_free(&test->result);
    cr_assert(cairn_document_parse(cairn_buffer_bytes(&test->packed), CAIRN_DOCUMENT_ANY_SIZE,
                                   &test->result, &error),
              "%s", error.message);
    return &test->result.root;
}

cairn_command_status rig_slice(rig *test, const char *command)
{
    cairn_buffer text = rig_requote(command);
    cairn_json json;
    cairn_error error;
    cr_assert(cairn_json_parse(&json, cairn_buffer_bytes(&text), &error), "%s", error.message);
    cairn_buffer_clear(&test->packed);
    test->outcome = cairn_world_execute(test->world, test->caller, &json.root, &test->packed);
    cr_assert(test->outcome.status == CAIRN_COMMAND_DONE || test->packed.size == 0);
    cairn_json_free(&json);
    cairn_buffer_free(&text);
    return test->outcome.status;
}

CAIRN_PRINTF(2, 0)
static const msgpack_object *finish(rig *test, const char *format, va_list arguments)
{
    char *command = NULL;
    cr_assert_geq(vasprintf(&command, format, arguments), 0);
    test->slices = 1;
    while (rig_slice(test, command) == CAIRN_COMMAND_UNFINISHED) {
        test->slices++;
    }
    free(command);
    return test->outcome.status == CAIRN_COMMAND_DONE ? parse_result(test) : NULL;
}

const msgpack_object *rig_try(rig *test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const msgpack_object *result = finish(test, format, arguments);
    va_end(arguments);
    return result;
}

const msgpack_object *rig_do(rig *test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const msgpack_object *result = finish(test, format, arguments);
    va_end(arguments);
    cr_assert_not_null(result, "%s: %s", format, test->outcome.error.message);
    return result;
}

const msgpack_object *rig_try_value(rig *test, const msgpack_object *command)
{
    cairn_buffer_clear(&test->packed);
    test->outcome = cairn_world_execute(test->world, test->caller, command, &test->packed);
    return test->outcome.status == CAIRN_COMMAND_DONE ? parse_result(test) : NULL;
}

static void make_undefined(msgpack_object *value)
{
    if (cairn_value_is_string(value, "undefined")) {
        *value = (msgpack_object){MSGPACK_OBJECT_EXT, .via.ext = {0, 1, ""}};
    }
    for (uint32_t i = 0; i < cairn_value_length(value); i++) {
        make_undefined(&value->via.array.ptr[i]);
    }
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        make_undefined(&value->via.map.ptr[i].val);
    }
}

const msgpack_object *rig_try_undefined(rig *test, const char *command)
{
    cairn_buffer text = rig_requote(command);
    cairn_json json;
    cairn_error error;
    cr_assert(cairn_json_parse(&json, cairn_buffer_bytes(&text), &error), "%s", error.message);
    make_undefined(&json.root);
    const msgpack_object *result = rig_try_value(test, &json.root);
    cairn_json_free(&json);
    cairn_buffer_free(&text);
    return result;
}

rig rig_reload(rig *test)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_buffer text = {0};
    cairn_error error;
    cairn_json_write(&text, rig_do(test, "{'op': 'export'}"), CAIRN_JSON_INDENTED);
    cairn_world *world = cairn_world_load_text(cairn_buffer_bytes(&text), &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    cairn_buffer_free(&text);
    return rig_adopt(world);
}

rig rig_restore(const rig *test)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(test->world, CAIRN_CHECKPOINT_RUNNING);
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_path(&scratch, "world.state");
    cairn_error error;
    cr_assert(cairn_checkpoint_write(checkpoint, path, &error), "%s", error.message);
    cairn_world *world = cairn_checkpoint_resume(path, &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    cairn_scratch_free(&scratch);
    cairn_checkpoint_free(checkpoint);
    return rig_adopt(world);
}

uint64_t rig_digest(rig *test)
{
    rig_do(test, "{'op': 'export'}");
    return cairn_hash_bytes(0, test->packed.data, test->packed.size);
}

void rig_expect_message(const cairn_error *error, const char *part)
{
    cairn_buffer expected = rig_requote(part);
    cr_assert(strstr(error->message, cairn_buffer_text(&expected)) && !strchr(error->message, '\n'),
              "expected: %s\n     got: %s", cairn_buffer_text(&expected), error->message);
    cairn_buffer_free(&expected);
}

void rig_expect_refusal(rig *test, const char *command, cairn_error_code code, const char *message)
{
    const uint64_t digest = rig_digest(test);
    const uint64_t hash = cairn_world_hash(test->world);
    cr_assert_null(rig_try(test, "%s", command), "accepted: %s", command);
    const cairn_command_outcome refusal = test->outcome;
    rig_expect_message(&refusal.error, message);
    cr_assert_eq(refusal.error.code, code, "%s", refusal.error.message);
    cr_assert(cairn_world_hash(test->world) == hash && rig_digest(test) == digest,
              "changed the world: %s", command);
    test->outcome = refusal;
}

static void keep_events(void *context, cairn_id client, cairn_bytes items, uint32_t count)
{
    rig *test = context;
    if (client == test->caller.client) {
        cairn_write_array(&test->packed, count);
        cairn_buffer_append(&test->packed, items.data, items.size);
    }
}

const msgpack_object *rig_events(rig *test)
{
    cairn_buffer_clear(&test->packed);
    cairn_world_take_events(test->world, keep_events, test);
    if (test->packed.size == 0) {
        cairn_write_array(&test->packed, 0);
    }
    return parse_result(test);
}

const msgpack_object *rig_at(const msgpack_object *value, const char *path)
{
    while (*path != '\0') {
        char key[32];
        const size_t size = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)size, path);
        value = cairn_value_is(value, MSGPACK_OBJECT_ARRAY)
                    ? cairn_value_at(value, (uint32_t)strtoul(key, NULL, 10))
                    : cairn_value_find(value, key);
        path += size + (path[size] == '.');
    }
    return value;
}

double rig_number(const msgpack_object *value, const char *path)
{
    double number = 0;
    bool truth = false;
    if (cairn_value_to_bool(rig_at(value, path), &truth)) {
        return truth;
    }
    cr_assert(cairn_value_to_real(rig_at(value, path), &number), "no number at %s", path);
    return number;
}

double rig_get(rig *test, const char *body, const char *path)
{
    return rig_number(rig_do(test, "{'op': 'get', 'body': '%s'}", body), path);
}

void rig_expect_json(const msgpack_object *value, const char *expected)
{
    cr_assert_not_null(value, "absent: %s", expected);
    cairn_buffer wanted = rig_requote(expected);
    cairn_buffer text = {0};
    cairn_json_write(&text, value, CAIRN_JSON_ONE_LINE);
    cr_assert_str_eq(cairn_buffer_text(&text), cairn_buffer_text(&wanted),
                     "expected: %s\n     got: %s", cairn_buffer_text(&wanted),
                     cairn_buffer_text(&text));
    cairn_buffer_free(&text);
    cairn_buffer_free(&wanted);
}
