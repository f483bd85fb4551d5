/* Wavefront OBJ files, as far as they describe a surface. */
#pragma once

#include "common/containers/buffer.h"
#include "proto/value/value.h"
#include "server/world/formats/triangle_mesh.h"

/* Reads the vertices and faces of the objects and groups named `object`, or if that is empty, of
 * all, and cuts polygons into triangles. There may be `max_triangles` of those, and three times as
 * many vertices. The message of a fault begins "line 7: ". Free `mesh` whether or not this
 * succeeds. */
bool cairn_obj_parse(cairn_triangle_mesh *mesh, cairn_bytes file, cairn_text object,
                     uint64_t max_triangles, cairn_error *error);
