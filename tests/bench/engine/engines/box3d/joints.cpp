// Box3D measures its second body relative to its first, so a scene's `b` goes first.
#include "tests/bench/engine/engines/box3d/adapter.h"

#include <cmath>

namespace box3d_adapter
{
namespace
{

// Of the steering in its driving sample.
constexpr float STEERING_HERTZ = 10;
constexpr float STEERING_DAMPING = 0.7f;

b3Transform local_frame(b3BodyId body, b3Vec3 anchor, b3Quat rotation)
{
    return {b3Body_GetLocalPoint(body, anchor), b3InvMulQuat(b3Body_GetRotation(body), rotation)};
}

// It slides along a frame's x, and turns about its z.
void attach(b3JointDef &def, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    const bool slides = joint.type == BENCH_SLIDER;
    const b3Vec3 x = convert(slides ? joint.axis : joint.normal);
    const b3Vec3 z = convert(slides ? joint.normal : joint.axis);
    const b3Matrix3 axes = {x, b3Cross(z, x), z};
    const b3Quat rotation = b3MakeQuatFromMatrix(&axes);
    def.bodyIdA = b;
    def.bodyIdB = a;
    def.localFrameA = local_frame(b, convert(joint.anchor), rotation);
    def.localFrameB = local_frame(a, convert(joint.anchor), rotation);
}

template <typename Def> void set_spring(Def &def, const bench_joint &joint)
{
    def.enableSpring = joint.spring.frequency > 0;
    def.hertz = joint.spring.frequency;
    def.dampingRatio = joint.spring.damping;
}

b3JointId add_fixed(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    b3WeldJointDef def = b3DefaultWeldJointDef();
    attach(def.base, joint, a, b);
    def.linearHertz = def.angularHertz = joint.spring.frequency;
    def.linearDampingRatio = def.angularDampingRatio = joint.spring.damping;
    return b3CreateWeldJoint(world, &def);
}

b3JointId add_ball(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    b3SphericalJointDef def = b3DefaultSphericalJointDef();
    attach(def.base, joint, a, b);
    set_spring(def, joint);
    def.enableConeLimit = joint.limits.enabled;
    def.coneAngle = joint.limits.high;
    def.enableTwistLimit = joint.twist.enabled;
    def.lowerTwistAngle = joint.twist.low;
    def.upperTwistAngle = joint.twist.high;
    return b3CreateSphericalJoint(world, &def);
}

b3JointId add_hinge(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    b3RevoluteJointDef def = b3DefaultRevoluteJointDef();
    attach(def.base, joint, a, b);
    set_spring(def, joint);
    def.enableLimit = joint.limits.enabled;
    def.lowerAngle = joint.limits.low;
    def.upperAngle = joint.limits.high;
    def.enableMotor = joint.motor.max_force > 0;
    def.maxMotorTorque = joint.motor.max_force;
    def.motorSpeed = joint.motor.speed;
    return b3CreateRevoluteJoint(world, &def);
}

b3JointId add_slider(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    b3PrismaticJointDef def = b3DefaultPrismaticJointDef();
    attach(def.base, joint, a, b);
    set_spring(def, joint);
    def.enableLimit = joint.limits.enabled;
    def.lowerTranslation = joint.limits.low;
    def.upperTranslation = joint.limits.high;
    def.enableMotor = joint.motor.max_force > 0;
    def.maxMotorForce = joint.motor.max_force;
    def.motorSpeed = joint.motor.speed;
    return b3CreatePrismaticJoint(world, &def);
}

// The body's inverse effective mass at a wheel's anchor, along its suspension.
float inverse_mass_along(b3BodyId body, const bench_joint &joint)
{
    const b3Vec3 arm =
        b3Cross(b3Sub(convert(joint.anchor), b3Body_GetWorldCenter(body)), convert(joint.normal));
    return b3Body_GetInverseMass(body) +
           b3Dot(arm, b3MulMV(b3Body_GetWorldInverseRotationalInertia(body), arm));
}

b3JointId add_wheel(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    b3WheelJointDef def = b3DefaultWheelJointDef();
    attach(def.base, joint, a, b);
    // Its springs take a frequency and a ratio: k = m ω², and c = 2 m ζ ω.
    const float mass = 1 / (inverse_mass_along(a, joint) + inverse_mass_along(b, joint));
    const float omega = std::sqrt(joint.suspension.stiffness / mass);
    def.enableSuspensionSpring = omega > 0;
    def.suspensionHertz = omega / (2 * B3_PI);
    def.suspensionDampingRatio =
        omega > 0 ? joint.suspension.damping_coefficient / (2 * mass * omega) : 0;
    def.enableSuspensionLimit = joint.limits.enabled;
    def.lowerSuspensionLimit = joint.limits.low;
    def.upperSuspensionLimit = joint.limits.high;
    def.enableSpinMotor = joint.motor.max_force > 0;
    def.maxSpinTorque = joint.motor.max_force;
    def.spinSpeed = joint.motor.speed;
    def.enableSteering = joint.steering.max_force > 0;
    def.maxSteeringTorque = joint.steering.max_force;
    def.targetSteeringAngle = joint.steering.target;
    def.steeringHertz = STEERING_HERTZ;
    def.steeringDampingRatio = STEERING_DAMPING;
    return b3CreateWheelJoint(world, &def);
}

} // namespace

b3JointId add_joint(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b)
{
    switch (joint.type) {
    case BENCH_FIXED:
        return add_fixed(world, joint, a, b);
    case BENCH_BALL:
        return add_ball(world, joint, a, b);
    case BENCH_HINGE:
        return add_hinge(world, joint, a, b);
    case BENCH_SLIDER:
        return add_slider(world, joint, a, b);
    case BENCH_WHEEL:
        break;
    }
    return add_wheel(world, joint, a, b);
}

void apply_to_joint(b3JointId joint, const bench_command &command)
{
    const b3JointType type = b3Joint_GetType(joint);
    if (type == b3_wheelJoint && command.input == BENCH_STEERING_TARGET) {
        b3WheelJoint_SetTargetSteeringAngle(joint, command.value);
    } else if (type == b3_wheelJoint) {
        b3WheelJoint_SetSpinMotorSpeed(joint, command.value);
    } else if (type == b3_prismaticJoint) {
        b3PrismaticJoint_SetMotorSpeed(joint, command.value);
    } else if (type == b3_revoluteJoint) {
        b3RevoluteJoint_SetMotorSpeed(joint, command.value);
    }
    b3Joint_WakeBodies(joint);
}

} // namespace box3d_adapter
