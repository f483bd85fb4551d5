/* Double-precision vectors, for geometry that must hold at any size. */
#pragma once

#include "common/math/quat.h"

typedef cairn_position cairn_dvec3;

typedef struct cairn_dmat3 {
    cairn_dvec3 x, y, z; /* columns */
} cairn_dmat3;

static inline double cairn_dmin(double a, double b)
{
    return a < b ? a : b;
}

static inline double cairn_dmax(double a, double b)
{
    return a > b ? a : b;
}

static inline double cairn_dclamp(double value, double low, double high)
{
    return cairn_dmin(cairn_dmax(value, low), high);
}

static inline cairn_dvec3 dvec3_from(cairn_vec3 v)
{
    return (cairn_dvec3){v.x, v.y, v.z};
}

static inline cairn_vec3 dvec3_round(cairn_dvec3 v)
{
    return position_to_vec3(v);
}

static inline cairn_dvec3 dvec3_add(cairn_dvec3 a, cairn_dvec3 b)
{
    return (cairn_dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline cairn_dvec3 dvec3_sub(cairn_dvec3 a, cairn_dvec3 b)
{
    return (cairn_dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline cairn_dvec3 dvec3_negate(cairn_dvec3 v)
{
    return (cairn_dvec3){-v.x, -v.y, -v.z};
}

static inline cairn_dvec3 dvec3_scale(cairn_dvec3 v, double scale)
{
    return (cairn_dvec3){v.x * scale, v.y * scale, v.z * scale};
}

/* a + b × scale */
static inline cairn_dvec3 dvec3_add_scaled(cairn_dvec3 a, cairn_dvec3 b, double scale)
{
    return dvec3_add(a, dvec3_scale(b, scale));
}

static inline cairn_dvec3 dvec3_lerp(cairn_dvec3 from, cairn_dvec3 to, double fraction)
{
    return dvec3_add_scaled(from, dvec3_sub(to, from), fraction);
}

/* The sizes of `v`'s components, with the signs of `signs`'. */
static inline cairn_dvec3 dvec3_copy_signs(cairn_dvec3 v, cairn_dvec3 signs)
{
    return (cairn_dvec3){copysign(v.x, signs.x), copysign(v.y, signs.y), copysign(v.z, signs.z)};
}

/* `v` or its opposite, whichever does not point against `toward`. */
static inline cairn_dvec3 dvec3_facing(cairn_dvec3 v, cairn_dvec3 toward)
{
    return v.x * toward.x + v.y * toward.y + v.z * toward.z < 0 ? dvec3_negate(v) : v;
}

static inline double dvec3_dot(cairn_dvec3 a, cairn_dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline cairn_dvec3 dvec3_cross(cairn_dvec3 a, cairn_dvec3 b)
{
    return (cairn_dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dvec3_length_squared(cairn_dvec3 v)
{
    return dvec3_dot(v, v);
}

static inline double dvec3_length(cairn_dvec3 v)
{
    return sqrt(dvec3_dot(v, v));
}

/* `fallback` if the vector is too short to have a direction. */
static inline cairn_dvec3 dvec3_normalize_or(cairn_dvec3 v, cairn_dvec3 fallback)
{
    const double length = dvec3_length(v);
    return length > 1e-30 ? dvec3_scale(v, 1 / length) : fallback;
}

/* What is left of `v` without its part along a unit vector. */
static inline cairn_dvec3 dvec3_reject(cairn_dvec3 v, cairn_dvec3 unit)
{
    return dvec3_add_scaled(v, unit, -dvec3_dot(v, unit));
}

/* A unit vector at right angles to a unit vector. */
static inline cairn_dvec3 dvec3_perpendicular(cairn_dvec3 unit)
{
    const cairn_dvec3 v =
        fabs(unit.x) > 0.6 ? (cairn_dvec3){unit.y, -unit.x, 0} : (cairn_dvec3){0, unit.z, -unit.y};
    return dvec3_scale(v, 1 / dvec3_length(v));
}

/* As long as twice the area, and pointing to where the corners look counter-clockwise. */
static inline cairn_dvec3 dvec3_triangle_normal(cairn_dvec3 a, cairn_dvec3 b, cairn_dvec3 c)
{
    return dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a));
}

/* Orthonormal to double precision, though the quaternion is normalised only to single. */
static inline cairn_dmat3 dmat3_from_quat(cairn_quat q)
{
    const cairn_dvec3 v = dvec3_from(quat_vector(q));
    const double real = q.w;
    const cairn_dvec3 twice = dvec3_scale(v, 2 / (dvec3_dot(v, v) + real * real));
    const cairn_dvec3 square = {twice.x * v.x, twice.y * v.y, twice.z * v.z};
    const cairn_dvec3 w = dvec3_scale(twice, real);
    const double xy = twice.x * v.y;
    const double xz = twice.x * v.z;
    const double yz = twice.y * v.z;
    return (cairn_dmat3){{1 - (square.y + square.z), xy + w.z, xz - w.y},
                         {xy - w.z, 1 - (square.x + square.z), yz + w.x},
                         {xz + w.y, yz - w.x, 1 - (square.x + square.y)}};
}

static inline cairn_dvec3 dmat3_apply(const cairn_dmat3 *m, cairn_dvec3 v)
{
    return dvec3_add_scaled(dvec3_add_scaled(dvec3_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline cairn_dvec3 dmat3_apply_transposed(const cairn_dmat3 *m, cairn_dvec3 v)
{
    return (cairn_dvec3){dvec3_dot(m->x, v), dvec3_dot(m->y, v), dvec3_dot(m->z, v)};
}
