// Shared by the files of Jolt's adapter.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>

#include "tests/bench/engine/engines/engine.h"

namespace jolt_adapter
{

inline JPH::Vec3 convert(cairn_vec3 v)
{
    return {v.x, v.y, v.z};
}

inline JPH::Quat convert(cairn_quat q)
{
    return {q.x, q.y, q.z, q.w};
}

inline JPH::RVec3 convert(cairn_position p)
{
    return JPH::RVec3(convert(position_to_vec3(p)));
}

// Null if Jolt refuses it.
JPH::RefConst<JPH::Shape> create_shape(const bench_shape &shape);

JPH::TwoBodyConstraint *create_joint(const bench_joint &joint, JPH::Body &a, JPH::Body &b);
void apply_to_joint(JPH::TwoBodyConstraint &joint, const bench_command &command);

JPH::CharacterVirtual *create_character(JPH::PhysicsSystem &system, cairn_position position);
cairn_position step_character(JPH::CharacterVirtual &character, cairn_vec3 direction,
                              JPH::Vec3 gravity, JPH::TempAllocator &scratch);

} // namespace jolt_adapter
