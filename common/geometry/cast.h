/* Ray casts, shape casts and overlap tests against one shape. Thread-safe; nothing is allocated. */
#pragma once

#include "common/geometry/shape.h"

#include <stddef.h>

typedef struct cairn_placed_shape {
    const cairn_shape *shape;
    cairn_pose pose;
} cairn_placed_shape;

typedef struct cairn_ray {
    cairn_position origin;
    cairn_vec3 direction; /* unit */
    float distance;
} cairn_ray;

typedef struct cairn_cast_hit {
    float distance; /* travelled */
    cairn_position point;
    cairn_vec3 normal; /* out of the target */
} cairn_cast_hit;

enum {
    CAIRN_QUERY_COST_PER_MICROSECOND = 64 /* roughly; a unit is one test of a bounding box */
};

/* Queries add the cost of the nodes, parts and triangles that they visit to `spent`. They stop once
 * it is over `limit`, and their answer then means nothing. NULL stands for no limit. */
typedef struct cairn_query_budget {
    uint64_t spent, limit;
} cairn_query_budget;

/* False once the budget is exceeded. */
static inline bool cairn_query_spend(cairn_query_budget *budget, uint64_t cost)
{
    return !budget || (budget->spent += cost) <= budget->limit;
}

/* Casts a sphere of `radius`, or with zero a ray. A convex piece or a triangle that it starts in is
 * ignored. Triangles are two-sided. */
bool cairn_cast_ray(const cairn_placed_shape *target, const cairn_ray *ray, float radius,
                    cairn_cast_hit *hit, cairn_query_budget *budget);

/* Sweeps any shape but a mesh, whose origin follows the ray. If it starts in an overlap, the hit is
 * at distance zero. But a shape that only rests on the target may slide along it or leave it. */
bool cairn_cast_shape(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray, cairn_cast_hit *hit,
                      cairn_query_budget *budget);

enum {
    CAIRN_MAX_RESTING_PLANES = 8
};

/* The planes on which a shape rests as a cast starts, and which the cast does not go into. What
 * lies behind one is not in the way, so neither are a floor's inner edges. Zero it at first. */
typedef struct cairn_resting_planes {
    uint32_t count;
    struct cairn_resting_plane {
        cairn_vec3 normal; /* towards the shape */
        float depth;       /* of the shape behind it, with an allowance for rounding */
    } planes[CAIRN_MAX_RESTING_PLANES];
} cairn_resting_planes;

/* The two halves of cairn_cast_shape, for a floor of several targets: add the planes of each target
 * near the start, and then cast at each. */
void cairn_resting_planes_add(cairn_resting_planes *resting, const cairn_placed_shape *target,
                              const cairn_shape *shape, cairn_quat rotation, const cairn_ray *ray,
                              cairn_query_budget *budget);
bool cairn_cast_resting_shape(const cairn_resting_planes *resting, const cairn_placed_shape *target,
                              const cairn_shape *shape, cairn_quat rotation, const cairn_ray *ray,
                              cairn_cast_hit *hit, cairn_query_budget *budget);

/* The fallback of continuous collision: casts the shape's core, a sphere of half its inner radius,
 * along the path of its centre of mass. Gives the distance at which the core is one radius short of
 * the target, so a surface that the shape only slides along does not stop it. A compound whose
 * centre is in none of its parts has a core in each part. */
float cairn_cast_core(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray);

/* At most one of them may be a mesh, which counts as a surface with no inside. */
bool cairn_shapes_overlap(const cairn_placed_shape *a, const cairn_placed_shape *b,
                          cairn_query_budget *budget);
