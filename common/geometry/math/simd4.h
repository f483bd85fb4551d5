/* Four-wide SIMD floats. Each operation gives the same bits with and without SSE. A 3D vector has
 * x, y and z in the first three lanes, and anything finite in the last. */
#pragma once

#include "common/math/quat.h"

#include <stdint.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef float cairn_simd4 __attribute__((vector_size(16)));
typedef int32_t cairn_mask4 __attribute__((vector_size(16)));

typedef struct cairn_simd_mat3 {
    cairn_simd4 column[3];
} cairn_simd_mat3;

#define SIMD4_SHUFFLE(q, a, b, c, d) __builtin_shufflevector(q, q, a, b, c, d)
#define SIMD4_LANE(q, lane) SIMD4_SHUFFLE(q, lane, lane, lane, lane)
#define SIMD4_YZX(q) SIMD4_SHUFFLE(q, 1, 2, 0, 3)
#define SIMD4_ZXY(q) SIMD4_SHUFFLE(q, 2, 0, 1, 3)

static inline cairn_simd4 simd4_splat(float value)
{
    return (cairn_simd4){value, value, value, value};
}

static inline cairn_simd4 simd4_from(cairn_vec3 v)
{
    return (cairn_simd4){v.x, v.y, v.z, 0};
}

static inline cairn_vec3 simd4_to_vec3(cairn_simd4 q)
{
    return (cairn_vec3){q[0], q[1], q[2]};
}

static inline cairn_simd4 simd4_select(cairn_mask4 mask, cairn_simd4 yes, cairn_simd4 no)
{
    return (cairn_simd4)((mask & (cairn_mask4)yes) | (~mask & (cairn_mask4)no));
}

static inline cairn_simd4 simd4_abs(cairn_simd4 q)
{
    return (cairn_simd4)((cairn_mask4)q & INT32_MAX);
}

/* Negates the lanes in which `sign` is negative. */
static inline cairn_simd4 simd4_times_sign(cairn_simd4 q, cairn_simd4 sign)
{
    return (cairn_simd4)((cairn_mask4)q ^ ((cairn_mask4)sign & INT32_MIN));
}

static inline cairn_simd4 simd4_min(cairn_simd4 a, cairn_simd4 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return simd4_select(a < b, a, b);
#endif
}

static inline cairn_simd4 simd4_max(cairn_simd4 a, cairn_simd4 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return simd4_select(a > b, a, b);
#endif
}

static inline cairn_simd4 simd4_sqrt(cairn_simd4 q)
{
#ifdef __SSE2__
    return _mm_sqrt_ps(q);
#else
    return (cairn_simd4){sqrtf(q[0]), sqrtf(q[1]), sqrtf(q[2]), sqrtf(q[3])};
#endif
}

