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
    const cairn_candidate *owner;
    cairn_dvec3 point, normal;
    double width;     /* pieces this near to the point touch it */
    double own_error; /* of the normal on its own piece; negative until it is needed */
} cairn_seam_probe;

/* For the manifold of a candidate and a mover. The candidates are placed from `origin`. */
cairn_seam_probe cairn_seam_probe_make(const cairn_candidate *owner, const cairn_manifold *manifold,
                                       const cairn_mover *mover, cairn_position origin,
                                       double width);

bool cairn_seam_is_hidden_by(cairn_seam_probe *probe, const cairn_candidate *other);

/* The same for all pieces of the surface. */
bool cairn_seam_is_hidden(cairn_seam_probe *probe, const cairn_surface *surface,
                          cairn_position origin);
