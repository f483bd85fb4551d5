/* The interface through which casts and contacts read a surface of triangles. A mesh stores its
 * triangles, but a source may also compute them on demand. Coordinates are in the shape's frame. */
#pragma once

#include "common/geometry/shapes/bvh.h"

/* It has an area. */
typedef struct cairn_source_triangle {
    cairn_vec3 vertices[3];
} cairn_source_triangle;

typedef struct cairn_triangle_source cairn_triangle_source;

typedef struct cairn_triangle_source_ops {
    cairn_source_triangle (*triangle)(const cairn_triangle_source *source, uint32_t index);
    /* Gives the next triangle whose bounds the iterator's swept box overlaps. False if there are
     * no more. The iterator's stack starts with node 0, and may hold the source's own nodes. */
    bool (*next)(const cairn_triangle_source *source, cairn_bvh_iterator *iterator,
                 uint32_t *index);
} cairn_triangle_source_ops;

/* The first member of an implementation's struct. */
struct cairn_triangle_source {
    const cairn_triangle_source_ops *ops;
    cairn_bvh bvh; /* its `bounds` alone will do if `next` has its own hierarchy */
};
