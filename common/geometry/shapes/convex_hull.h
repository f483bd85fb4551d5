/* The triangles of the convex hull of some points. */
#pragma once

#include "common/containers/array.h"
#include "common/geometry/shape.h"

typedef CAIRN_ARRAY(cairn_triangle) cairn_triangle_array;

/* Replaces `surface`. False if the points all lie in one plane. Points in the middle of a face or
 * an edge may be among the triangles' corners. */
bool cairn_convex_hull(const cairn_vec3 *points, uint32_t count, cairn_triangle_array *surface);
