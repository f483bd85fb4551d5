/* Four floats at once. Each operation gives the same bits with and without SSE. A quad that holds a
 * vector has x, y and z in its first three lanes, and anything finite in the last. */
#pragma once

#include "common/math/quat.h"

#include <stdint.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef float cairn_quad __attribute__((vector_size(16)));
typedef int32_t cairn_quad_mask __attribute__((vector_size(16)));

typedef struct cairn_quad_matrix {
    cairn_quad column[3];
} cairn_quad_matrix;

#define QUAD_SHUFFLE(q, a, b, c, d) __builtin_shufflevector(q, q, a, b, c, d)
#define QUAD_LANE(q, lane) QUAD_SHUFFLE(q, lane, lane, lane, lane)
#define QUAD_YZX(q) QUAD_SHUFFLE(q, 1, 2, 0, 3)
#define QUAD_ZXY(q) QUAD_SHUFFLE(q, 2, 0, 1, 3)

static inline cairn_quad quad_all(float value)
{
    return (cairn_quad){value, value, value, value};
}

static inline cairn_quad quad_from(cairn_vec3 v)
{
    return (cairn_quad){v.x, v.y, v.z, 0};
}

static inline cairn_vec3 quad_to_vec3(cairn_quad q)
{
    return (cairn_vec3){q[0], q[1], q[2]};
}

static inline cairn_quad quad_select(cairn_quad_mask mask, cairn_quad yes, cairn_quad no)
{
    return (cairn_quad)((mask & (cairn_quad_mask)yes) | (~mask & (cairn_quad_mask)no));
}

static inline cairn_quad quad_abs(cairn_quad q)
{
    return (cairn_quad)((cairn_quad_mask)q & INT32_MAX);
}

/* Negates the lanes in which `sign` is negative. */
static inline cairn_quad quad_times_sign(cairn_quad q, cairn_quad sign)
{
    return (cairn_quad)((cairn_quad_mask)q ^ ((cairn_quad_mask)sign & INT32_MIN));
}

static inline cairn_quad quad_min(cairn_quad a, cairn_quad b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return quad_select(a < b, a, b);
#endif
}

static inline cairn_quad quad_max(cairn_quad a, cairn_quad b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return quad_select(a > b, a, b);
#endif
}

static inline cairn_quad quad_sqrt(cairn_quad q)
{
#ifdef __SSE2__
    return _mm_sqrt_ps(q);
#else
    return (cairn_quad){sqrtf(q[0]), sqrtf(q[1]), sqrtf(q[2]), sqrtf(q[3])};
#endif
}

