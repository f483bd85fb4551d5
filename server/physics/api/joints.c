/* The calls on joints. */
#include "server/physics/api/checks.h"
#include "server/physics/joints/measure.h"
#include "server/physics/state.h"

#include <assert.h>

bool cairn_joint_exists(const cairn_physics *physics, cairn_joint_handle joint)
{
    return joint.slot < physics->joints.all.count && joint.generation % 2 == 1 &&
           physics->joints.all.items[joint.slot].generation == joint.generation;
}

static cairn_joint *joint_of(const cairn_physics *physics, cairn_joint_handle handle)
{
    assert(cairn_joint_exists(physics, handle));
    return &physics->joints.all.items[handle.slot];
}

static void define(cairn_joint *joint, const cairn_joint_def *def)
{
    cairn_joint_define(joint, def);
    joint->def.frames.initial = cairn_unit_rotation(def->frames.initial);
    joint->def.frames.a.rotation = cairn_unit_rotation(def->frames.a.rotation);
    joint->def.frames.b.rotation = cairn_unit_rotation(def->frames.b.rotation);
}

static bool is_powered(const cairn_joint_def *def)
{
    bool powered = def->type == CAIRN_JOINT_GRAB;
    for (int axis = 0; axis < CAIRN_AXIS_COUNT; axis++) {
        const cairn_joint_motor motor = cairn_joint_coordinate(def, axis).motor;
        powered |=
            motor.servo ? motor.target != 0 || def->type == CAIRN_JOINT_BALL : motor.speed != 0;
    }
    return powered;
}

bool cairn_joint_create(cairn_physics *physics, const cairn_joint_def *def,
                        cairn_joint_handle *joint, cairn_error *error)
{
    assert(cairn_body_exists(physics, def->a));
    assert(def->b.generation == 0 ||
           (cairn_body_exists(physics, def->b) && def->b.slot != def->a.slot));
    if (!cairn_joint_check(def, error)) {
        return false;
    }
    cairn_joints *joints = &physics->joints;
    if (joints->free_list.count == 0) {
        cairn_array_push(&joints->free_list, joints->all.count);
        cairn_array_push(&joints->all, (cairn_joint){0});
    }
    const uint32_t slot = cairn_array_pop(&joints->free_list);
    cairn_joint *created = &joints->all.items[slot];
    *created = (cairn_joint){.generation = created->generation + 1};
    define(created, def);
    cairn_joint_attach(physics, slot);
    /* A scene may begin with jointed bodies asleep. */
    if (physics->steps > 0 || is_powered(def)) {
        cairn_joint_wake_bodies(physics, created);
    }
    *joint = (cairn_joint_handle){slot, created->generation};
    return true;
}

void cairn_joint_destroy(cairn_physics *physics, cairn_joint_handle joint)
{
    assert(cairn_joint_exists(physics, joint));
    cairn_joint_remove(physics, joint.slot);
}

cairn_joint_def cairn_joint_get_def(const cairn_physics *physics, cairn_joint_handle joint)
{
    return joint_of(physics, joint)->def;
}

bool cairn_joint_set_def(cairn_physics *physics, cairn_joint_handle joint,
                         const cairn_joint_def *def, cairn_error *error)
{
    cairn_joint *changed = joint_of(physics, joint);
    cairn_joint_def wanted = *def;
    wanted.type = changed->def.type;
    wanted.a = changed->def.a;
    wanted.b = changed->def.b;
    if (!cairn_joint_check(&wanted, error)) {
        return false;
    }
    const bool collided = changed->def.collide;
    const bool was_breakable = changed->breakable;
    define(changed, &wanted);
    if (changed->bodies[1] != CAIRN_NO_INDEX &&
        (wanted.collide != collided || changed->breakable != was_breakable)) {
        cairn_joint_reclassify_pair(physics, changed);
    }
    cairn_joint_wake_bodies(physics, changed);
    return true;
}

cairn_joint_state cairn_joint_get_state(const cairn_physics *physics, cairn_joint_handle joint)
{
    return cairn_joint_measure(physics, joint_of(physics, joint));
}
