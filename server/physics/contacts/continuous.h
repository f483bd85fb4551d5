/* Contacts are sought along the path that a body is expected to take. One that is struck hard in
 * the step leaves that path, and could pass through something unseen. This holds it back. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_ccd cairn_ccd;

cairn_ccd *cairn_ccd_create(uint32_t threads);
void cairn_ccd_destroy(cairn_ccd *ccd);

/* Moves each STRAYED body back to the first thing in its way. It keeps its velocity, so the next
 * step finds and solves that contact. */
void cairn_ccd_rewind_bodies(cairn_physics *physics);
