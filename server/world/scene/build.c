#include "server/world/scene/scene.h"

enum {
    SLICE_WORK = 2000
};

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
