/* Every shape is made of convex pieces: itself, a compound's parts, or a mesh's triangles. */
#pragma once

#include "common/geometry/math/dvec3.h"
#include "common/geometry/shapes/layout.h"

typedef struct cairn_piece {
    const cairn_shape *shape; /* a convex one, or the mesh that the triangle is in */
    cairn_pose pose;
    uint32_t index; /* of the part or the triangle */
} cairn_piece;

/* The space that a shape's bounds cover as it moves by `shift`, grown by `padding`. */
typedef struct cairn_region {
    const cairn_shape *shape; /* NULL for a point */
    cairn_pose pose;
    cairn_vec3 shift;
    float padding;
} cairn_region;

/* Finds the pieces of a shape that may be in a region. */
typedef struct cairn_piece_walk {
    cairn_piece whole;
    bool finished;
    cairn_dmat3 axes;
    cairn_bvh_walk tree; /* its `fraction` and `clearance` hold for a convex shape too */
} cairn_piece_walk;

void cairn_piece_walk_start(cairn_piece_walk *walk, const cairn_shape *shape, cairn_pose pose,
                            const cairn_region *region);

/* False when there are no more. */
bool cairn_piece_walk_next(cairn_piece_walk *walk, cairn_piece *piece);
