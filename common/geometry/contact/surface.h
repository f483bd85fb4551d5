/* The manifolds of one convex piece with a surface of many pieces: triangles, parts or bodies. */
#pragma once

#include "common/geometry/contact/candidates.h"

/* Receives each manifold with a piece of the surface's own shape. Its offsets are from the origin
 * of the moving piece. Returns whether to go on. */
typedef struct cairn_manifold_sink {
    bool (*add)(void *context, const cairn_piece *piece, cairn_manifold *manifold);
    void *context;
} cairn_manifold_sink;

/* Lowers `distance` to a bound on that from the surface's own shape, if it gave no manifold. */
float cairn_collide_surface(const cairn_surface *surface, const cairn_swept_piece *moving,
                            float margin, cairn_collide_hint *hint, cairn_manifold_sink sink,
                            float distance);
