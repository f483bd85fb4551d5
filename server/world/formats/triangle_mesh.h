/* The triangles that a file describes. */
#pragma once

#include "common/containers/array.h"
#include "common/geometry/shape.h"

/* A zeroed one is empty. */
typedef struct cairn_triangle_mesh {
    CAIRN_ARRAY(cairn_vec3) vertices;
    cairn_index_array corners; /* three to a triangle, counted from 0 */
} cairn_triangle_mesh;

/* A mesh or a hull, whose arrays are borrowed. */
static inline cairn_shape_def cairn_triangle_mesh_def(const cairn_triangle_mesh *mesh,
                                                      cairn_shape_type type)
{
    _Static_assert(sizeof(cairn_triangle) == 3 * sizeof(uint32_t), "a triangle is three corners");
    return (cairn_shape_def){type, .points = mesh->vertices.items,
                             .point_count = mesh->vertices.count,
                             .triangles = (const cairn_triangle *)mesh->corners.items,
                             .triangle_count = mesh->corners.count / 3};
}

/* Drops the vertices from `first_vertex` on that no corner uses. Only the corners from
 * `first_corner` on may use those, and they may use no others. */
void cairn_triangle_mesh_compact(cairn_triangle_mesh *mesh, uint32_t first_vertex,
                                 uint32_t first_corner);

/* Reverses the triangles from `first_corner` on, so that they face outwards again once mirrored. */
void cairn_triangle_mesh_flip(cairn_triangle_mesh *mesh, uint32_t first_corner);

/* Leaves no triangles, and at most `max_points` vertices with the same convex hull. False if that
 * hull has more corners: the vertices are then those of a hull just inside it. */
bool cairn_triangle_mesh_keep_hull(cairn_triangle_mesh *mesh, uint32_t max_points);

void cairn_triangle_mesh_free(cairn_triangle_mesh *mesh);
