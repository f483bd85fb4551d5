#include "server/physics/joints/joint.h"

#include "server/physics/state.h"

#include <string.h>

void cairn_joint_reclassify_pair(cairn_physics *physics, const cairn_joint *joint)
{
    const uint32_t pair = cairn_pair_find(physics, joint->bodies[0], joint->bodies[1]);
    if (pair != CAIRN_NO_INDEX) {
        cairn_pair_reclassify(physics, pair);
    }
}

void cairn_joint_define(cairn_joint *joint, const cairn_joint_def *def)
{
    const cairn_joint_layout layout = cairn_joint_layout_of(def);
    if (memcmp(&layout, &joint->layout, sizeof layout) != 0) {
        cairn_joint_clear_results(joint);
    }
    joint->def = *def;
    joint->layout = layout;
    joint->breakable = def->break_force > 0 || def->break_torque > 0;
}

void cairn_joint_scale_warm_start(cairn_joint *joint, float fraction)
{
    cairn_joint_results *solved = &joint->solved;
    solved->reaction = cairn_twist_scale(solved->reaction, fraction);
    solved->usual_reaction = cairn_twist_scale(solved->usual_reaction, fraction);
    for (int kind = 0; kind < CAIRN_DRIVE_KINDS; kind++) {
        for (int coordinate = 0; coordinate < CAIRN_COORDINATE_COUNT; coordinate++) {
            solved->forces[kind][coordinate] *= fraction;
        }
    }
}

void cairn_joints_retune(cairn_physics *physics, uint32_t body)
{
    for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
         slot = cairn_joint_next(&physics->joints, slot, body)) {
        cairn_joint *joint = &physics->joints.all.items[slot];
        memset(joint->solved.spring_masses, 0, sizeof joint->solved.spring_masses);
        joint->settled = false;
        physics->joints.topology++;
    }
}

void cairn_joint_attach(cairn_physics *physics, uint32_t slot)
{
    cairn_joint *joint = &physics->joints.all.items[slot];
    joint->bodies[0] = joint->def.a.slot;
    joint->bodies[1] = joint->def.b.generation != 0 ? joint->def.b.slot : CAIRN_NO_INDEX;
    for (uint32_t side = 0; side < 2 && joint->bodies[side] != CAIRN_NO_INDEX; side++) {
        uint32_t *first = &physics->bodies.items[joint->bodies[side]].first_joint;
        joint->next[side] = *first;
        *first = slot;
    }
    physics->joints.count++;
    physics->joints.topology++;
    if (joint->bodies[1] != CAIRN_NO_INDEX) {
        cairn_islands_link(physics, joint->bodies[0], joint->bodies[1]);
        cairn_joint_reclassify_pair(physics, joint);
    }
}

static void detach(cairn_physics *physics, uint32_t slot, uint32_t body)
{
    uint32_t *link = &physics->bodies.items[body].first_joint;
    while (*link != slot) {
        cairn_joint *other = &physics->joints.all.items[*link];
        link = &other->next[other->bodies[1] == body];
    }
    *link = cairn_joint_next(&physics->joints, slot, body);
}

void cairn_joint_wake_bodies(cairn_physics *physics, const cairn_joint *joint)
{
    for (uint32_t side = 0; side < 2 && joint->bodies[side] != CAIRN_NO_INDEX; side++) {
        cairn_islands_wake(physics, joint->bodies[side]);
        physics->bodies.items[joint->bodies[side]].timer = (cairn_sleep_timer){0};
        physics->nodes.items[joint->bodies[side]].flags &= ~(uint32_t)CAIRN_BODY_IS_SLEEPY;
    }
}

