#include "server/world/scene/scene.h"

#include "proto/value/document.h"
#include "server/world/definition/shape_files.h"

#include <inttypes.h>
#include <string.h>

/* Seconds: bounds the runs of a script entry in one step. */
#define MIN_EVERY 1e-3

/* Before the keys are checked, since a newer scene will have keys that are unknown here. */
static bool check_version(cairn_fields in)
{
    uint64_t version = CAIRN_SCENE_VERSION;
    return cairn_read_whole(in, "version", 1, UINT64_MAX, &version) &&
           (version <= CAIRN_SCENE_VERSION ||
            cairn_fail(in.error, CAIRN_ERROR_UNSUPPORTED,
                       "version: is %" PRIu64 ", and this release reads up to version %d", version,
                       CAIRN_SCENE_VERSION));
}

static bool read_bodies(cairn_scene *scene, cairn_fields in, const cairn_parse_context *context)
{
    const cairn_fields list = cairn_fields_at(in, "bodies");
    uint32_t count = 0;
    if (!cairn_read_list(in, "bodies", &count) ||
        !cairn_limit_check("bodies", count, "bodies", context->limits->bodies, "max-bodies",
                           in.error)) {
        return false;
    }
    cairn_array_reserve(&scene->bodies, count);
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(&scene->bodies, (cairn_body_spec){0});
        if (!cairn_body_spec_read(&scene->bodies.items[i], cairn_fields_item(list, i), context)) {
            return cairn_fault_within(in.error, "bodies[%u]", i);
        }
    }
    return true;
}

static bool read_joints(cairn_scene *scene, cairn_fields in, const cairn_parse_context *context)
{
    const cairn_fields list = cairn_fields_at(in, "joints");
    uint32_t count = 0;
    if (!cairn_read_list(in, "joints", &count) ||
        !cairn_limit_check("joints", count, "joints", context->limits->joints, "max-joints",
                           in.error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_joint_spec spec;
        if (!cairn_joint_spec_read(&spec, cairn_fields_item(list, i))) {
            return cairn_fault_within(in.error, "joints[%u]", i);
        }
        cairn_array_push(&scene->joints, spec);
    }
    return true;
}

static bool read_entry(cairn_script_entry *entry, cairn_fields in,
                       const cairn_parse_context *context)
{
    if (!cairn_command_read(&entry->command, in, CAIRN_FROM_SCRIPT, context) ||
        !cairn_read_real(in, "at", 0, CAIRN_MAX_NUMBER, &entry->at) ||
        !cairn_read_real(in, "every", MIN_EVERY, CAIRN_MAX_NUMBER, &entry->every) ||
        !cairn_read_real(in, "until", entry->at, CAIRN_MAX_NUMBER, &entry->until)) {
        return false;
    }
    if (!cairn_field(in, "at")) {
        return cairn_refuse(in.error, "at: missing");
    }
    if (cairn_field(in, "until") && !cairn_field(in, "every")) {
        return cairn_refuse(in.error, "until: means nothing without every");
    }
    return entry->at > CAIRN_SCRIPT_TOLERANCE || strcmp(entry->command.op->name, "reset") != 0 ||
           cairn_refuse(in.error, "at: a reset at 0 would never let the world start");
}

static bool read_script(cairn_script *script, cairn_fields scene,
                        const cairn_parse_context *context)
{
    const cairn_fields list = cairn_fields_at(scene, "script");
    uint32_t count = 0;
    if (!cairn_read_list(scene, "script", &count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(script, (cairn_script_entry){.until = INFINITY});
        const cairn_work spent = context->budget->spent;
        if (!read_entry(&script->items[i], cairn_fields_item(list, i), context)) {
            return cairn_fault_within(scene.error, "script[%u]", i);
        }
        script->items[i].work = context->budget->spent - spent;
    }
    return true;
}

static bool holds_time(const msgpack_object *commands)
{
    bool holds = false;
    for (uint32_t i = 0; !holds && i < cairn_value_length(commands); i++) {
        const msgpack_object *command = cairn_value_at(commands, i);
        holds =
            cairn_value_find(command, "time") || holds_time(cairn_value_find(command, "commands"));
    }
    return holds;
}

static bool read_document(cairn_scene *scene, cairn_fields in, const cairn_parse_context *context)
{
    scene->rewinds = holds_time(cairn_field(in, "script"));
    return check_version(in) &&
           cairn_fields_check(
               in, (cairn_keys){"bodies", "version world joints players script", NULL}) &&
           (cairn_world_settings_read(&scene->settings, cairn_fields_at(in, "world")) ||
            cairn_fault_within(in.error, "world")) &&
           read_bodies(scene, in, context) && read_joints(scene, in, context) &&
           (cairn_player_settings_read(&scene->players, cairn_fields_at(in, "players"), context) ||
            cairn_fault_within(in.error, "players")) &&
           read_script(&scene->script, in, context);
}

bool cairn_scene_read(cairn_scene *scene, const cairn_parse_context *context, cairn_error *error)
{
    cairn_document document;
    if (!cairn_document_parse(cairn_buffer_bytes(&scene->source), CAIRN_DOCUMENT_ANY_SIZE,
                              &document, error)) {
        return false;
    }
    cairn_shape_files files = {0};
    cairn_parse_context with_files = *context;
    with_files.files = &files;
    const bool read = read_document(scene, (cairn_fields){&document.root, error}, &with_files);
    cairn_shape_files_free(&files);
    cairn_document_free(&document);
    if (!read) {
        cairn_fault_finish(error, "the scene");
    }
    return read;
}

void cairn_scene_free(cairn_scene *scene)
{
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        cairn_body_spec_release(&scene->bodies.items[i]);
    }
    cairn_array_free(&scene->bodies);
    cairn_array_free(&scene->joints);
    cairn_player_settings_free(&scene->players);
    for (uint32_t i = 0; i < scene->script.count; i++) {
        cairn_command_free(&scene->script.items[i].command);
    }
    cairn_array_free(&scene->script);
    cairn_assets_free(&scene->assets);
    cairn_buffer_free(&scene->source);
}
