/* A 3D vector in each SIMD lane. */
#pragma once

#include "common/math/vec3.h"
#include "server/physics/support/lanes.h"

typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

/* A symmetric 3×3 matrix in each lane. */
typedef struct lanes_symmetric {
    lanes xx, yy, zz, xy, xz, yz;
} lanes_symmetric;

CAIRN_INLINE lanes3 lanes3_of(lanes4 v)
{
    return (lanes3){v.x, v.y, v.z};
}

CAIRN_INLINE lanes4 lanes3_with(lanes3 v, lanes w)
{
    return (lanes4){v.x, v.y, v.z, w};
}

CAIRN_INLINE lanes3 lanes3_add(lanes3 a, lanes3 b)
{
    return (lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

CAIRN_INLINE lanes3 lanes3_sub(lanes3 a, lanes3 b)
{
    return (lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

CAIRN_INLINE lanes3 lanes3_mul(lanes3 a, lanes3 b)
{
    return (lanes3){a.x * b.x, a.y * b.y, a.z * b.z};
}

CAIRN_INLINE lanes3 lanes3_scale(lanes3 v, lanes scale)
{
    return (lanes3){v.x * scale, v.y * scale, v.z * scale};
}

CAIRN_INLINE lanes3 lanes3_add_scaled(lanes3 a, lanes3 b, lanes scale)
{
    return lanes3_add(a, lanes3_scale(b, scale));
}

CAIRN_INLINE lanes lanes3_dot(lanes3 a, lanes3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

CAIRN_INLINE lanes3 lanes3_cross(lanes3 a, lanes3 b)
{
    return (lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

CAIRN_INLINE lanes3 lanes_symmetric_apply(const lanes_symmetric *m, lanes3 v)
{
    return (lanes3){m->xx * v.x + m->xy * v.y + m->xz * v.z,
                    m->xy * v.x + m->yy * v.y + m->yz * v.z,
                    m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

CAIRN_INLINE lanes3 lanes3_all(cairn_vec3 v)
{
    return (lanes3){lanes_all(v.x), lanes_all(v.y), lanes_all(v.z)};
}

CAIRN_INLINE cairn_vec3 lanes3_at(lanes3 v, int lane)
{
    return (cairn_vec3){v.x[lane], v.y[lane], v.z[lane]};
}

CAIRN_INLINE lanes lanes3_component(lanes3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

CAIRN_INLINE lanes3 lanes3_select(lanes_mask mask, lanes3 chosen, lanes3 otherwise)
{
    return (lanes3){lanes_select(mask, chosen.x, otherwise.x),
                    lanes_select(mask, chosen.y, otherwise.y),
                    lanes_select(mask, chosen.z, otherwise.z)};
}

CAIRN_INLINE lanes lanes3_length(lanes3 v)
{
    return lanes_sqrt(lanes3_dot(v, v));
}
