/* One convex piece, moving in the frame of the surface that it is collided with. Points are along
 * the world's axes, and relative to the piece's origin at the start of the step. */
#pragma once

#include "common/geometry/contact/dispatch.h"
#include "common/geometry/contact/sweep.h"
#include "common/geometry/convex/convex.h"

typedef struct cairn_mover {
    cairn_swept_piece swept;
    const cairn_collider *frame;
    cairn_relative_sweep sweep;
    cairn_contact_query query;
    /* Most pieces of a compound are near nothing, so these are placed on demand. */
    bool has_start, has_end;
    cairn_convex start, end;
    cairn_dvec3 center;
} cairn_mover;

/* A separating axis. A piece whose height along it is under `reach` has no contact in the step. */
typedef struct cairn_separating_axis {
    cairn_vec3 normal;
    float low; /* the mover's least height at the start */
    float reach;
} cairn_separating_axis;

void cairn_mover_init(cairn_mover *mover, const cairn_swept_piece *swept,
                      const cairn_collider *frame, float margin, cairn_collide_hint *hint);

/* Sets `start` and `center`. */
void cairn_mover_place(cairn_mover *mover);

/* The region in which it may have a contact. */
cairn_swept_bounds cairn_mover_region(const cairn_mover *mover);

/* For a unit normal towards the mover, along which its least height at the start is `low`. */
cairn_separating_axis cairn_mover_axis(cairn_mover *mover, cairn_dvec3 normal, double low);
