/* Every shape is made of convex pieces: itself, a compound's parts, or a mesh's triangles. */
#pragma once

#include "common/geometry/math/dvec3.h"
#include "common/geometry/shapes/layout.h"

typedef struct cairn_piece {
    const cairn_shape *shape; /* a convex one, or the mesh that the triangle is in */
    cairn_pose pose;
    uint32_t index; /* of the part or the triangle */
} cairn_piece;

/* The space that a shape's bounds cover as it moves by `translation`, grown by `padding`. */
typedef struct cairn_swept_bounds {
    const cairn_shape *shape; /* NULL for a point */
    cairn_pose pose;
    cairn_vec3 translation;
    float padding;
} cairn_swept_bounds;

/* Finds the pieces of a shape that may be in a region. */
typedef struct cairn_piece_iterator {
    cairn_piece whole;
    bool finished;
    cairn_dmat3 axes;
    cairn_bvh_iterator tree; /* its `fraction` and `clearance` hold for a convex shape too */
} cairn_piece_iterator;

void cairn_piece_iterator_start(cairn_piece_iterator *iterator, const cairn_shape *shape,
                                cairn_pose pose, const cairn_swept_bounds *region);

/* False when there are no more. */
bool cairn_piece_iterator_next(cairn_piece_iterator *iterator, cairn_piece *piece);
