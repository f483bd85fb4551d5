/* Whether joints connect two bodies, which decides whether they collide. */
#include "server/physics/state.h"

static cairn_joint_connection strengthen(cairn_joint_connection connection,
                                         const cairn_joint *joint, uint32_t other)
{
    if ((joint->bodies[0] != other && joint->bodies[1] != other) || joint->broken ||
        joint->def.collide || connection == CAIRN_JOINTED_UNBREAKABLE) {
        return connection;
    }
    return joint->breakable ? CAIRN_JOINTED_BREAKABLE : CAIRN_JOINTED_UNBREAKABLE;
}

/* Walks both lists in step, because either body may be the one with thousands of joints. */
cairn_joint_connection cairn_joints_between(const cairn_physics *physics, uint32_t a, uint32_t b)
{
    const cairn_joints *joints = &physics->joints;
    cairn_joint_connection connection = CAIRN_NOT_JOINTED;
    if (joints->count == 0) {
        return connection;
    }
    uint32_t of_a = physics->bodies.items[a].first_joint;
    uint32_t of_b = physics->bodies.items[b].first_joint;
    while (of_a != CAIRN_NO_INDEX && of_b != CAIRN_NO_INDEX) {
        connection = strengthen(connection, &joints->all.items[of_a], b);
        connection = strengthen(connection, &joints->all.items[of_b], a);
        of_a = cairn_joint_next(joints, of_a, a);
        of_b = cairn_joint_next(joints, of_b, b);
    }
    return connection;
}
