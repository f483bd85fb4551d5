#include "server/physics/dynamics/joint.h"

#include "server/physics/dynamics/state.h"

static void reclassify_pair(cairn_physics *physics, const cairn_joint *joint)
{
    const uint32_t pair = cairn_pair_find(physics, joint->bodies[0], joint->bodies[1]);
    if (pair != CAIRN_NO_INDEX) {
        cairn_pair_reclassify(physics, pair);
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
    if (joint->bodies[1] != CAIRN_NO_INDEX) {
        cairn_islands_link(physics, joint->bodies[0], joint->bodies[1]);
        reclassify_pair(physics, joint);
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
        physics->bodies.items[joint->bodies[side]].rest = (cairn_rest){0};
        physics->seats.items[joint->bodies[side]].flags &= ~(uint32_t)CAIRN_SEAT_DROWSY;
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
        reclassify_pair(physics, joint);
    }
    joint->generation++;
    physics->joints.count--;
    cairn_array_push(&physics->joints.spare, slot);
}

cairn_event cairn_joint_event(const cairn_physics *physics, const cairn_joint *joint,
                              cairn_event_type type)
{
    const cairn_body *a = &physics->bodies.items[joint->bodies[0]];
    const cairn_pose pose = cairn_body_pose(a);
    return (cairn_event){
        .type = type,
        .impulse = vec3_length(joint->mean_reaction.linear),
        .a = a->properties.tag,
        .b = joint->bodies[1] == CAIRN_NO_INDEX
                 ? 0
                 : physics->bodies.items[joint->bodies[1]].properties.tag,
        .joint = joint->def.tag,
        .point =
            position_add(pose.position, quat_rotate(pose.rotation, joint->def.frames.a.position)),
    };
}

static cairn_bond strengthen(cairn_bond bond, const cairn_joint *joint, uint32_t other)
{
    if ((joint->bodies[0] != other && joint->bodies[1] != other) || joint->torn ||
        bond == CAIRN_BOND_FIRM) {
        return bond;
    }
    const bool can_break = joint->def.break_force > 0 || joint->def.break_torque > 0;
    return can_break ? CAIRN_BOND_BRITTLE : CAIRN_BOND_FIRM;
}

/* Walks both lists in step, because either body may be the one with thousands of joints. */
cairn_bond cairn_joint_bond(const cairn_physics *physics, uint32_t a, uint32_t b)
{
    const cairn_joints *joints = &physics->joints;
    cairn_bond bond = CAIRN_BOND_NONE;
    if (joints->count == 0) {
        return bond;
    }
    uint32_t of_a = physics->bodies.items[a].first_joint;
    uint32_t of_b = physics->bodies.items[b].first_joint;
    while (of_a != CAIRN_NO_INDEX && of_b != CAIRN_NO_INDEX) {
        bond = strengthen(bond, &joints->all.items[of_a], b);
        bond = strengthen(bond, &joints->all.items[of_b], a);
        of_a = cairn_joint_next(joints, of_a, a);
        of_b = cairn_joint_next(joints, of_b, b);
    }
    return bond;
}

void cairn_joints_follow_movers(cairn_physics *physics)
{
    const cairn_joints *joints = &physics->joints;
    for (uint32_t i = 0; i < physics->awake.count && joints->count > 0; i++) {
        const uint32_t body = cairn_awake_slot(physics, i);
        if (!cairn_is_mover(physics, body)) {
            continue;
        }
        for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
             slot = cairn_joint_next(joints, slot, body)) {
            cairn_joint_wake_bodies(physics, &joints->all.items[slot]);
        }
    }
}

/* A motor that has stalled, against a limit or a load, drives nothing. */
static bool motor_runs(const cairn_joint *joint)
{
    const cairn_joint_motor *motor = &joint->def.motor;
    return motor->speed != 0 && fabsf(joint->loads.motor) < 0.999f * motor->max_force;
}

static void gather_joints_of(cairn_physics *physics, uint32_t body)
{
    cairn_joints *joints = &physics->joints;
    cairn_seat *seats = physics->seats.items;
    for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
         slot = cairn_joint_next(joints, slot, body)) {
        const cairn_joint *joint = &joints->all.items[slot];
        if (!cairn_twist_is_zero(joint->reaction)) {
            seats[body].flags |= CAIRN_SEAT_BORNE | CAIRN_SEAT_PRESSED;
        }
        if (motor_runs(joint)) {
            seats[body].flags |= CAIRN_SEAT_DRIVEN;
        }
        /* Its first dynamic body lists it. */
        if (joint->bodies[0] == body || !(seats[joint->bodies[0]].flags & CAIRN_SEAT_DYNAMIC)) {
            cairn_array_push(&joints->awake, (cairn_roster_entry){.key = slot, .index = body});
        }
    }
}

void cairn_joints_gather(cairn_physics *physics)
{
    cairn_roster_clear(&physics->joints.awake);
    for (uint32_t i = 0; i < physics->awake.count && physics->joints.count > 0; i++) {
        const uint32_t body = cairn_awake_slot(physics, i);
        if (physics->seats.items[body].flags & CAIRN_SEAT_DYNAMIC) {
            gather_joints_of(physics, body);
        }
    }
    cairn_roster_settle(&physics->joints.awake);
}

void cairn_joints_break(cairn_physics *physics)
{
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        const cairn_joint *joint = cairn_awake_joint(physics, i);
        if (joint->torn) {
            cairn_news_tell(&physics->news,
                            cairn_joint_event(physics, joint, CAIRN_EVENT_JOINT_BROKEN));
            cairn_joint_remove(physics, (uint32_t)physics->joints.awake.items[i].key);
        }
    }
}
