/* Every shape is made of convex pieces: itself, a compound's parts, or a mesh's triangles. */
#pragma once

#include "common/geometry/math/dvec3.h"
#include "common/geometry/shapes/layout.h"

enum {
    CAIRN_FEW_PIECES = 12
};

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
    uint32_t count; /* of the triangles or parts given so far */
    cairn_dmat3 axes;
    cairn_bvh_iterator tree; /* its `fraction` and `clearance` hold for a convex shape too */
} cairn_piece_iterator;

void cairn_piece_iterator_start(cairn_piece_iterator *iterator, const cairn_shape *shape,
                                cairn_pose pose, const cairn_swept_bounds *region);

/* False when there are no more. */
bool cairn_piece_iterator_next(cairn_piece_iterator *iterator, cairn_piece *piece);

/* A long or tilted shape's box holds far more pieces than are near it. So a search that goes on is
 * narrowed by the separating axes that its tests find. This says whether to give one now. */
static inline bool cairn_piece_iterator_wants_axis(const cairn_piece_iterator *iterator)
{
    return iterator->count > CAIRN_FEW_PIECES;
}

/* Leaves out the pieces that are lower than `reach` along a unit normal, where the shape that is
 * searched for is no lower than `low`. Heights are from `origin`. */
void cairn_piece_iterator_exclude(cairn_piece_iterator *iterator, cairn_position origin,
                                  cairn_dvec3 normal, double reach, double low);
