#include "server/world/scene/scene.h"

#include "proto/value/document.h"
#include "server/world/scene/version.h"
#include "server/world/simulation/transaction.h"

#include <inttypes.h>

enum {
    SLICE_WORK = 2000
};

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

static bool read_document(cairn_scene *scene, cairn_fields in, const cairn_parse_context *context)
{
    return check_version(in) &&
           cairn_fields_check(in, (cairn_keys){"bodies", "version world joints script", NULL}) &&
           (cairn_world_settings_read(&scene->settings, cairn_fields_at(in, "world")) ||
            cairn_fault_within(in.error, "world")) &&
           read_bodies(scene, in, context) && read_joints(scene, in, context) &&
           cairn_script_read(&scene->script, in, context);
}

bool cairn_scene_read(cairn_scene *scene, const cairn_parse_context *context, cairn_error *error)
{
    cairn_document document;
    if (!cairn_document_parse(cairn_buffer_bytes(&scene->source), CAIRN_DOCUMENT_ANY_SIZE,
                              &document, error)) {
        return false;
    }
    const bool read = read_document(scene, (cairn_fields){&document.root, error}, context);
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
    cairn_script_free(&scene->script);
    cairn_assets_free(&scene->assets);
    cairn_buffer_free(&scene->source);
}

static bool build_body(cairn_scene_build *build, const cairn_scene *scene,
                       const cairn_transaction *txn, cairn_error *error)
{
    const cairn_body_spec *spec = &scene->bodies.items[build->body];
    const cairn_body_record body = cairn_body_spec_copy(spec, build->copy);
    if (!cairn_transaction_admit_body(txn, body.identity, error)) {
        return cairn_fault_within(error, "bodies[%u]", build->body);
    }
    cairn_simulation_add_body(build->sim, body);
    if (++build->copy == spec->count) {
        build->body++;
        build->copy = 0;
    }
    return true;
}

static bool build_joint(cairn_scene_build *build, const cairn_scene *scene, cairn_transaction txn,
                        cairn_error *error)
{
    const cairn_joint_spec *spec = &scene->joints.items[build->joint];
    cairn_joint_record joint;
    const bool fits = cairn_transaction_add_joint(&txn, spec, &joint, error);
    cairn_transaction_free(&txn);
    if (!fits) {
        return cairn_fault_within(error, "joints[%u]", build->joint);
    }
    cairn_simulation_add_joint(build->sim, joint, spec->name);
    build->joint++;
    return true;
}

bool cairn_scene_build_is_whole(const cairn_scene_build *build, const cairn_scene *scene)
{
    return build->body == scene->bodies.count && build->joint == scene->joints.count;
}

bool cairn_scene_build_slice(cairn_scene_build *build, const cairn_scene *scene,
                             const cairn_world_limits *limits, cairn_work *work, cairn_error *error)
{
    const cairn_transaction empty = {.sim = build->sim, .limits = limits};
    const cairn_work end = *work + SLICE_WORK;
    for (; *work < end && !cairn_scene_build_is_whole(build, scene); *work += CAIRN_WORK_PER_BODY) {
        const bool built = build->body < scene->bodies.count
                               ? build_body(build, scene, &empty, error)
                               : build_joint(build, scene, empty, error);
        if (!built) {
            return false;
        }
    }
    cairn_simulation_sync(build->sim);
    return true;
}
