/* The mid-phase: gathers the pieces of a surface that one moving convex piece may meet in a step.
 * All is along the world's axes, and relative to the moving piece's origin. */
#pragma once

#include "common/geometry/contact/sweep.h"
#include "common/geometry/contact/triangle.h"

/* A shape, and any others that make one surface with it. They are taken to move with it. */
typedef struct cairn_surface {
    const cairn_collider *own;
    const cairn_placed_shape *neighbours;
    uint32_t neighbour_count;
} cairn_surface;

/* A convex piece, moving in the frame of a surface. */
typedef struct cairn_mover {
    cairn_swept_piece swept;
    cairn_relative_sweep sweep;
    cairn_contact_query query;
    bool is_placed; /* the rest is set once there is a candidate */
    cairn_convex start, end;
    cairn_dvec3 center;
} cairn_mover;

typedef struct cairn_candidate {
    cairn_swept_piece swept;
    cairn_convex convex;
    cairn_triangle_side side; /* zeroed for a solid */
    bool is_own;              /* not a neighbour's */
    cairn_manifold manifold;
    cairn_collide_hint hint;
} cairn_candidate;

typedef struct cairn_candidate_iterator {
    const cairn_surface *surface;
    cairn_swept_bounds region;
    uint32_t shapes_begun;
    float clearance; /* a lower bound on the distance from the own pieces that were left out */
    cairn_piece_iterator pieces;
} cairn_candidate_iterator;

void cairn_mover_init(cairn_mover *mover, const cairn_swept_piece *swept,
                      const cairn_collider *frame, float margin, cairn_collide_hint *hint);

void cairn_candidate_iterator_start(cairn_candidate_iterator *iterator,
                                    const cairn_surface *surface, cairn_swept_bounds region);

/* The region that the mover may come within its margin of. */
cairn_swept_bounds cairn_mover_region(const cairn_mover *mover);

/* Gives the next piece in the region, placed from `origin`. False if there are no more. */
bool cairn_candidate_next_piece(cairn_candidate_iterator *iterator, cairn_position origin,
                                cairn_candidate *candidate);

/* The same, but skips the triangles whose planes the mover stays clear of, and sets `side`. */
bool cairn_candidate_next(cairn_candidate_iterator *iterator, cairn_mover *mover,
                          cairn_candidate *candidate);

/* Sets its manifold for the step. With no points, returns a lower bound on the distance. */
float cairn_candidate_collide(cairn_candidate *candidate, const cairn_mover *mover);

static inline bool cairn_candidate_is_triangle(const cairn_candidate *candidate)
{
    return candidate->convex.type == CAIRN_CONVEX_TRIANGLE;
}
