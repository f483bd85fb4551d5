/* The continuous-collision (CCD) fallback. Speculative contacts cover a body's predicted path. One
 * that is hit hard within the step leaves that path, and could tunnel. So it is cast along the path
 * that it took, and put back at the time of impact ("motion clamping"). */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_ccd cairn_ccd;

cairn_ccd *cairn_ccd_create(uint32_t threads);
void cairn_ccd_destroy(cairn_ccd *ccd);

/* Rewinds each body that is flagged CAIRN_BODY_NEEDS_CCD, with all that is jointed to it. They keep
 * their velocities, so the next step finds and solves that contact. */
void cairn_ccd_rewind_bodies(cairn_physics *physics);