/* Bit i is set if lane i is. */
static inline uint32_t quad_bits(cairn_quad_mask mask)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((cairn_quad)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

static inline cairn_quad quad_clamp(cairn_quad q, cairn_quad low, cairn_quad high)
{
    return quad_min(quad_max(q, low), high);
}

/* The greatest of the first three lanes, in each of them. */
static inline cairn_quad quad_max3(cairn_quad q)
{
    return quad_max(q, quad_max(QUAD_YZX(q), QUAD_ZXY(q)));
}

static inline cairn_quad quad_min3(cairn_quad q)
{
    return quad_min(q, quad_min(QUAD_YZX(q), QUAD_ZXY(q)));
}

/* The greatest lane, in every lane. */
static inline cairn_quad quad_max4(cairn_quad q)
{
    const cairn_quad pairs = quad_max(q, QUAD_SHUFFLE(q, 1, 0, 3, 2));
    return quad_max(pairs, QUAD_SHUFFLE(pairs, 2, 3, 0, 1));
}

static inline cairn_quad quad_min4(cairn_quad q)
{
    const cairn_quad pairs = quad_min(q, QUAD_SHUFFLE(q, 1, 0, 3, 2));
    return quad_min(pairs, QUAD_SHUFFLE(pairs, 2, 3, 0, 1));
}

/* The first of the first three lanes that holds the greatest of them. */
static inline uint32_t quad_greatest3(cairn_quad q)
{
    return (uint32_t)__builtin_ctz(quad_bits(q == quad_max3(q)) | 4);
}

/* The dot product of two vectors, in every lane. */
static inline cairn_quad quad_dot(cairn_quad a, cairn_quad b)
{
    const cairn_quad product = a * b;
    return QUAD_LANE(product, 0) + QUAD_LANE(product, 1) + QUAD_LANE(product, 2);
}

static inline cairn_quad quad_cross(cairn_quad a, cairn_quad b)
{
    const cairn_quad turned = a * QUAD_YZX(b) - QUAD_YZX(a) * b;
    return QUAD_YZX(turned);
}

static inline cairn_quad quad_matrix_apply(const cairn_quad_matrix *m, cairn_quad v)
{
    return m->column[0] * QUAD_LANE(v, 0) + m->column[1] * QUAD_LANE(v, 1) +
           m->column[2] * QUAD_LANE(v, 2);
}

static inline cairn_quad_matrix quad_matrix_abs(const cairn_quad_matrix *m)
{
    return (cairn_quad_matrix){
        {quad_abs(m->column[0]), quad_abs(m->column[1]), quad_abs(m->column[2])}};
}

/* The matrix with these rows. */
static inline cairn_quad_matrix quad_matrix_from_rows(cairn_quad x, cairn_quad y, cairn_quad z)
{
    const cairn_quad low = __builtin_shufflevector(x, y, 0, 4, 1, 5);
    const cairn_quad high = __builtin_shufflevector(x, y, 2, 6, 3, 7);
    return (cairn_quad_matrix){{__builtin_shufflevector(low, z, 0, 1, 4, 4),
                                __builtin_shufflevector(low, z, 2, 3, 5, 5),
                                __builtin_shufflevector(high, z, 0, 1, 6, 6)}};
}

static inline cairn_quad_matrix quad_matrix_transpose(const cairn_quad_matrix *m)
{
    return quad_matrix_from_rows(m->column[0], m->column[1], m->column[2]);
}

static inline cairn_quad_matrix quad_matrix_from_quat(cairn_quat rotation)
{
    const cairn_quad q = {rotation.x, rotation.y, rotation.z, rotation.w};
    const cairn_quad twice = q + q;
    const cairn_quad square = twice * q;
    const cairn_quad diagonal = 1 - (QUAD_YZX(square) + QUAD_ZXY(square));
    const cairn_quad mixed = twice * QUAD_YZX(q);              /* xy, yz, zx */
    const cairn_quad real = QUAD_ZXY(twice) * QUAD_LANE(q, 3); /* zw, xw, yw */
    const cairn_quad next = mixed + real;  /* the entry after the diagonal's, in each column */
    const cairn_quad after = mixed - real; /* and the one after that, in columns y, z and x */
    const cairn_quad low = __builtin_shufflevector(diagonal, next, 0, 4, 1, 5);
    const cairn_quad high = __builtin_shufflevector(next, after, 2, 2, 5, 5);
    return (cairn_quad_matrix){
        {__builtin_shufflevector(low, after, 0, 1, 6, 6),
         QUAD_SHUFFLE(__builtin_shufflevector(low, after, 2, 3, 4, 4), 2, 0, 1, 1),
         __builtin_shufflevector(high, diagonal, 0, 2, 6, 6)}};
}

/* The second column of the rotation's matrix. */
static inline cairn_quad quad_y_axis(cairn_quat rotation)
{
    const cairn_quad q = {rotation.x, rotation.y, rotation.z, rotation.w};
    const cairn_quad twice = q + q;
    const cairn_quad first = twice * QUAD_SHUFFLE(q, 1, 1, 1, 1);
    const cairn_quad second = QUAD_SHUFFLE(twice, 2, 3, 0, 3) * QUAD_LANE(q, 3);
    return first + second * (cairn_quad){-1, 1, 1, 0} - (cairn_quad){0, 1, 0, 0};
}
