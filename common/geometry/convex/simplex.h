/* GJK's simplex: up to four points of the Minkowski difference B - A of two cores. They overlap if
 * that set contains the origin. Otherwise its point nearest the origin gives their distance. */
#pragma once

#include "common/geometry/convex/convex.h"

typedef struct cairn_simplex_vertex {
    cairn_dvec3 point;
    cairn_dvec3 on_b;
    uint32_t of_a, of_b; /* the cores' vertices */
} cairn_simplex_vertex;

typedef struct cairn_simplex {
    uint32_t count;
    cairn_simplex_vertex vertices[4];
    double weights[4]; /* barycentric, of the point nearest the origin */
} cairn_simplex;

/* The support point of B - A against a unit direction n. Its dot product with n is the separation
 * of the cores along n. */
static inline cairn_simplex_vertex
cairn_minkowski_support(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 direction)
{
    const cairn_core_point on_b = cairn_convex_farthest(b, dvec3_negate(direction));
    const cairn_core_point on_a = cairn_convex_farthest(a, direction);
    return (cairn_simplex_vertex){dvec3_sub(on_b.point, on_a.point), on_b.point, on_a.vertex,
                                  on_b.vertex};
}

/* Gives the point nearest the origin, and drops the vertices whose weight in it is zero. All four
 * stay only if they enclose the origin. */
cairn_dvec3 cairn_simplex_reduce(cairn_simplex *simplex);

/* The witness point on b's core. */
cairn_dvec3 cairn_simplex_witness(const cairn_simplex *simplex);
