// Shared by the files of Box3D's adapter.
#pragma once

#include <box3d/box3d.h>

#include "tests/bench/engine/engines/engine.h"

namespace box3d_adapter
{

inline b3Vec3 convert(cairn_vec3 v)
{
    return {v.x, v.y, v.z};
}

inline b3Quat convert(cairn_quat q)
{
    return {{q.x, q.y, q.z}, q.w};
}

inline b3Vec3 convert(cairn_position p)
{
    return convert(position_to_vec3(p));
}

b3JointId add_joint(b3WorldId world, const bench_joint &joint, b3BodyId a, b3BodyId b);
void apply_to_joint(b3JointId joint, const bench_command &command);

} // namespace box3d_adapter
