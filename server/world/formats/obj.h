/* Wavefront OBJ files, as far as they describe a surface. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/math/vec3.h"

/* A zeroed one is empty. */
typedef struct cairn_obj {
    CAIRN_ARRAY(cairn_vec3) vertices;
    cairn_index_array corners; /* three to a triangle, counted from 0 */
} cairn_obj;

/* Reads the vertices and faces of all objects in `file`, and cuts polygons into triangles. There
 * may be `max_triangles` of those, and three times as many vertices. The message of a fault begins
 * "line 7: ". Free `obj` whether or not this succeeds. */
bool cairn_obj_parse(cairn_obj *obj, cairn_bytes file, uint64_t max_triangles, cairn_error *error);

void cairn_obj_free(cairn_obj *obj);
