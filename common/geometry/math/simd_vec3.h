/* Four vectors at once, a lane for each, and the search for the highest of many scores. */
#pragma once

#include "common/geometry/math/simd4.h"

typedef struct cairn_simd_vec3 {
    cairn_simd4 x, y, z;
} cairn_simd_vec3;

static inline cairn_simd_vec3 simd_vec3_splat(cairn_vec3 v)
{
    return (cairn_simd_vec3){simd4_splat(v.x), simd4_splat(v.y), simd4_splat(v.z)};
}

static inline void simd_vec3_set(cairn_simd_vec3 *all, uint32_t lane, cairn_vec3 v)
{
    all->x[lane] = v.x;
    all->y[lane] = v.y;
    all->z[lane] = v.z;
}

static inline cairn_simd4 simd_vec3_dot(const cairn_simd_vec3 *a, const cairn_simd_vec3 *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

/* The highest score so far in each lane, and its index. */
typedef struct cairn_simd_argmax {
    cairn_simd4 scores;
    cairn_mask4 indices;
} cairn_simd_argmax;

static inline cairn_simd_argmax simd_argmax_start(void)
{
    return (cairn_simd_argmax){simd4_splat(-INFINITY)};
}

/* Adds the scores of the indices from 4 × group on, in the lanes that are `eligible`. */
static inline void simd_argmax_add(cairn_simd_argmax *best, uint32_t group, cairn_simd4 scores,
                                   cairn_mask4 eligible)
{
    const cairn_mask4 better = (scores > best->scores) & eligible;
    const cairn_mask4 indices = (cairn_mask4){0, 1, 2, 3} + (int32_t)(4 * group);
    best->scores = simd4_select(better, scores, best->scores);
    best->indices = (better & indices) | (~better & best->indices);
}

/* Gives the highest score, or -INFINITY if there was none. */
static inline float simd_argmax_finish(const cairn_simd_argmax *best, uint32_t *index)
{
    const cairn_simd4 most = simd4_max4(best->scores);
    *index = (uint32_t)best->indices[__builtin_ctz(simd4_movemask(best->scores == most) | 8)];
    return most[0];
}
