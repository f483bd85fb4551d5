/* Rays, sweeps and overlaps against one shape. Thread-safe, and they allocate nothing. */
#pragma once

#include "common/geometry/shape.h"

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

/* Casts a ball of `radius`, or with zero a ray. It ignores a convex piece or a triangle that it
 * starts in. Triangles are hit from either side. */
bool cairn_cast_ray(const cairn_placed_shape *target, const cairn_ray *ray, float radius,
                    cairn_cast_hit *hit);

/* Sweeps any shape but a mesh, whose origin follows the ray. If it starts in an overlap, the hit is
 * at distance zero. */
bool cairn_cast_shape(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray, cairn_cast_hit *hit);

/* How far a shape's core, a ball of half its inner radius, can go along the ray that its centre of
 * mass follows, and stay that radius short of the target. Surfaces that the shape only slides along
 * do not stop it. A hollow compound has a core in each part. */
float cairn_cast_core(const cairn_placed_shape *target, const cairn_shape *shape,
                      cairn_quat rotation, const cairn_ray *ray);

/* At most one of them may be a mesh, which counts as a surface with no inside. */
bool cairn_shapes_overlap(const cairn_placed_shape *a, const cairn_placed_shape *b);
