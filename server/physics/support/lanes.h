/* SIMD vectors of CAIRN_LANES floats. Only this file knows the instruction set, and every operation
 * here gives the same bits in each lane at every width. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef CAIRN_LANES
#define CAIRN_LANES 4
#endif

#if CAIRN_LANES > 4
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

/* For small functions of vectors, which are slow to pass, and for loops that a constant unrolls.
 * Under a sanitizer, which guards every copy of every local, that takes minutes to compile. */
#ifdef CAIRN_SANITIZED
#define CAIRN_INLINE static inline
#else
#define CAIRN_INLINE static inline __attribute__((always_inline))
#endif

/* To clang the count is not a bound but a factor, which it applies before the constant is known. */
#if defined(CAIRN_SANITIZED) || defined(__clang__)
#define CAIRN_UNROLL
#else
#define CAIRN_UNROLL _Pragma("GCC unroll 16")
#endif

/* A name for something that is compiled once for each width. */
#define CAIRN_JOIN(name, width) name##_##width
#define CAIRN_AT_WIDTH(name, width) CAIRN_JOIN(name, width)
#define CAIRN_WIDE(name) CAIRN_AT_WIDTH(name, CAIRN_LANES)

/* The offset of a field, in floats. */
#define FLOAT_OFFSET(type, field) ((int)(offsetof(type, field) / sizeof(float)))

typedef float cairn_quad __attribute__((vector_size(16)));
typedef float lanes __attribute__((vector_size(4 * CAIRN_LANES)));
typedef int32_t lanes_mask __attribute__((vector_size(4 * CAIRN_LANES))); /* 0 or -1 in a lane */

typedef struct lanes4 {
    lanes x, y, z, w;
} lanes4;

CAIRN_INLINE lanes lanes_all(float value)
{
    return value - (lanes){0};
}

CAIRN_INLINE lanes lanes_keep(lanes_mask mask, lanes value)
{
    return (lanes)((lanes_mask)value & mask);
}

#if CAIRN_LANES == 8

#define LANES_X86(operation) _mm256_##operation##_ps

CAIRN_INLINE lanes lanes_select(lanes_mask mask, lanes chosen, lanes otherwise)
{
    return _mm256_blendv_ps(otherwise, chosen, (lanes)mask);
}

/* Quads `first`, `first` + 4 and so on, side by side. */
CAIRN_INLINE lanes lanes_join(const float *const rows[], int first, int offset)
{
    return _mm256_loadu2_m128(rows[first + 4] + offset, rows[first] + offset);
}

CAIRN_INLINE void lanes_part(float *const rows[], int first, int offset, lanes quads)
{
    _mm256_storeu2_m128(rows[first + 4] + offset, rows[first] + offset, quads);
}

#else

#ifdef __SSE2__
#define LANES_X86(operation) _mm_##operation##_ps
#endif

CAIRN_INLINE lanes lanes_select(lanes_mask mask, lanes chosen, lanes otherwise)
{
    return (lanes)(((lanes_mask)chosen & mask) | ((lanes_mask)otherwise & ~mask));
}

CAIRN_INLINE lanes lanes_join(const float *const rows[], int first, int offset)
{
    lanes quad;
    memcpy(&quad, rows[first] + offset, sizeof quad);
    return quad;
}

CAIRN_INLINE void lanes_part(float *const rows[], int first, int offset, lanes quad)
{
    memcpy(rows[first] + offset, &quad, sizeof quad);
}

#endif

#ifdef LANES_X86

CAIRN_INLINE lanes lanes_min(lanes a, lanes b)
{
    return LANES_X86(min)(a, b);
}

CAIRN_INLINE lanes lanes_max(lanes a, lanes b)
{
    return LANES_X86(max)(a, b);
}

CAIRN_INLINE lanes lanes_sqrt(lanes value)
{
    return LANES_X86(sqrt)(value);
}

CAIRN_INLINE uint32_t lanes_bits(lanes_mask mask)
{
    return (uint32_t)LANES_X86(movemask)((lanes)mask);
}

/* Within each group of four lanes. */
CAIRN_INLINE lanes4 lanes_transpose(lanes4 m)
{
    const lanes low01 = LANES_X86(unpacklo)(m.x, m.y);
    const lanes low23 = LANES_X86(unpacklo)(m.z, m.w);
    const lanes high01 = LANES_X86(unpackhi)(m.x, m.y);
    const lanes high23 = LANES_X86(unpackhi)(m.z, m.w);
    return (lanes4){LANES_X86(shuffle)(low01, low23, 0x44), LANES_X86(shuffle)(low01, low23, 0xee),
                    LANES_X86(shuffle)(high01, high23, 0x44),
                    LANES_X86(shuffle)(high01, high23, 0xee)};
}

#else

CAIRN_INLINE lanes lanes_min(lanes a, lanes b)
{
    return lanes_select(a < b, a, b);
}

CAIRN_INLINE lanes lanes_max(lanes a, lanes b)
{
    return lanes_select(a > b, a, b);
}

CAIRN_INLINE lanes lanes_sqrt(lanes value)
{
    return (lanes){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
}

CAIRN_INLINE uint32_t lanes_bits(lanes_mask mask)
{
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

CAIRN_INLINE lanes4 lanes_transpose(lanes4 m)
{
    return (lanes4){{m.x[0], m.y[0], m.z[0], m.w[0]},
                    {m.x[1], m.y[1], m.z[1], m.w[1]},
                    {m.x[2], m.y[2], m.z[2], m.w[2]},
                    {m.x[3], m.y[3], m.z[3], m.w[3]}};
}

#endif

CAIRN_INLINE bool lanes_any(lanes_mask mask)
{
    return lanes_bits(mask) != 0;
}

CAIRN_INLINE lanes lanes_positive(lanes value)
{
    return lanes_max(value, (lanes){0});
}

CAIRN_INLINE lanes lanes_abs(lanes value)
{
    return (lanes)((lanes_mask)value & INT32_MAX);
}

/* Within ±`bound`. */
CAIRN_INLINE lanes lanes_limit(lanes value, lanes bound)
{
    return lanes_min(lanes_max(value, -bound), bound);
}

/* `value`, negated where `sign` is negative. */
CAIRN_INLINE lanes lanes_flip(lanes value, lanes sign)
{
    return lanes_select(sign < 0, -value, value);
}

/* Zero where there is nothing to invert. */
CAIRN_INLINE lanes lanes_reciprocal(lanes value)
{
    return lanes_keep(value > 1e-30f, 1.0f / value);
}

/* Four floats at `offset` in each lane's row, as four vectors. */
CAIRN_INLINE lanes4 lanes_gather(const float *const rows[], int offset)
{
    return lanes_transpose((lanes4){lanes_join(rows, 0, offset), lanes_join(rows, 1, offset),
                                    lanes_join(rows, 2, offset), lanes_join(rows, 3, offset)});
}

CAIRN_INLINE void lanes_scatter(float *const rows[], int offset, lanes4 values)
{
    const lanes4 quads = lanes_transpose(values);
    lanes_part(rows, 0, offset, quads.x);
    lanes_part(rows, 1, offset, quads.y);
    lanes_part(rows, 2, offset, quads.z);
    lanes_part(rows, 3, offset, quads.w);
}
