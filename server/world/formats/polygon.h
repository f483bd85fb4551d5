/* Triangulation by ear clipping. Every simple polygon of over three corners has two ears (Meisters,
 * "Polygons have ears", 1975), and cutting one off leaves a simple polygon. */
#pragma once

#include "common/containers/array.h"
#include "common/math/vec3.h"

enum {
    CAIRN_MAX_POLYGON_CORNERS = 1024 /* the time grows with the square, or worse */
};

/* Appends two triangles fewer than `polygon` has corners, wound as it is, and uses `polygon` up. It
 * may be concave, and need not be quite flat. */
void cairn_polygon_triangulate(const cairn_vec3 *vertices, cairn_index_array *polygon,
                               cairn_index_array *corners);
