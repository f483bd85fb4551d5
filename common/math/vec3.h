/* Vectors. Offsets and directions are single precision. Positions in the world are double
 * precision, so that a body behaves the same far from the origin as near it. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define CAIRN_PI 3.14159265358979323846

typedef struct cairn_vec3 {
    float x, y, z;
} cairn_vec3;

typedef struct cairn_position {
    double x, y, z;
} cairn_position;

/* Unlike fminf and fmaxf, these are one instruction. With a NaN they give `b`. */
static inline float cairn_min(float a, float b)
{
    return a < b ? a : b;
}

static inline float cairn_max(float a, float b)
{
    return a > b ? a : b;
}

static inline float cairn_clamp(float value, float low, float high)
{
    return cairn_min(cairn_max(value, low), high);
}

static inline cairn_vec3 vec3_add(cairn_vec3 a, cairn_vec3 b)
{
    return (cairn_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline cairn_vec3 vec3_sub(cairn_vec3 a, cairn_vec3 b)
{
    return (cairn_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline cairn_vec3 vec3_negate(cairn_vec3 v)
{
    return (cairn_vec3){-v.x, -v.y, -v.z};
}

static inline cairn_vec3 vec3_scale(cairn_vec3 v, float scale)
{
    return (cairn_vec3){v.x * scale, v.y * scale, v.z * scale};
}

/* a + b × scale */
static inline cairn_vec3 vec3_add_scaled(cairn_vec3 a, cairn_vec3 b, float scale)
{
    return vec3_add(a, vec3_scale(b, scale));
}

/* Component by component. */
static inline cairn_vec3 vec3_mul(cairn_vec3 a, cairn_vec3 b)
{
    return (cairn_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline cairn_vec3 vec3_min(cairn_vec3 a, cairn_vec3 b)
{
    return (cairn_vec3){cairn_min(a.x, b.x), cairn_min(a.y, b.y), cairn_min(a.z, b.z)};
}

static inline cairn_vec3 vec3_max(cairn_vec3 a, cairn_vec3 b)
{
    return (cairn_vec3){cairn_max(a.x, b.x), cairn_max(a.y, b.y), cairn_max(a.z, b.z)};
}

static inline cairn_vec3 vec3_abs(cairn_vec3 v)
{
    return (cairn_vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)};
}

static inline cairn_vec3 vec3_lerp(cairn_vec3 from, cairn_vec3 to, float fraction)
{
    return vec3_add_scaled(from, vec3_sub(to, from), fraction);
}

static inline float vec3_dot(cairn_vec3 a, cairn_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline cairn_vec3 vec3_cross(cairn_vec3 a, cairn_vec3 b)
{
    return (cairn_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vec3_length_squared(cairn_vec3 v)
{
    return vec3_dot(v, v);
}

static inline float vec3_length(cairn_vec3 v)
{
    return sqrtf(vec3_dot(v, v));
}

/* `fallback` if the vector is too short to have a direction. */
static inline cairn_vec3 vec3_normalize_or(cairn_vec3 v, cairn_vec3 fallback)
{
    const float length = vec3_length(v);
    return length > 1e-15f ? vec3_scale(v, 1.0f / length) : fallback;
}

/* The vector, shortened if it is longer than `longest`. */
static inline cairn_vec3 vec3_limit(cairn_vec3 v, float longest)
{
    const float square = vec3_length_squared(v);
    return square > longest * longest ? vec3_scale(v, longest / sqrtf(square)) : v;
}

/* A unit vector at right angles to a unit vector. */
static inline cairn_vec3 vec3_perpendicular(cairn_vec3 unit)
{
    const cairn_vec3 v =
        fabsf(unit.x) > 0.6f ? (cairn_vec3){unit.y, -unit.x, 0} : (cairn_vec3){0, unit.z, -unit.y};
    return vec3_scale(v, 1.0f / vec3_length(v));
}

static inline bool vec3_is_zero(cairn_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline bool vec3_is_finite(cairn_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline cairn_position position_add(cairn_position p, cairn_vec3 offset)
{
    return (cairn_position){p.x + offset.x, p.y + offset.y, p.z + offset.z};
}

/* The offset that leads from `b` to `a`. */
static inline cairn_vec3 position_sub(cairn_position a, cairn_position b)
{
    return (cairn_vec3){(float)(a.x - b.x), (float)(a.y - b.y), (float)(a.z - b.z)};
}

/* Rounds to single precision: up to half a millimetre off at 10 km. */
static inline cairn_vec3 position_to_vec3(cairn_position p)
{
    return (cairn_vec3){(float)p.x, (float)p.y, (float)p.z};
}
