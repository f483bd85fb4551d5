/* Tells whether a contact lies on a seam, where another piece of the surface hides it.
 *
 * Alone, a triangle or a tile gives normals at its edges and corners that the whole surface does
 * not have, and bodies would catch on them. A normal is the surface's only if no piece that touches
 * the point rises along it. Pieces are matched by where they are, so they need share no vertex, nor
 * even a body. */
#pragma once

#include "common/geometry/contact/candidates.h"

/* A contact's place on its piece at the start of the step. */
typedef struct cairn_seam_probe {
    const cairn_convex *owner;
    cairn_position origin; /* that the point and the candidates are relative to */
    cairn_dvec3 point, normal;
    float height;     /* of the point along the normal */
    float width;      /* pieces this near to the point touch it */
    double own_error; /* of the normal on its own piece; negative until it is needed */
} cairn_seam_probe;

/* For a manifold of a piece and a mover. */
cairn_seam_probe cairn_seam_probe_make(const cairn_convex *owner, cairn_position origin,
                                       const cairn_manifold *manifold, const cairn_mover *mover,
                                       float width);

bool cairn_seam_is_hidden_by(cairn_seam_probe *probe, cairn_candidate *other);

/* The same for all pieces of the surface but the contact's own. */
bool cairn_seam_is_hidden(cairn_seam_probe *probe, const cairn_surface *surface,
                          const cairn_candidate *owner);
