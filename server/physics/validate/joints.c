/* The invariants of joints, and of each body's list of them. */
#include "server/physics/validate/validate.h"

/* Counts the entries of the body's list off `ends`, which also ends a list that loops. */
static bool validate_list(const cairn_physics *physics, uint32_t body, uint32_t *ends,
                          cairn_error *error)
{
    const cairn_joints *joints = &physics->joints;
    for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
         slot = cairn_joint_next(joints, slot, body)) {
        REQUIRE(slot<joints->all.count && * ends> 0, "body %u: its joint list is broken", body);
        const cairn_joint *joint = &joints->all.items[slot];
        REQUIRE(cairn_joint_in_use(joint) && (joint->bodies[0] == body || joint->bodies[1] == body),
                "joint %u: does not belong in the list of body %u", slot, body);
        --*ends;
    }
    return true;
}

bool cairn_validate_joints(const cairn_physics *physics, cairn_error *error)
{
    const cairn_joints *joints = &physics->joints;
    uint32_t count = 0;
    uint32_t ends = 0;
    for (cairn_joint_handle handle = {0}; cairn_physics_next_joint(physics, &handle); count++) {
        const cairn_joint *joint = &joints->all.items[handle.slot];
        const bool to_world = joint->bodies[1] == CAIRN_NO_INDEX;
        REQUIRE(cairn_body_is_live(physics, joint->bodies[0]) &&
                    (to_world || cairn_body_is_live(physics, joint->bodies[1])),
                "joint %u: one of its bodies is gone", handle.slot);
        const cairn_joint_state state = cairn_joint_get_state(physics, handle);
        const cairn_vec3 load = vec3_add(state.force, state.torque);
        REQUIRE(isfinite(state.position + load.x + load.y + load.z),
                "joint %u: its position or force is not finite", handle.slot);
        ends += to_world ? 1 : 2;
    }
    REQUIRE(count == joints->count && count + joints->free_list.count == joints->all.count,
            "joints: the counts do not match the %u in use", count);
    for (uint32_t body = 0; body < physics->bodies.count; body++) {
        if (!validate_list(physics, body, &ends, error)) {
            return false;
        }
    }
    REQUIRE(ends == 0, "joints: %u are missing from their bodies' lists", ends);
    return true;
}
