#include "server/world/state.h"

#include "common/os/file.h"
#include "proto/json/json.h"
#include "server/scenes/builtin.h"
#include "server/world/formats/gltf/gltf.h"

#include <sys/stat.h>

enum {
    LARGE_SCENE = 64 * 1024 /* bytes, with its files */
};

cairn_parse_context cairn_world_parse_context(cairn_world *world, cairn_work_budget *budget)
{
    return (cairn_parse_context){&world->config.limits, &world->shape_cache, &world->scene.assets,
                                 budget, .from_client = false};
}

/* A glTF file that is a scene. Its buffers are not kept, since the scene that it becomes is whole.
 */
typedef struct level_import {
    const cairn_world_config *config;
    cairn_assets buffers;
} level_import;

static bool read_level_buffer(void *context, cairn_text path, cairn_bytes *content,
                              cairn_error *error)
{
    level_import *import = context;
    return cairn_assets_get_beside(&import->buffers, cairn_text_of(""), path, content, error);
}

static void warn_of_level(void *context, const char *message)
{
    const cairn_world_config *config = ((const level_import *)context)->config;
    if (config->on_warning) {
        config->on_warning(config->context, message);
    }
}

static bool import_level(cairn_world *world, cairn_bytes file, const char *path, cairn_error *error)
{
    const cairn_world_limits *limits = &world->config.limits;
    level_import import = {&world->config,
                           {.scene_path = path, .bytes_left = limits->scene_bytes - file.size}};
    cairn_gltf *gltf = cairn_gltf_open(
        file, (cairn_gltf_host){limits, &import, path ? read_level_buffer : NULL, warn_of_level},
        error);
    const bool imported = gltf && cairn_gltf_write_scene(gltf, &world->scene.source, error);
    cairn_gltf_close(gltf);
    cairn_assets_free(&import.buffers);
    return imported;
}

/* `path` is NULL for a scene that is no file. */
static bool read_scene(cairn_world *world, cairn_bytes text, const char *path, cairn_error *error)
{
    const uint64_t max_size = world->config.limits.scene_bytes;
    cairn_scene *scene = &world->scene;
    const bool is_level = cairn_gltf_recognise(cairn_text_of(path), text);
    if (!cairn_limit_check("the scene", text.size, "bytes", max_size, "max-scene-bytes", error) ||
        !(is_level ? import_level(world, text, path, error)
                   : cairn_json_to_msgpack(&scene->source, text, error))) {
        return false;
    }
    cairn_work_budget budget = CAIRN_UNLIMITED_BUDGET;
    const cairn_parse_context context = cairn_world_parse_context(world, &budget);
    scene->assets = (cairn_assets){.scene_path = path, .bytes_left = max_size - text.size};
    const bool read = cairn_scene_read(scene, &context, error);
    scene->assets.scene_path = NULL;
    if (!read && is_level) {
        cairn_gltf_name_fault(cairn_buffer_bytes(&scene->source), error);
    }
    return read;
}

/* Destroys the world, which may be NULL, unless its scene was read and can be built. */
static cairn_world *build(cairn_world *world, bool is_read, cairn_error *error)
{
    cairn_command_status status = is_read ? CAIRN_COMMAND_UNFINISHED : CAIRN_COMMAND_REFUSED;
    for (cairn_work work = 0; status == CAIRN_COMMAND_UNFINISHED;) {
        status = cairn_world_rebuild(world, &work, error);
    }
    if (status == CAIRN_COMMAND_REFUSED) {
        cairn_world_destroy(world);
        return NULL;
    }
    return world;
}

static cairn_world *load(cairn_bytes text, const char *path, const cairn_world_config *config,
                         cairn_error *error)
{
    cairn_world *world = cairn_world_create_bare(config, error);
    return build(world, world && read_scene(world, text, path, error), error);
}

/* A scene costs what spawning its bodies and joints would, and what its script could in one step.
 */
static bool spend_on_scene(const cairn_world *world, cairn_work_budget *budget, cairn_error *error)
{
    const cairn_scene *scene = &world->scene;
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        const cairn_body_spec *spec = &scene->bodies.items[i];
        if (!cairn_budget_spend(budget, cairn_spawn_work(spec), spec->count > 1 ? "repeat" : "",
                                error)) {
            return cairn_fault_within(error, "bodies[%u]", i);
        }
    }
    for (uint32_t i = 0; i < scene->script.count; i++) {
        const cairn_script_entry *entry = &scene->script.items[i];
        const double runs = entry->every > 0 ? ceil(1 / world->config.tick_rate / entry->every) : 1;
        if (!cairn_budget_spend(budget, (cairn_work)runs * (1 + entry->work) - entry->work,
                                runs > 1 ? "every" : "", error)) {
            return cairn_fault_within(error, "script[%u]", i);
        }
    }
    return cairn_budget_spend(budget, (cairn_work)scene->joints.count * CAIRN_WORK_PER_BODY,
                              "joints", error);
}

static bool read_map(cairn_world *world, cairn_bytes map, cairn_error *error)
{
    const cairn_world_limits *limits = &world->config.limits;
    cairn_scene *scene = &world->scene;
    cairn_work_budget budget = {.limit = limits->command_work};
    cairn_parse_context context = cairn_world_parse_context(world, &budget);
    context.from_client = scene->is_from_client = true;
    context.assets = NULL;
    cairn_buffer_append(&scene->source, map.data, map.size);
    if (scene->source.failed) {
        cairn_out_of_memory();
    }
    return cairn_limit_check("the scene", map.size, "bytes", limits->scene_bytes, "max-scene-bytes",
                             error) &&
           cairn_scene_read(scene, &context, error) && spend_on_scene(world, &budget, error);
}

cairn_world *cairn_world_load_map(cairn_bytes map, const cairn_world_config *config,
                                  cairn_error *error)
{
    cairn_world *world = cairn_world_create_bare(config, error);
    return build(world, world && read_map(world, map, error), error);
}

cairn_world *cairn_world_load_text(cairn_bytes text, const cairn_world_config *config,
                                   cairn_error *error)
{
    return load(text, NULL, config, error);
}

static void add_advice(cairn_error *error)
{
    const cairn_error cause = *error;
    if (cause.code == CAIRN_ERROR_NOT_FOUND) {
        cairn_error_set(error, cause.code, "%s, and it is no built-in scene (see --list-scenes)",
                        cause.message);
    } else if (cause.code == CAIRN_ERROR_LIMIT) {
        cairn_error_set(error, cause.code, "%s (--max-scene-bytes)", cause.message);
    }
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

cairn_world *cairn_world_load(const char *scene, const cairn_world_config *config,
                              cairn_error *error)
{
    const cairn_builtin_scene *builtin = is_file(scene) ? NULL : cairn_builtin_scene_find(scene);
    cairn_buffer file = {0};
    if (!builtin && !cairn_file_read(scene, config->limits.scene_bytes, &file, error)) {
        add_advice(error);
        return NULL;
    }
    cairn_world *world = builtin ? load(builtin->text, NULL, config, error)
                                 : load(cairn_buffer_bytes(&file), scene, config, error);
    cairn_buffer_free(&file);
    /* The document tree of a large scene is many times the size of the world that it makes. */
    if (world && config->limits.scene_bytes - world->scene.assets.bytes_left > LARGE_SCENE) {
        cairn_give_back_memory();
    }
    if (!world) {
        cairn_error_prefix(error, "%s: ", scene);
    }
    return world;
}