void cairn_joint_remove(cairn_physics *physics, uint32_t slot)
{
    cairn_joint *joint = &physics->joints.all.items[slot];
    cairn_joint_wake_bodies(physics, joint);
    detach(physics, slot, joint->bodies[0]);
    if (joint->bodies[1] != CAIRN_NO_INDEX) {
        detach(physics, slot, joint->bodies[1]);
        cairn_islands_unlink(physics, joint->bodies[0], joint->bodies[1]);
        cairn_joint_reclassify_pair(physics, joint);
    }
    joint->generation++;
    physics->joints.count--;
    physics->joints.topology++;
    cairn_array_push(&physics->joints.free_list, slot);
}

cairn_event cairn_joint_event(const cairn_physics *physics, const cairn_joint *joint,
                              cairn_event_type type)
{
    const cairn_body *a = &physics->bodies.items[joint->bodies[0]];
    const cairn_pose pose = cairn_body_pose(a);
    return (cairn_event){
        .type = type,
        .impulse = joint->breaking_force,
        .a = a->properties.tag,
        .b = joint->bodies[1] == CAIRN_NO_INDEX
                 ? 0
                 : physics->bodies.items[joint->bodies[1]].properties.tag,
        .joint = joint->def.tag,
        .point =
            position_add(pose.position, quat_rotate(pose.rotation, joint->def.frames.a.position)),
    };
}

void cairn_joints_wake_from_kinematics(cairn_physics *physics)
{
    const cairn_joints *joints = &physics->joints;
    for (uint32_t i = 0; i < physics->awake.count && joints->count > 0; i++) {
        const uint32_t body = cairn_awake_slot(physics, i);
        if (!cairn_is_moving_kinematic(physics, body)) {
            continue;
        }
        for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
             slot = cairn_joint_next(joints, slot, body)) {
            cairn_joint_wake_bodies(physics, &joints->all.items[slot]);
        }
    }
}

static void gather_joints_of(cairn_physics *physics, uint32_t body)
{
    cairn_joints *joints = &physics->joints;
    cairn_body_node *nodes = physics->nodes.items;
    for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
         slot = cairn_joint_next(joints, slot, body)) {
        const cairn_joint *joint = &joints->all.items[slot];
        if (joint->loaded) {
            nodes[body].flags |= CAIRN_BODY_IS_SUPPORTED | CAIRN_BODY_IS_PRESSED;
        }
        if (joint->motor_runs) {
            nodes[body].flags |= CAIRN_BODY_IS_DRIVEN;
        }
        /* Its first dynamic body lists it. */
        if (joint->bodies[0] == body || !(nodes[joint->bodies[0]].flags & CAIRN_BODY_IS_DYNAMIC)) {
            cairn_array_push(&joints->awake, (cairn_sorted_entry){.key = slot, .index = body});
        }
    }
}

/* Other threads wrote the last step's joints, and a walk along the bodies' lists would wait for
 * each in turn. */
static void prefetch_awake(const cairn_joints *joints)
{
    for (uint32_t i = 0; i < joints->awake.count; i++) {
        const cairn_joint *joint = &joints->all.items[joints->awake.items[i].key];
        __builtin_prefetch(joint);
        __builtin_prefetch(&joint->solved.gap);
    }
}

void cairn_joints_gather(cairn_physics *physics)
{
    prefetch_awake(&physics->joints);
    cairn_sorted_list_clear(&physics->joints.awake);
    for (uint32_t i = 0; i < physics->awake.count && physics->joints.count > 0; i++) {
        const uint32_t body = cairn_awake_slot(physics, i);
        if (physics->nodes.items[body].flags & CAIRN_BODY_IS_DYNAMIC) {
            gather_joints_of(physics, body);
        }
    }
    cairn_sorted_list_sort(&physics->joints.awake);
}

void cairn_joints_break(cairn_physics *physics)
{
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        const cairn_joint *joint = cairn_awake_joint(physics, i);
        if (joint->broken) {
            cairn_change_log_add_event(&physics->changes,
                                       cairn_joint_event(physics, joint, CAIRN_EVENT_JOINT_BROKEN));
            cairn_joint_remove(physics, (uint32_t)physics->joints.awake.items[i].key);
        }
    }
}
