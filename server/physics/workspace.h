/* The working memory of a step's phases. It holds nothing that the next step needs. */
#pragma once

#include "server/physics/physics.h"

/* The world's threads and kernel must be set. */
void cairn_workspace_open(cairn_physics *physics);
void cairn_workspace_close(cairn_physics *physics);

/* Gives the memory back once nearly all of a large world has fallen asleep. */
void cairn_workspace_trim(cairn_physics *physics);
