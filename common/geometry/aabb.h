/* Axis-aligned boxes. */
#pragma once

#include "common/math/vec3.h"

typedef struct cairn_aabb {
    cairn_vec3 low, high;
} cairn_aabb;

/* Overlaps nothing, and leaves a union unchanged. */
#define CAIRN_AABB_EMPTY ((cairn_aabb){{1e30f, 1e30f, 1e30f}, {-1e30f, -1e30f, -1e30f}})

static inline cairn_aabb aabb_union(cairn_aabb a, cairn_aabb b)
{
    return (cairn_aabb){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline cairn_aabb aabb_grow(cairn_aabb box, float margin)
{
    const cairn_vec3 all = {margin, margin, margin};
    return (cairn_aabb){vec3_sub(box.low, all), vec3_add(box.high, all)};
}

static inline cairn_aabb aabb_shift(cairn_aabb box, cairn_vec3 offset)
{
    return (cairn_aabb){vec3_add(box.low, offset), vec3_add(box.high, offset)};
}

/* The bounds of the box swept along `offset`. */
static inline cairn_aabb aabb_sweep(cairn_aabb box, cairn_vec3 offset)
{
    return aabb_union(box, aabb_shift(box, offset));
}

static inline cairn_vec3 aabb_center(cairn_aabb box)
{
    return vec3_scale(vec3_add(box.low, box.high), 0.5f);
}

static inline cairn_vec3 aabb_size(cairn_aabb box)
{
    return vec3_sub(box.high, box.low);
}

static inline float aabb_half_area(cairn_aabb box)
{
    const cairn_vec3 size = aabb_size(box);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* The tests are joined by & because one unpredictable branch costs less than six. */
static inline bool aabb_overlaps(cairn_aabb a, cairn_aabb b)
{
    return (a.low.x <= b.high.x) & (a.low.y <= b.high.y) & (a.low.z <= b.high.z) &
           (b.low.x <= a.high.x) & (b.low.y <= a.high.y) & (b.low.z <= a.high.z);
}

static inline bool aabb_contains(cairn_aabb outer, cairn_aabb inner)
{
    return (outer.low.x <= inner.low.x) & (outer.low.y <= inner.low.y) &
           (outer.low.z <= inner.low.z) & (inner.high.x <= outer.high.x) &
           (inner.high.y <= outer.high.y) & (inner.high.z <= outer.high.z);
}
