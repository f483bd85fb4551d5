/* Finds the joints whose mean load over the step was more than they can bear. */
#include "server/physics/solver/joints/kernel.h"

static float fraction_of(cairn_vec3 load, float limit)
{
    const float size = vec3_length(load);
    return limit > 0 && isfinite(size) ? size / limit : 0;
}

typedef struct joint_load {
    cairn_joint *joint; /* NULL if it cannot break */
    cairn_island *island;
    float force;
    float overload; /* its load, as a multiple of what it can bear */
} joint_load;

static joint_load load_of(cairn_solver_context *context, const cairn_listed_joint *listed)
{
    const cairn_physics *physics = context->physics;
    cairn_joint *joint = &physics->joints.all.items[listed->ref.index];
    if (!joint->breakable || listed->place == CAIRN_NO_INDEX) {
        return (joint_load){0};
    }
    const cairn_twist mean = context->joints->kernel->mean_reaction(context, listed->place);
    const uint32_t body = joint->bodies[cairn_is_dynamic(physics, joint->bodies[0]) ? 0 : 1];
    return (joint_load){joint, cairn_island_of(physics, body), vec3_length(mean.linear),
                        cairn_max(fraction_of(mean.linear, joint->def.break_force),
                                  fraction_of(mean.angular, joint->def.break_torque))};
}

bool cairn_joints_mark_broken(cairn_solver_context *context, bool worst_only)
{
    const cairn_solver_joints *joints = context->joints;
    bool any = false;
    for (uint32_t i = 0; i < joints->listed.count && joints->any_breakable; i++) {
        const joint_load load = load_of(context, &joints->listed.items[i]);
        if (load.joint && load.overload > 1) {
            load.island->overload = cairn_max(load.island->overload, load.overload);
            any = true;
        }
    }
    for (uint32_t i = 0; i < joints->listed.count && any; i++) {
        const joint_load load = load_of(context, &joints->listed.items[i]);
        if (load.joint && load.overload > 1 &&
            (!worst_only || load.overload >= load.island->overload * CAIRN_BREAKING_FRACTION)) {
            load.joint->breaking_force = load.force;
            load.joint->broken = true;
        }
    }
    for (uint32_t index = 1; index <= context->group->bodies.count && any; index++) {
        cairn_island_of(context->physics, context->slots.items[index])->overload = 0;
    }
    return any;
}
