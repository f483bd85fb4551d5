/* Up to four points of the difference of two cores, b - a. The cores overlap if that set holds the
 * origin, and otherwise its point nearest the origin is the gap between them. */
#pragma once

#include "common/geometry/convex/solid.h"

typedef struct cairn_simplex_vertex {
    cairn_dvec3 point;
    cairn_dvec3 on_b;
} cairn_simplex_vertex;

typedef struct cairn_simplex {
    uint32_t count;
    cairn_simplex_vertex vertices[4];
    double weights[4]; /* of the point nearest the origin */
} cairn_simplex;

/* The point of the difference that is least far along a unit direction. That far is the gap
 * between the cores along it. */
static inline cairn_simplex_vertex
cairn_difference_lowest(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction)
{
    const cairn_dvec3 on_b = cairn_solid_support(b, dvec3_negate(direction));
    return (cairn_simplex_vertex){dvec3_sub(on_b, cairn_solid_support(a, direction)), on_b};
}

/* Gives the point nearest the origin, and drops the vertices that have no share in it. All four
 * stay only if they enclose the origin. */
cairn_dvec3 cairn_simplex_reduce(cairn_simplex *simplex);

/* The point of b's core that the nearest point comes from. */
cairn_dvec3 cairn_simplex_witness(const cairn_simplex *simplex);
