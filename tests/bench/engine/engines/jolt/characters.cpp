// CharacterVirtual with its default settings, driven as Jolt's manual and samples describe.
#include "tests/bench/engine/engines/jolt/adapter.h"

#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

namespace jolt_adapter
{

JPH::CharacterVirtual *create_character(JPH::PhysicsSystem &system, cairn_position position)
{
    JPH::CharacterVirtualSettings settings;
    settings.mShape = new JPH::CapsuleShape(BENCH_CHARACTER_LENGTH / 2, BENCH_CHARACTER_RADIUS);
    // Only the lower half-sphere can bear it.
    settings.mSupportingVolume = JPH::Plane(JPH::Vec3::sAxisY(), BENCH_CHARACTER_LENGTH / 2);
    return new JPH::CharacterVirtual(&settings, convert(position), JPH::Quat::sIdentity(), &system);
}

cairn_position step_character(JPH::CharacterVirtual &character, cairn_vec3 direction,
                              JPH::Vec3 gravity, JPH::TempAllocator &scratch)
{
    const float dt = float(BENCH_STEP_SECONDS);
    const bool stands = character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
    const JPH::Vec3 fall(0, stands ? 0 : character.GetLinearVelocity().GetY(), 0);
    character.SetLinearVelocity(convert(direction) * BENCH_CHARACTER_SPEED + fall + gravity * dt);
    character.ExtendedUpdate(dt, gravity, {}, {}, {}, {}, {}, scratch);
    const JPH::RVec3 position = character.GetPosition();
    return {position.GetX(), position.GetY(), position.GetZ()};
}

} // namespace jolt_adapter
