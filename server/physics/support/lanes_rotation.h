/* A rotation in each SIMD lane, from arithmetic alone: libm's last bit varies between machines. */
#pragma once

#include "common/math/quat.h"
#include "server/physics/support/lanes3.h"

typedef struct lanes_quat {
    lanes3 v;
    lanes w;
} lanes_quat;

/* A rotation matrix, as the images of x, y and z. */
typedef struct lanes_basis {
    lanes3 axes[3];
} lanes_basis;

CAIRN_INLINE lanes_quat lanes_quat_of(lanes4 q)
{
    return (lanes_quat){lanes3_of(q), q.w};
}

CAIRN_INLINE lanes_quat lanes_quat_all(cairn_quat q)
{
    return (lanes_quat){lanes3_all(quat_vector(q)), lanes_all(q.w)};
}

CAIRN_INLINE cairn_quat lanes_quat_at(lanes_quat q, int lane)
{
    return (cairn_quat){q.v.x[lane], q.v.y[lane], q.v.z[lane], q.w[lane]};
}

CAIRN_INLINE lanes_quat lanes_quat_inverse(lanes_quat q)
{
    return (lanes_quat){{-q.v.x, -q.v.y, -q.v.z}, q.w};
}

CAIRN_INLINE lanes_quat lanes_quat_mul(lanes_quat a, lanes_quat b)
{
    const lanes3 sum = lanes3_add_scaled(lanes3_scale(a.v, b.w), b.v, a.w);
    return (lanes_quat){lanes3_add(sum, lanes3_cross(a.v, b.v)), a.w * b.w - lanes3_dot(a.v, b.v)};
}

CAIRN_INLINE lanes3 lanes_quat_rotate(lanes_quat q, lanes3 v)
{
    const lanes3 half = lanes3_cross(q.v, v);
    const lanes3 t = lanes3_add(half, half);
    return lanes3_add(v, lanes3_add_scaled(lanes3_cross(q.v, t), t, q.w));
}

/* `q`, turned further by the Gibbs vector g = axis × tan(angle / 2), at unit length. */
CAIRN_INLINE lanes_quat lanes_quat_turn(lanes_quat q, lanes3 g)
{
    const lanes3 v = lanes3_add(q.v, lanes3_add_scaled(lanes3_cross(g, q.v), g, q.w));
    const lanes w = q.w - lanes3_dot(g, q.v);
    const lanes scale = 1 / lanes_sqrt(lanes3_dot(v, v) + w * w);
    return (lanes_quat){lanes3_scale(v, scale), w * scale};
}

/* tan(x) / x from x², by a Padé approximant, which is held short of its pole. */
CAIRN_INLINE lanes lanes_tan_ratio(lanes square)
{
    const lanes s = lanes_min(square, lanes_all(2));
    return (15 - s) / (15 - 6 * s);
}

CAIRN_INLINE lanes_basis lanes_basis_of(lanes_quat q)
{
    const lanes3 twice = lanes3_add(q.v, q.v);
    const lanes3 squares = lanes3_mul(q.v, twice);
    const lanes3 w = lanes3_scale(twice, q.w);
    const lanes xy = q.v.x * twice.y;
    const lanes xz = q.v.x * twice.z;
    const lanes yz = q.v.y * twice.z;
    return (lanes_basis){{{1 - (squares.y + squares.z), xy + w.z, xz - w.y},
                          {xy - w.z, 1 - (squares.x + squares.z), yz + w.x},
                          {xz + w.y, yz - w.x, 1 - (squares.x + squares.y)}}};
}

CAIRN_INLINE lanes3 lanes_basis_apply(const lanes_basis *m, lanes3 v)
{
    return lanes3_add_scaled(lanes3_add_scaled(lanes3_scale(m->axes[0], v.x), m->axes[1], v.y),
                             m->axes[2], v.z);
}

CAIRN_INLINE lanes3 lanes_basis_unapply(const lanes_basis *m, lanes3 v)
{
    return (lanes3){lanes3_dot(m->axes[0], v), lanes3_dot(m->axes[1], v),
                    lanes3_dot(m->axes[2], v)};
}

/* To about 1e-7. The angle is reduced to within π/8 of an axis or a diagonal, where the series
 * t - t³/3 + t⁵/5 - ... is short. */
CAIRN_INLINE lanes lanes_atan2(lanes y, lanes x)
{
    const float quarter = (float)(CAIRN_PI / 4);
    const float tan_eighth = 0.41421356f;
    const lanes_mask steep = lanes_abs(y) > lanes_abs(x);
    const lanes low = lanes_min(lanes_abs(x), lanes_abs(y));
    const lanes high = lanes_max(lanes_abs(x), lanes_abs(y));
    const lanes_mask diagonal = low > tan_eighth * high;
    const lanes t =
        (low - lanes_keep(diagonal, high)) / (high + lanes_keep(diagonal, low) + 1e-30f);
    const lanes s = t * t;
    const lanes tail = (1.0f / 9 - s * (1.0f / 11)) + (s * s) * (1.0f / 13 - s * (1.0f / 15));
    const lanes series = (1 - s * (1.0f / 3)) + (s * s) * ((0.2f - s * (1.0f / 7)) + s * s * tail);
    lanes angle = t * series + lanes_keep(diagonal, lanes_all(quarter));
    angle = lanes_select(steep, 2 * quarter - angle, angle);
    return lanes_flip(lanes_select(x < 0, 4 * quarter - angle, angle), y);
}

/* `angle`, plus the whole turns that bring it nearest to `near`. */
CAIRN_INLINE lanes lanes_unwrap(lanes angle, lanes near)
{
    const float turn = (float)(2 * CAIRN_PI);
    const float rounder = 12582912.0f; /* 1.5 × 2²³: adding it rounds to a whole number */
    return angle + turn * (((near - angle) * (1 / turn) + rounder) - rounder);
}

/* The logarithm of a rotation. */
typedef struct lanes_rotation_vector {
    lanes3 vector;  /* axis × angle, with the angle at most π */
    lanes half_cot; /* (angle / 2) cot(angle / 2) */
} lanes_rotation_vector;

CAIRN_INLINE lanes_rotation_vector lanes_quat_log(lanes_quat q)
{
    const lanes sine = lanes3_length(q.v) + 1e-18f;
    const lanes cosine = lanes_abs(q.w);
    const lanes ratio = lanes_atan2(sine, cosine) / sine;
    return (lanes_rotation_vector){lanes3_scale(q.v, lanes_flip(2 * ratio, q.w)), ratio * cosine};
}
