/* Quaternions from rotation vectors, without libm, whose last bit varies between machines. */
#pragma once

#include "common/math/quat.h"

/* The exponential map: q = (sin(θ/2) v/θ, cos(θ/2)) with θ = |v|, by Taylor series. */
static inline cairn_quat quat_from_rotation_vector(cairn_vec3 rotation_vector)
{
    /* Halve the angle until the series is exact to a float, then square the result back. */
    float square = 0.25f * vec3_length_squared(rotation_vector);
    float scale = 0.5f;
    int halvings = 0;
    for (; square > 0.1f && halvings < 64; halvings++) {
        square *= 0.25f;
        scale *= 0.5f;
    }
    const float sinc = 1 - square * (1.0f / 6 - square * (1.0f / 120 - square * (1.0f / 5040)));
    const float cosine = 1 - square * (0.5f - square * (1.0f / 24 - square * (1.0f / 720)));
    const cairn_vec3 v = vec3_scale(rotation_vector, scale * sinc);
    cairn_quat q = {v.x, v.y, v.z, cosine};
    for (; halvings > 0; halvings--) {
        q = quat_mul(q, q);
    }
    return q;
}

/* The logarithm of a unit quaternion, the short way round. The angle is halved until the series of
 * atan is exact to a float: tan(θ/4) = |v| / (1 + w), and tan(x/2) = tan x / (1 + √(1 + tan² x)).
 */
static inline cairn_vec3 quat_to_rotation_vector(cairn_quat q)
{
    cairn_vec3 tangent = vec3_scale(quat_vector(q), (q.w < 0 ? -1.0f : 1.0f) / (1 + fabsf(q.w)));
    for (int i = 0; i < 2; i++) {
        tangent = vec3_scale(tangent, 1 / (1 + sqrtf(1 + vec3_length_squared(tangent))));
    }
    const float s = vec3_length_squared(tangent);
    return vec3_scale(tangent, 16 * (1 - s * (1.0f / 3 - s * (1.0f / 5 - s * (1.0f / 7 - s / 9)))));
}

/* How far a point moves about the origin between two rotations. */
static inline cairn_vec3 quat_swing(cairn_vec3 point, cairn_quat from, cairn_quat to)
{
    return vec3_sub(quat_rotate(to, point), quat_rotate(from, point));
}

/* `rotation`, followed by a rotation vector along the world's axes. */
static inline cairn_quat quat_integrate(cairn_quat rotation, cairn_vec3 rotation_vector)
{
    return quat_normalize(quat_mul(quat_from_rotation_vector(rotation_vector), rotation));
}