/* Bit i is set if lane i is. */
static inline uint32_t simd4_movemask(cairn_mask4 mask)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((cairn_simd4)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

/* Of the lanes that are set. The constant is a table with a digit for each mask. */
static inline uint32_t simd4_count(cairn_mask4 mask)
{
    return (uint32_t)(UINT64_C(0x4332322132212110) >> 4 * simd4_movemask(mask)) & 7;
}

static inline cairn_simd4 simd4_clamp(cairn_simd4 q, cairn_simd4 low, cairn_simd4 high)
{
    return simd4_min(simd4_max(q, low), high);
}

/* The greatest of the first three lanes, in each of them. */
static inline cairn_simd4 simd4_max3(cairn_simd4 q)
{
    return simd4_max(q, simd4_max(SIMD4_YZX(q), SIMD4_ZXY(q)));
}

static inline cairn_simd4 simd4_min3(cairn_simd4 q)
{
    return simd4_min(q, simd4_min(SIMD4_YZX(q), SIMD4_ZXY(q)));
}

/* The greatest lane, in every lane. */
static inline cairn_simd4 simd4_max4(cairn_simd4 q)
{
    const cairn_simd4 pairs = simd4_max(q, SIMD4_SHUFFLE(q, 1, 0, 3, 2));
    return simd4_max(pairs, SIMD4_SHUFFLE(pairs, 2, 3, 0, 1));
}

static inline cairn_simd4 simd4_min4(cairn_simd4 q)
{
    const cairn_simd4 pairs = simd4_min(q, SIMD4_SHUFFLE(q, 1, 0, 3, 2));
    return simd4_min(pairs, SIMD4_SHUFFLE(pairs, 2, 3, 0, 1));
}

/* The first of the first three lanes that holds the greatest of them. */
static inline uint32_t simd4_argmax3(cairn_simd4 q)
{
    return (uint32_t)__builtin_ctz(simd4_movemask(q == simd4_max3(q)) | 4);
}

/* The dot product of two vectors, in every lane. */
static inline cairn_simd4 simd4_dot(cairn_simd4 a, cairn_simd4 b)
{
    const cairn_simd4 product = a * b;
    return SIMD4_LANE(product, 0) + SIMD4_LANE(product, 1) + SIMD4_LANE(product, 2);
}

static inline cairn_simd4 simd4_cross(cairn_simd4 a, cairn_simd4 b)
{
    const cairn_simd4 shuffled = a * SIMD4_YZX(b) - SIMD4_YZX(a) * b;
    return SIMD4_YZX(shuffled);
}

static inline cairn_simd4 simd_mat3_apply(const cairn_simd_mat3 *m, cairn_simd4 v)
{
    return m->column[0] * SIMD4_LANE(v, 0) + m->column[1] * SIMD4_LANE(v, 1) +
           m->column[2] * SIMD4_LANE(v, 2);
}

static inline cairn_simd_mat3 simd_mat3_abs(const cairn_simd_mat3 *m)
{
    return (cairn_simd_mat3){
        {simd4_abs(m->column[0]), simd4_abs(m->column[1]), simd4_abs(m->column[2])}};
}

/* The matrix with these rows. */
static inline cairn_simd_mat3 simd_mat3_from_rows(cairn_simd4 x, cairn_simd4 y, cairn_simd4 z)
{
    const cairn_simd4 low = __builtin_shufflevector(x, y, 0, 4, 1, 5);
    const cairn_simd4 high = __builtin_shufflevector(x, y, 2, 6, 3, 7);
    return (cairn_simd_mat3){{__builtin_shufflevector(low, z, 0, 1, 4, 4),
                              __builtin_shufflevector(low, z, 2, 3, 5, 5),
                              __builtin_shufflevector(high, z, 0, 1, 6, 6)}};
}

static inline cairn_simd_mat3 simd_mat3_transpose(const cairn_simd_mat3 *m)
{
    return simd_mat3_from_rows(m->column[0], m->column[1], m->column[2]);
}

static inline cairn_simd_mat3 simd_mat3_from_quat(cairn_quat rotation)
{
    const cairn_simd4 q = {rotation.x, rotation.y, rotation.z, rotation.w};
    const cairn_simd4 twice = q + q;
    const cairn_simd4 square = twice * q;
    const cairn_simd4 diagonal = 1 - (SIMD4_YZX(square) + SIMD4_ZXY(square));
    const cairn_simd4 mixed = twice * SIMD4_YZX(q);               /* xy, yz, zx */
    const cairn_simd4 real = SIMD4_ZXY(twice) * SIMD4_LANE(q, 3); /* zw, xw, yw */
    const cairn_simd4 next = mixed + real;  /* the entry after the diagonal's, in each column */
    const cairn_simd4 after = mixed - real; /* and the one after that, in columns y, z and x */
    const cairn_simd4 low = __builtin_shufflevector(diagonal, next, 0, 4, 1, 5);
    const cairn_simd4 high = __builtin_shufflevector(next, after, 2, 2, 5, 5);
    return (cairn_simd_mat3){
        {__builtin_shufflevector(low, after, 0, 1, 6, 6),
         SIMD4_SHUFFLE(__builtin_shufflevector(low, after, 2, 3, 4, 4), 2, 0, 1, 1),
         __builtin_shufflevector(high, diagonal, 0, 2, 6, 6)}};
}

/* The second column of the rotation's matrix. */
static inline cairn_simd4 simd4_y_axis(cairn_quat rotation)
{
    const cairn_simd4 q = {rotation.x, rotation.y, rotation.z, rotation.w};
    const cairn_simd4 twice = q + q;
    const cairn_simd4 first = twice * SIMD4_SHUFFLE(q, 1, 1, 1, 1);
    const cairn_simd4 second = SIMD4_SHUFFLE(twice, 2, 3, 0, 3) * SIMD4_LANE(q, 3);
    return first + second * (cairn_simd4){-1, 1, 1, 0} - (cairn_simd4){0, 1, 0, 0};
}
