/* Contacts are sought along the path that a body is expected to take. One that is struck hard in
 * the step leaves that path, and could pass through something unseen. This holds it back. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_strays cairn_strays;

cairn_strays *cairn_strays_create(uint32_t threads);
void cairn_strays_destroy(cairn_strays *strays);

/* Moves each STRAYED body back to the first thing in its way. It keeps its velocity, so the next
 * step finds and solves that contact. */
void cairn_strays_hold_back(cairn_physics *physics);
