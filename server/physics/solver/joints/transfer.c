/* Brings joints to the desk, and takes their forces back. */
#include "server/physics/solver/joints/forest.h"
#include "server/physics/solver/joints/joint.h"
#include "server/physics/solver/joints/joints.h"

/* Gives the end's centre. One that cannot move is taken to be centred on its anchor. */
static cairn_position load_end(cairn_solver_context *context, uint32_t slot, cairn_pose frame,
                               cairn_joint_end *end)
{
    *end = (cairn_joint_end){CAIRN_SOLVER_GROUND, {.rotation = frame.rotation}};
    if (slot == CAIRN_NO_INDEX) {
        return frame.position;
    }
    const cairn_body *body = &context->physics->bodies.items[slot];
    const cairn_vec3 arm = vec3_sub(position_to_vec3(frame.position), body->measures->center);
    end->body = cairn_solver_body_index(context, slot, CAIRN_NO_INDEX);
    if (end->body != CAIRN_SOLVER_GROUND) {
        end->frame.position = arm;
        return body->center;
    }
    end->frame.rotation = quat_mul(body->rotation, frame.rotation);
    return position_add(body->center, quat_rotate(body->rotation, arm));
}

static cairn_twist twist_lerp(cairn_twist from, cairn_twist to, float fraction)
{
    return (cairn_twist){vec3_lerp(from.linear, to.linear, fraction),
                         vec3_lerp(from.angular, to.angular, fraction)};
}

static bool is_alone(const cairn_physics *physics, const cairn_joint *joint)
{
    bool alone = true;
    for (uint32_t side = 0; side < 2 && joint->bodies[side] != CAIRN_NO_INDEX; side++) {
        const uint32_t first = physics->bodies.items[joint->bodies[side]].first_joint;
        alone &= !cairn_is_dynamic(physics, joint->bodies[side]) ||
                 cairn_joint_next(&physics->joints, first, joint->bodies[side]) == CAIRN_NO_INDEX;
    }
    return alone;
}

void cairn_joints_load(cairn_solver_context *context)
{
    const cairn_index_span span = context->group->joints;
    const float easing =
        context->physics->dt / (CAIRN_WARM_START_RELAX_TIME + context->physics->dt);
    cairn_array_reserve(&context->joints, span.count);
    context->joints.count = 0;
    for (uint32_t i = 0; i < span.count; i++) {
        cairn_joint *joint =
            &context->physics->joints.all.items[context->plan->joints.items[span.first + i]];
        if (joint->broken) {
            continue;
        }
        cairn_solver_joint *self = &context->joints.items[context->joints.count++];
        const cairn_joint_frames *frames = &joint->def.frames;
        const cairn_pose frame_a = {position_add((cairn_position){0}, frames->a.position),
                                    frames->a.rotation};
        const cairn_position center_a = load_end(context, joint->bodies[0], frame_a, &self->a);
        const cairn_position center_b = load_end(context, joint->bodies[1], frames->b, &self->b);
        self->joint = joint;
        self->alone = is_alone(context->physics, joint);
        self->offset = position_sub(center_a, center_b);
        self->applied = (cairn_wrench){0};
        self->impulses = cairn_joint_loads_scale(joint->loads, context->substep);
        self->reaction = cairn_twist_scale(
            twist_lerp(joint->reaction, joint->usual_reaction, easing), context->substep);
        self->total = (cairn_twist){0};
        cairn_joint_soften(self, context->substep, 0);
    }
    cairn_forest_build(context);
}

static float share_of(cairn_vec3 load, float limit)
{
    const float size = vec3_length(load);
    return limit > 0 && isfinite(size) ? size / limit : 0;
}

static cairn_twist mean_reaction_of(const cairn_solver_context *context,
                                    const cairn_solver_joint *self)
{
    return cairn_twist_scale(self->total, 1 / context->physics->dt);
}

/* Its load, as a multiple of what it can bear. */
static float overload_of(const cairn_solver_context *context, const cairn_solver_joint *self)
{
    const cairn_twist mean = mean_reaction_of(context, self);
    return cairn_max(share_of(mean.linear, self->joint->def.break_force),
                     share_of(mean.angular, self->joint->def.break_torque));
}

bool cairn_joints_mark_broken(cairn_solver_context *context, bool worst_only)
{
    float worst = 0;
    for (uint32_t i = 0; i < context->joints.count; i++) {
        worst = cairn_max(worst, overload_of(context, &context->joints.items[i]));
    }
    const float least = worst_only ? worst * CAIRN_BREAKING_FRACTION : 0;
    for (uint32_t i = 0; i < context->joints.count && worst > 1; i++) {
        const cairn_solver_joint *self = &context->joints.items[i];
        const float overload = overload_of(context, self);
        if (overload > 1 && overload >= least) {
            self->joint->mean_reaction = mean_reaction_of(context, self);
            self->joint->broken = true;
        }
    }
    return worst > 1;
}

/* A torque counts as a force at the body's rim. */
static float specific_load_on(const cairn_solver_context *context, const cairn_joint *joint,
                              uint32_t side)
{
    if (joint->bodies[side] == CAIRN_NO_INDEX) {
        return 0;
    }
    const cairn_body *body = &context->physics->bodies.items[joint->bodies[side]];
    return body->inverse_mass *
           (vec3_length(joint->mean_reaction.linear) +
            vec3_length(joint->mean_reaction.angular) / body->measures->outer_radius);
}

static void store_joint(const cairn_solver_context *context, const cairn_solver_joint *self)
{
    const float dt = context->physics->dt;
    cairn_joint *joint = self->joint;
    const float size = vec3_length(self->total.linear) + vec3_length(self->total.angular);
    if (!isfinite(size + joint->def.frames.angle)) {
        joint->loads = (cairn_joint_loads){0};
        joint->reaction = joint->mean_reaction = joint->usual_reaction = (cairn_twist){0};
        joint->def.frames.angle = 0;
        return;
    }
    joint->loads = cairn_joint_loads_scale(self->impulses, 1 / context->substep);
    joint->reaction = cairn_twist_scale(self->reaction, 1 / context->substep);
    joint->mean_reaction = mean_reaction_of(context, self);
    joint->usual_reaction =
        twist_lerp(joint->usual_reaction, joint->reaction, dt / (CAIRN_MEAN_LOAD_TIME + dt));
    joint->specific_load = cairn_max(
        joint->specific_load > 1 ? joint->specific_load * CAIRN_PEAK_LOAD_DECAY : 0,
        cairn_max(specific_load_on(context, joint, 0), specific_load_on(context, joint, 1)));
}

void cairn_joints_store(cairn_solver_context *context)
{
    for (uint32_t i = 0; i < context->joints.count; i++) {
        store_joint(context, &context->joints.items[i]);
    }
}
