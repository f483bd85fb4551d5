/* The triangles of the convex hull of some points. */
#pragma once

#include "common/geometry/shape.h"

/* Fills `surface`, which has room for 2 × count triangles, and sets `triangle_count`, which is zero
 * if the points lie in one plane. Points in the middle of a face or an edge may be among the
 * triangles' corners. False if memory ran out. */
bool cairn_convex_hull(const cairn_vec3 *points, uint32_t count, cairn_triangle *surface,
                       uint32_t *triangle_count);
