/* The calls on joints. */
#include "server/physics/api/checks.h"
#include "server/physics/joints/joint_pose.h"
#include "server/physics/state.h"

#include <assert.h>

/* Metres or radians: any position that a joint can reach. */
#define MAX_TRAVEL 1e6f

/* Metres: from one corner of the world to the other, and a little more. */
#define LONGEST_ARM 40000.0f

/* A rotation that turns x to the axis. */
static cairn_quat rotation_to(cairn_vec3 axis)
{
    if (axis.x >= 0) {
        return quat_normalize((cairn_quat){0, -axis.z, axis.y, 1 + axis.x});
    }
    const cairn_quat to_opposite = quat_normalize((cairn_quat){0, axis.z, -axis.y, 1 - axis.x});
    return quat_mul(to_opposite, (cairn_quat){0, 1, 0, 0});
}

static cairn_transform frame_within(const cairn_pose *body, cairn_pose frame)
{
    return pose_relative_to(frame,
                            (cairn_pose){body->position, cairn_unit_rotation(body->rotation)});
}

bool cairn_joint_make_frames(const cairn_pose *a, const cairn_pose *b, cairn_position anchor_a,
                             cairn_position anchor_b, cairn_vec3 axis, cairn_joint_frames *frames,
                             cairn_error *error)
{
    const bool one_anchor = vec3_is_zero(position_sub(anchor_a, anchor_b));
    if (!cairn_check_position(one_anchor ? "anchor" : "anchor_a", anchor_a, error) ||
        !cairn_check_position("anchor_b", anchor_b, error)) {
        return false;
    }
    const float length = vec3_length(axis);
    if (!(length > 1e-12f && length < 1e12f)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "axis: must be a direction, not [%g, %g, %g]", axis.x, axis.y, axis.z);
    }
    const cairn_quat rotation = rotation_to(vec3_scale(axis, 1 / length));
    *frames = (cairn_joint_frames){.a = frame_within(a, (cairn_pose){anchor_a, rotation}),
                                   .b = {anchor_b, rotation}};
    if (b) {
        const cairn_transform on_b = frame_within(b, frames->b);
        frames->b = (cairn_pose){position_add((cairn_position){0}, on_b.position), on_b.rotation};
    }
    return true;
}

static bool check_frames(const cairn_joint_frames *frames, cairn_error *error)
{
    return cairn_check_length("anchor", frames->a.position, LONGEST_ARM, " m from its body",
                              error) &&
           cairn_check_length("anchor", position_to_vec3(frames->b.position), LONGEST_ARM,
                              " m from its body", error) &&
           cairn_check_rotation("axis", frames->a.rotation, error) &&
           cairn_check_rotation("axis", frames->b.rotation, error) &&
           (isfinite(frames->angle) ||
            cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "angle: must be a number"));
}

static bool check_limits(const cairn_joint_def *def, cairn_error *error)
{
    const cairn_joint_limits *limits = &def->limits;
    if (!limits->enabled) {
        return true;
    }
    if (def->type == CAIRN_JOINT_FIXED || def->type == CAIRN_JOINT_GRAB) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "limits: this type of joint has none");
    }
    const bool is_signed = def->type == CAIRN_JOINT_HINGE || def->type == CAIRN_JOINT_SLIDER;
    return cairn_check_range("limits", limits->low, -MAX_TRAVEL, MAX_TRAVEL, "", error) &&
           cairn_check_range("limits", limits->high, is_signed ? -MAX_TRAVEL : 0, MAX_TRAVEL, "",
                             error) &&
           (limits->low <= limits->high ||
            cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                       "limits: the low one, %g, is above the high one, %g", limits->low,
                       limits->high));
}

static bool check_motor(const cairn_joint_def *def, cairn_error *error)
{
    if (def->motor.max_force != 0 &&
        (def->type == CAIRN_JOINT_FIXED || def->type == CAIRN_JOINT_BALL)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "motor: only a hinge, a slider or a distance joint has one");
    }
    const bool turns = def->type == CAIRN_JOINT_HINGE;
    const float fastest = turns ? CAIRN_MAX_ANGULAR_SPEED : CAIRN_MAX_SPEED;
    return cairn_check_range("motor.speed", def->motor.speed, -fastest, fastest,
                             turns ? " rad/s" : " m/s", error) &&
           cairn_check_range(def->type == CAIRN_JOINT_GRAB ? "max_force" : "motor.max_force",
                             def->motor.max_force, 0, CAIRN_MAX_FORCE, "", error);
}

bool cairn_joint_check(const cairn_joint_def *def, cairn_error *error)
{
    const float most_damping = 100;
    if (def->type > CAIRN_JOINT_GRAB) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "type: is not a joint's type");
    }
    return check_frames(&def->frames, error) && check_limits(def, error) &&
           check_motor(def, error) &&
           cairn_check_range("spring.frequency", def->spring.frequency, 0,
                             CAIRN_MAX_SPRING_FREQUENCY, " Hz", error) &&
           cairn_check_range("spring.damping", def->spring.damping, 0, most_damping, "", error) &&
           cairn_check_range("rest", def->rest, def->type == CAIRN_JOINT_DISTANCE ? 0 : -MAX_TRAVEL,
                             MAX_TRAVEL, "", error) &&
           cairn_check_range("break_force", def->break_force, 0, CAIRN_MAX_FORCE, " N", error) &&
           cairn_check_range("break_torque", def->break_torque, 0, CAIRN_MAX_FORCE, " N·m", error);
}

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
    joint->def = *def;
    joint->def.frames.a.rotation = cairn_unit_rotation(def->frames.a.rotation);
    joint->def.frames.b.rotation = cairn_unit_rotation(def->frames.b.rotation);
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
    if (physics->steps > 0 || def->motor.speed != 0 || def->type == CAIRN_JOINT_GRAB) {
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
    define(changed, &wanted);
    changed->loads =
        (cairn_joint_loads){.motor = wanted.motor.max_force > 0 ? changed->loads.motor : 0};
    cairn_joint_wake_bodies(physics, changed);
    return true;
}

static cairn_pose frame_in_world(const cairn_physics *physics, uint32_t body, cairn_pose frame)
{
    if (body == CAIRN_NO_INDEX) {
        return frame;
    }
    const cairn_pose pose = cairn_body_pose(&physics->bodies.items[body]);
    return (cairn_pose){
        position_add(pose.position, quat_rotate(pose.rotation, position_to_vec3(frame.position))),
        quat_mul(pose.rotation, frame.rotation)};
}

cairn_joint_state cairn_joint_get_state(const cairn_physics *physics, cairn_joint_handle joint)
{
    const cairn_joint *found = joint_of(physics, joint);
    const cairn_joint_frames *frames = &found->def.frames;
    const cairn_pose a = frame_in_world(
        physics, found->bodies[0],
        (cairn_pose){position_add((cairn_position){0}, frames->a.position), frames->a.rotation});
    const cairn_pose b = frame_in_world(physics, found->bodies[1], frames->b);
    const cairn_joint_pose pose = {a.rotation, b.rotation, position_sub(a.position, b.position)};
    return (cairn_joint_state){cairn_joint_position(found->def.type, &pose, frames->angle),
                               found->reaction.linear, found->reaction.angular};
}
