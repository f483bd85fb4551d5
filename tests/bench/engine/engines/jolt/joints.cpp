// Jolt measures its second body relative to its first, so a scene's `b` goes first. It has no
// springs in its joints, but a position motor is one.
#include "tests/bench/engine/engines/jolt/adapter.h"

#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SixDOFConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

namespace jolt_adapter
{
namespace
{

using Axis = JPH::SixDOFConstraintSettings::EAxis;

JPH::MotorSettings spring_of(const bench_joint &joint)
{
    return {joint.spring.frequency, joint.spring.damping};
}

// One axis has one motor, so a scene's motor takes the place of its spring.
JPH::EMotorState set_motor(JPH::MotorSettings &motor, const bench_joint &joint)
{
    if (joint.motor.max_force > 0) {
        motor.SetForceLimit(joint.motor.max_force);
        motor.SetTorqueLimit(joint.motor.max_force);
        return JPH::EMotorState::Velocity;
    }
    motor = spring_of(joint);
    return joint.spring.frequency > 0 ? JPH::EMotorState::Position : JPH::EMotorState::Off;
}

JPH::SixDOFConstraintSettings six_dof_at(const bench_joint &joint)
{
    JPH::SixDOFConstraintSettings def;
    def.mPosition1 = def.mPosition2 = convert(joint.anchor);
    def.mAxisX1 = def.mAxisX2 = convert(joint.axis);
    def.mAxisY1 = def.mAxisY2 = convert(joint.normal);
    return def;
}

JPH::TwoBodyConstraint *create_fixed(const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    if (joint.spring.frequency == 0) {
        JPH::FixedConstraintSettings def;
        def.mPoint1 = def.mPoint2 = convert(joint.anchor);
        return def.Create(b, a);
    }
    auto *soft = new JPH::SixDOFConstraint(b, a, six_dof_at(joint));
    for (int axis = 0; axis < Axis::Num; axis++) {
        soft->GetMotorSettings(Axis(axis)) = spring_of(joint);
        soft->SetMotorState(Axis(axis), JPH::EMotorState::Position);
    }
    return soft;
}

JPH::TwoBodyConstraint *create_ball(const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    if (!joint.limits.enabled && !joint.twist.enabled && joint.spring.frequency == 0) {
        JPH::PointConstraintSettings def;
        def.mPoint1 = def.mPoint2 = convert(joint.anchor);
        return def.Create(b, a);
    }
    JPH::SwingTwistConstraintSettings def;
    def.mPosition1 = def.mPosition2 = convert(joint.anchor);
    def.mTwistAxis1 = def.mTwistAxis2 = convert(joint.axis);
    def.mPlaneAxis1 = def.mPlaneAxis2 = convert(joint.normal);
    def.mNormalHalfConeAngle = def.mPlaneHalfConeAngle =
        joint.limits.enabled ? joint.limits.high : JPH::JPH_PI;
    def.mTwistMinAngle = joint.twist.enabled ? joint.twist.low : -JPH::JPH_PI;
    def.mTwistMaxAngle = joint.twist.enabled ? joint.twist.high : JPH::JPH_PI;
    def.mSwingMotorSettings = def.mTwistMotorSettings = spring_of(joint);
    auto *ball = new JPH::SwingTwistConstraint(b, a, def);
    if (joint.spring.frequency > 0) {
        ball->SetSwingMotorState(JPH::EMotorState::Position);
        ball->SetTwistMotorState(JPH::EMotorState::Position);
    }
    return ball;
}

// What hinges and sliders share.
template <typename Constraint, typename Settings>
Constraint *create_on_axis(Settings &def, const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    def.mPoint1 = def.mPoint2 = convert(joint.anchor);
    def.mNormalAxis1 = def.mNormalAxis2 = convert(joint.normal);
    if (joint.limits.enabled) {
        def.mLimitsMin = joint.limits.low;
        def.mLimitsMax = joint.limits.high;
    }
    const JPH::EMotorState state = set_motor(def.mMotorSettings, joint);
    auto *constraint = new Constraint(b, a, def);
    constraint->SetMotorState(state);
    return constraint;
}

JPH::TwoBodyConstraint *create_hinge(const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    JPH::HingeConstraintSettings def;
    def.mHingeAxis1 = def.mHingeAxis2 = convert(joint.axis);
    auto *hinge = create_on_axis<JPH::HingeConstraint>(def, joint, a, b);
    hinge->SetTargetAngularVelocity(joint.motor.speed);
    return hinge;
}

JPH::TwoBodyConstraint *create_slider(const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    JPH::SliderConstraintSettings def;
    def.mSliderAxis1 = def.mSliderAxis2 = convert(joint.axis);
    auto *slider = create_on_axis<JPH::SliderConstraint>(def, joint, a, b);
    slider->SetTargetVelocity(joint.motor.speed);
    return slider;
}

// Its rotation motors turn with the wheel, so none can steer. Limits that close on the angle do.
void steer(JPH::SixDOFConstraint &wheel, float angle)
{
    constexpr float PLAY = 1e-4f; // equal limits would mean an angle of zero
    wheel.SetRotationLimits({-JPH::JPH_PI, angle - PLAY, 0}, {JPH::JPH_PI, angle + PLAY, 0});
}

// x is the axle, and y the suspension.
JPH::TwoBodyConstraint *create_wheel(const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    JPH::SixDOFConstraintSettings def = six_dof_at(joint);
    def.mSwingType = JPH::ESwingType::Pyramid;
    for (const Axis axis :
         {Axis::TranslationX, Axis::TranslationZ, Axis::RotationY, Axis::RotationZ}) {
        def.MakeFixedAxis(axis);
    }
    if (joint.limits.enabled) {
        def.SetLimitedAxis(Axis::TranslationY, joint.limits.low, joint.limits.high);
    }
    def.mMotorSettings[Axis::TranslationY].mSpringSettings = {JPH::ESpringMode::StiffnessAndDamping,
                                                              joint.suspension.stiffness,
                                                              joint.suspension.damping_coefficient};
    const JPH::EMotorState drive = set_motor(def.mMotorSettings[Axis::RotationX], joint);
    auto *wheel = new JPH::SixDOFConstraint(b, a, def);
    wheel->SetMotorState(Axis::TranslationY, JPH::EMotorState::Position);
    wheel->SetMotorState(Axis::RotationX, drive);
    wheel->SetTargetAngularVelocityCS({joint.motor.speed, 0, 0});
    if (joint.steering.max_force > 0) {
        steer(*wheel, joint.steering.target);
    }
    return wheel;
}

} // namespace

JPH::TwoBodyConstraint *create_joint(const bench_joint &joint, JPH::Body &a, JPH::Body &b)
{
    switch (joint.type) {
    case BENCH_FIXED:
        return create_fixed(joint, a, b);
    case BENCH_BALL:
        return create_ball(joint, a, b);
    case BENCH_HINGE:
        return create_hinge(joint, a, b);
    case BENCH_SLIDER:
        return create_slider(joint, a, b);
    case BENCH_WHEEL:
        break;
    }
    return create_wheel(joint, a, b);
}

void apply_to_joint(JPH::TwoBodyConstraint &joint, const bench_command &command)
{
    const JPH::EConstraintSubType type = joint.GetSubType();
    if (type == JPH::EConstraintSubType::SixDOF && command.input == BENCH_STEERING_TARGET) {
        steer(static_cast<JPH::SixDOFConstraint &>(joint), command.value);
    } else if (type == JPH::EConstraintSubType::SixDOF) {
        static_cast<JPH::SixDOFConstraint &>(joint).SetTargetAngularVelocityCS(
            {command.value, 0, 0});
    } else if (type == JPH::EConstraintSubType::Slider) {
        static_cast<JPH::SliderConstraint &>(joint).SetTargetVelocity(command.value);
    } else if (type == JPH::EConstraintSubType::Hinge) {
        static_cast<JPH::HingeConstraint &>(joint).SetTargetAngularVelocity(command.value);
    }
}

} // namespace jolt_adapter
