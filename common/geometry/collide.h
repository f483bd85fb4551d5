/* The narrow phase: the contact manifolds of two shapes, now or at their time of impact within a
 * step. Thread-safe; nothing is allocated. */
#pragma once

#include "common/geometry/aabb.h"
#include "common/geometry/cast.h"

enum {
    CAIRN_MAX_MANIFOLD_POINTS = 4,
    /* For one pair of shapes. Beyond it, parts that share a normal share a manifold, which has the
     * lowest of their numbers. If that is not enough, the deepest are kept. */
    CAIRN_MAX_MANIFOLDS = 32,
};

/* A shape in the world, and how it is expected to move during the step. */
typedef struct cairn_collider {
    const cairn_shape *shape;
    cairn_pose pose;            /* of the shape's origin */
    cairn_vec3 translation;     /* of its centre of mass */
    cairn_vec3 rotation_vector; /* about its centre of mass: a world axis times radians */
} cairn_collider;

typedef struct cairn_manifold_point {
    cairn_vec3 offset; /* the point on b's surface, from b's origin, along the world's axes */
    float separation;  /* of a's surface from it, along the normal; negative in an overlap */
} cairn_manifold_point;

/* Contact points that share a normal, chosen to span the largest area. */
typedef struct cairn_manifold {
    cairn_vec3 normal; /* unit, from a to b, along the world's axes */
    uint32_t point_count;
    cairn_manifold_point points[CAIRN_MAX_MANIFOLD_POINTS];
    uint16_t part_a, part_b; /* which convex piece of a compound; otherwise zero */
    /* Zero for pieces already in contact, or else the fraction of the step at which they meet. The
     * normal and offsets are those at that time. Each separation is that at that time, plus the
     * distance that the point closes along the normal until then. */
    float time_of_impact;
} cairn_manifold;

/* The least separation of its points. */
static inline float cairn_manifold_separation(const cairn_manifold *manifold)
{
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        least = cairn_min(least, manifold->points[i].separation);
    }
    return least;
}

/* Kept by the caller for each pair, to warm-start GJK from its last result. Zeroed at first. Any
 * value is safe. */
typedef struct cairn_collide_hint {
    uint32_t normal;
    uint32_t of_a, of_b; /* the vertices of the simplex */
} cairn_collide_hint;

typedef struct cairn_collision {
    uint32_t count;
    float distance; /* with no manifold: a lower bound on the present distance */
    cairn_manifold manifolds[CAIRN_MAX_MANIFOLDS];
} cairn_collision;

/* Gives a manifold for each pair of convex pieces that is within `margin`, or that would meet in
 * the course of the motion. Pieces that pass each other by get none, however fast. Precision is
 * that of floats the size of b, however large a is, so pass the smaller shape as b. */
void cairn_collide(const cairn_collider *a, const cairn_collider *b, float margin,
                   cairn_collide_hint *hint, cairn_collision *result);

/* Shapes that make one surface with one of a pair, as the tiles of a floor do. */
typedef struct cairn_neighbours {
    const cairn_placed_shape *shapes;
    uint32_t count;
    bool are_of_b;
} cairn_neighbours;

/* The same, with no contact on a seam with a neighbour. It gives none of the neighbours' own. */
void cairn_collide_among(const cairn_collider *a, const cairn_collider *b,
                         const cairn_neighbours *neighbours, float margin, cairn_collide_hint *hint,
                         cairn_collision *result);

/* The separation of the first two pieces that are found nearer than `enough`, which is negative for
 * an overlap. If there are none, a lower bound on it. At most one shape may be a mesh. */
float cairn_shapes_separation(const cairn_placed_shape *a, const cairn_placed_shape *b,
                              float enough);

/* The bounds of a rotated shape, relative to its origin. */
cairn_aabb cairn_shape_bounds(const cairn_shape *shape, cairn_quat rotation);
