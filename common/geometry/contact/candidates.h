/* The mid-phase: the pieces of a surface that a mover may meet. A triangle starts as three corners
 * in floats, which is enough to rule most of them out. */
#pragma once

#include "common/geometry/contact/mover.h"
#include "common/geometry/contact/triangle.h"

/* A shape, and any others that make one surface with it. They are taken to move with it. */
typedef struct cairn_surface {
    const cairn_collider *own;
    const cairn_placed_shape *neighbours;
    uint32_t neighbour_count;
} cairn_surface;

typedef struct cairn_candidate {
    cairn_simd_mat3 corners; /* of a triangle: their x, their y and their z */
    float rounding;          /* m: the most that a height from those is out by */
    bool is_triangle;
    bool is_own;    /* not a neighbour's */
    bool is_placed; /* `convex` is set; a solid's always is */
    cairn_piece piece;
    cairn_manifold manifold;
    cairn_collide_hint hint;
    cairn_convex convex;
    cairn_triangle_side side; /* of a triangle that has been collided */
} cairn_candidate;

typedef struct cairn_candidate_iterator {
    const cairn_surface *surface;
    cairn_swept_bounds region;
    cairn_position origin; /* that the candidates are relative to */
    uint32_t shapes_begun;
    float clearance; /* at the end, a lower bound on the distance of the own pieces left out */
    bool has_frame;  /* the next three are set for the present shape */
    cairn_simd_mat3 axes;
    cairn_simd4 local_origin, local_remainder;
    cairn_piece_iterator pieces;
} cairn_candidate_iterator;

void cairn_candidate_iterator_start(cairn_candidate_iterator *iterator,
                                    const cairn_surface *surface, cairn_swept_bounds region,
                                    cairn_position origin);

/* False if there are no more. */
bool cairn_candidate_next(cairn_candidate_iterator *iterator, cairn_candidate *candidate);

static inline const cairn_convex *cairn_candidate_place(cairn_candidate *candidate,
                                                        cairn_position origin)
{
    if (!candidate->is_placed) {
        cairn_convex_place(&candidate->convex, &candidate->piece, origin);
        candidate->is_placed = true;
    }
    return &candidate->convex;
}

/* An upper bound on its height along a unit direction. */
static inline float cairn_candidate_height(const cairn_candidate *candidate, cairn_vec3 direction)
{
    if (!candidate->is_triangle) {
        return (float)cairn_convex_height(&candidate->convex, dvec3_from(direction));
    }
    return simd4_max3(simd_mat3_apply(&candidate->corners, simd4_from(direction)))[0] +
           candidate->rounding;
}

/* Sets its manifold for the step, and gives the axis that parts it from the mover at the start.
 * Returns the separation along that. */
float cairn_candidate_collide(cairn_candidate *candidate, cairn_mover *mover,
                              cairn_separating_axis *axis);
