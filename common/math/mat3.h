/* 3×3 matrices, for rotations and inertia. */
#pragma once

#include "common/math/quat.h"

typedef struct cairn_mat3 {
    cairn_vec3 x, y, z; /* columns */
} cairn_mat3;

static inline cairn_mat3 mat3_diagonal(cairn_vec3 d)
{
    return (cairn_mat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

static inline cairn_mat3 mat3_from_quat(cairn_quat q)
{
    const cairn_vec3 twice = vec3_scale(quat_vector(q), 2.0f);
    const cairn_vec3 square = vec3_mul(twice, quat_vector(q));
    const cairn_vec3 w = vec3_scale(twice, q.w);
    const float xy = twice.x * q.y;
    const float xz = twice.x * q.z;
    const float yz = twice.y * q.z;
    return (cairn_mat3){{1 - (square.y + square.z), xy + w.z, xz - w.y},
                        {xy - w.z, 1 - (square.x + square.z), yz + w.x},
                        {xz + w.y, yz - w.x, 1 - (square.x + square.y)}};
}

static inline cairn_vec3 mat3_apply(cairn_mat3 m, cairn_vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline cairn_vec3 mat3_apply_transposed(cairn_mat3 m, cairn_vec3 v)
{
    return (cairn_vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}

static inline cairn_mat3 mat3_transpose(cairn_mat3 m)
{
    return (cairn_mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline cairn_mat3 mat3_add(cairn_mat3 a, cairn_mat3 b)
{
    return (cairn_mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}

static inline cairn_mat3 mat3_scale(cairn_mat3 m, float scale)
{
    return (cairn_mat3){vec3_scale(m.x, scale), vec3_scale(m.y, scale), vec3_scale(m.z, scale)};
}

static inline cairn_mat3 mat3_mul(cairn_mat3 a, cairn_mat3 b)
{
    return (cairn_mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

/* A tensor, such as an inertia, after its body has turned by `rotation`. */
static inline cairn_mat3 mat3_turn_tensor(cairn_mat3 tensor, cairn_mat3 rotation)
{
    return mat3_mul(mat3_mul(rotation, tensor), mat3_transpose(rotation));
}

/* Zero for a singular matrix. The determinant must fit a float: scale extreme matrices first. */
static inline cairn_mat3 mat3_inverse(cairn_mat3 m)
{
    const cairn_mat3 cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    const float determinant = vec3_dot(m.x, cofactors.x);
    return mat3_scale(mat3_transpose(cofactors), determinant != 0 ? 1.0f / determinant : 0);
}
